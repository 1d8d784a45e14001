package stack

import (
	"path/filepath"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/policy"
)

// hiddenByFilling warns of each value of the team file that a filled-in default in a personal file hides.
func hiddenByFilling(t *policy.Table, layers []Layer) (warnings diag.List) {
	for _, e := range t.Entries {
		if e.Rank != contract.RankLocal || contract.IsStrictest(e.Leaf.Key) {
			continue
		}
		team := e.Shared()
		if team == nil || team.Value() == e.Value() || !e.Leaf.IsDefault() || !isFilled(e.Path, layers) {
			continue
		}
		project := filepath.Dir(filepath.Dir(e.Path)) // in a linked worktree, it may be the main checkout
		mend := phrase.Command("agentsmode", "unset", "--defaults", "--host", t.At.Host, "--project", project)
		warning := diag.Warningf(diag.CodeMasked, "your team sets %s to %s, but the default %s was filled into this personal file and hides that",
			e.Leaf.Key, team.Value(), e.Value())
		warnings = append(warnings, warning.At(e.Path, e.Line).WithRemedy("run `"+mend+"`"))
	}
	return warnings
}

// isFilled reports whether a file on the disk was given the defaults. Only filling writes a shipped
// order, so a default in a file that has none is a person's choice.
func isFilled(path string, layers []Layer) bool {
	isShipped := func(l overlay.Leaf) bool { return l.IsShipped() }
	return slices.ContainsFunc(layers, func(l Layer) bool {
		return l.IsFile && l.Path == path && filepath.IsAbs(path) && slices.ContainsFunc(l.Leaves, isShipped)
	})
}
