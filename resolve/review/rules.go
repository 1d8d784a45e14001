package review

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/normalize"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
)

// rules is what a change is judged by. The branch can add to them, but take nothing away.
type rules struct {
	cfg *agentsmode.Config
	// trusted holds the role definitions of the base, and own those of the working tree.
	trusted, own agentfile.Definitions
}

func readRules(ctx context.Context, cfg *agentsmode.Config, s subject, policyFrom string) (rules, error) {
	r := rules{cfg: cfg}
	if policyFrom == "" {
		r.own = agentfile.ReadDefinitions(cfg)
	}
	ref := cmp.Or(policyFrom, s.baseRef)
	if ref == "" {
		return r, nil
	}
	if policyFrom == "" {
		base, err := loadBase(ctx, cfg.Location(), s.spec.Repo, ref)
		if err != nil {
			return r, err
		}
		r.cfg = cfg.WithRequirements(base)
	}
	var err error
	r.trusted, err = definitionsAt(ctx, cfg, s.spec.Repo, ref)
	return r, err
}

// loadBase loads the project's own files at a ref.
func loadBase(ctx context.Context, at agentsmode.Location, repo git.Repo, ref string) (*agentsmode.Config, error) {
	opts := agentsmode.Options{Host: at.Host, Project: repo.Dir, Home: at.Home, State: at.State, Env: repo.Env, NoFiles: true}
	if at.HostChoice.Standalone() {
		opts.Host = "" // it was guessed, perhaps from files that the branch has changed
	}
	base, err := normalize.LoadAt(ctx, ref, opts)
	problems := diag.From(err)
	for i := range problems {
		problems[i].Message = "the base's requirements cannot be read: " + problems[i].Message
	}
	return base, problems.Err()
}

// definitionsAt reads the role definitions at a ref, from a copy in a temporary folder.
func definitionsAt(ctx context.Context, cfg *agentsmode.Config, repo git.Repo, ref string) (agentfile.Definitions, error) {
	const folder, largest = ".claude/agents", 8 << 20
	repo = repo.Unreplaced()
	out, err := repo.Pipe(ctx, "", "ls-tree", "-r", "-z", "--name-only", "--end-of-options", ref, folder)
	names := slices.DeleteFunc(git.Fields(out), func(name string) bool {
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
	defer os.RemoveAll(scratch)
	for name, data := range files {
		path := filepath.Join(scratch, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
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
