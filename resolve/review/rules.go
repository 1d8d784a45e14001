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
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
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
	var other *agentsmode.Config
	var err error
	if policyFrom == "" {
		other, err = loadBase(ctx, cfg.Location(), s.spec.Repo, ref)
	} else {
		other, err = loadPersonal(ctx, cfg.Location(), s.spec.Repo.Env)
	}
	if err != nil {
		return r, err
	}
	r.cfg = cfg.WithRequirements(other)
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

// loadPersonal loads the project's files that git does not track. No branch has brought them, so their rules hold.
func loadPersonal(ctx context.Context, at agentsmode.Location, env []string) (*agentsmode.Config, error) {
	files, err := layout.Stack(string(at.Host), at.Project, at.MainCheckout, "")
	if err != nil {
		return nil, err
	}
	opts := agentsmode.Options{Host: at.Host, Project: at.Project, Home: at.Home, State: at.State, Env: env, NoFiles: true}
	for _, f := range files {
		if !layout.Exists(f.Path) || git.Tracks(ctx, f.Path, env) {
			continue
		}
		data, _, err := textfile.Read(f.Path, yamlsrc.MaxBytes)
		if err != nil {
			return nil, err
		}
		opts.Layers = append(opts.Layers, agentsmode.Layer{Rank: agentsmode.Rank(f.Rank), Path: f.Path, Data: data})
	}
	return agentsmode.Load(opts)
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
	defer func() { _ = os.RemoveAll(scratch) }()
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
