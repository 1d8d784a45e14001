package doctor

import (
	"context"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/glob"
	"github.com/agentsmode/agents-mode/internal/policy"
)

// unmatchedPaths finds the project's required paths that guard nothing, as after a typo. They are only notes, since the files may come later.
func unmatchedPaths(ctx context.Context, cfg *agentsmode.Config, env []string) (notes diag.List) {
	project := cfg.Location().Project
	if project == "" {
		return nil
	}
	tracked, _ := git.Repo{Dir: project, Env: env}.Index(ctx) // outside a repository there are none
	if len(tracked) == 0 {
		return nil
	}
	for _, e := range policy.Of(cfg).Section(contract.KeyRequirements) {
		for _, text := range e.List() {
			pattern, _ := glob.Parse(text) // loading has checked it
			matches := func(file git.Staged) bool { return pattern.Match(file.Path) }
			origin := e.Listing(text)
			if contract.InProject(origin.Rank) && !slices.ContainsFunc(tracked, matches) {
				note := diag.Notef(diag.CodeNotFound, "the required path %q matches no file that git tracks", text)
				notes = append(notes, note.At(origin.Path, origin.Line).WithRemedy("correct it, unless such files are still to come"))
			}
		}
	}
	return notes
}
