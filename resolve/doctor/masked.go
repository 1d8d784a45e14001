package doctor

import (
	"path/filepath"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
)

// maskedValues reports each choice in a file that a higher layer overrules.
func maskedValues(cfg *agentsmode.Config, opts agentsmode.Options) diag.List {
	var found diag.List
	warnings := cfg.Warnings()
	for _, leaf := range cfg.Leaves("") {
		isAboutIt := func(w diag.Diagnostic) bool {
			return w.Code == diag.CodeMasked && w.Path == leaf.Path && w.Line == leaf.Line
		}
		if slices.ContainsFunc(warnings, isAboutIt) {
			continue
		}
		shadows := cfg.Origin(leaf.Key).Shadows
		for _, low := range shadows {
			// A value equal to the default was likely filled in, not chosen.
			lowest := shadows[len(shadows)-1]
			isDefault := lowest.Rank == agentsmode.RankDefaults && low.Value == lowest.Value
			if contract.IsStrictest(leaf.Key) || low.Path == "" || low.Value == leaf.Value || isDefault {
				continue
			}
			note := diag.Notef(diag.CodeMasked, "%s: %s is masked by %s from %s",
				leaf.Key, low.Value, leaf.Value, layerName(leaf.Source, opts))
			note = note.WithRemedy("if that is not meant, unset the key in the higher layer")
			found = append(found, note.At(low.Path, low.Line))
		}
	}
	return found
}

// layerName gives a source's rank, and its place if it has one.
func layerName(s agentsmode.Source, opts agentsmode.Options) string {
	if s.Path == "" {
		return string(s.Rank)
	}
	s.Path = shortPath(s.Path, opts)
	return string(s.Rank) + " " + s.Place()
}

// shortPath writes a path from the working folder, or else from ~, if it lies in one of them.
func shortPath(path string, opts agentsmode.Options) string {
	dir, _ := filepath.Abs(opts.Dir) // without one, the path stays long
	for _, base := range []struct{ folder, name string }{{dir, ""}, {layout.Env(opts.Env).Home(), "~"}} {
		isRoot := filepath.Dir(base.folder) == base.folder
		if rel, err := filepath.Rel(base.folder, path); err == nil && filepath.IsLocal(rel) && !isRoot {
			return filepath.Join(base.name, rel)
		}
	}
	return path
}
