// Package roles finds the text that goes into a prompt for a role.
package roles

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
)

// At reads the role definitions at a ref, from a copy in a temporary folder.
func At(ctx context.Context, cfg *agentsmode.Config, repo git.Repo, ref string) (agentfile.Definitions, error) {
	const folder, largest = ".claude/agents", 8 << 20
	repo = repo.Unreplaced()
	stored, err := repo.ListAll(ctx, ref, folder)
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(stored)), func(name string) bool {
		return !strings.EqualFold(filepath.Ext(name), ".md") || strings.Contains(name, "\n") || !filepath.IsLocal(name)
	})
	if err != nil || len(names) == 0 {
		return nil, err
	}
	files, err := repo.Files(ctx, ref, names, largest)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "agentsmode-roles-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	for name, data := range files {
		path := filepath.Join(scratch, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
		if err != nil {
			return nil, err
		}
	}
	definitions := agentfile.ReadDefinitions(cfg, filepath.Join(scratch, folder))
	for i, d := range definitions {
		name, _ := filepath.Rel(scratch, d.Path) // it was read from there
		definitions[i].Path = git.ShortName(ref) + ":" + filepath.ToSlash(name)
	}
	return definitions, nil
}

// Find returns the definition of a role, and false if there is none.
func Find(definitions agentfile.Definitions, name string) (agentfile.Definition, bool) {
	i := slices.IndexFunc(definitions, func(d agentfile.Definition) bool { return d.Is(name) })
	if i < 0 {
		return agentfile.Definition{}, false
	}
	return definitions[i], true
}

// IfBroughtBy warns of a reviewer's definition that the change under review brings with it.
func IfBroughtBy(s change.Subject, d agentfile.Definition) diag.List {
	isDefinition := func(name string) bool { return filepath.Join(s.Repo.Dir, name) == d.Path }
	if !slices.ContainsFunc(s.Paths(), isDefinition) {
		return nil
	}
	warning := diag.Warningf(diag.CodeRiskyValue, "the change adds the definition of its own reviewer")
	return diag.List{warning.At(d.Path, 0).WithRemedy("read it, or take all policy from the base with `agentsmode review --policy-from`")}
}
