package review

import (
	"cmp"
	"context"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
	"github.com/agentsmode/agents-mode/normalize"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
	"github.com/agentsmode/agents-mode/resolve/internal/roles"
)

// rules is what a change is judged by. The branch can add to them, but take nothing away.
type rules struct {
	cfg *agentsmode.Config
	// base is the config at the tip of the base, or nil if there is none. Under PolicyFrom it is the caller's.
	base *agentsmode.Config
	// trusted holds the role definitions of the base, and own those of the working tree.
	trusted, own agentfile.Definitions
}

func readRules(ctx context.Context, cfg *agentsmode.Config, repo git.Repo, baseRef, policyFrom string) (rules, error) {
	r := rules{cfg: cfg}
	if policyFrom == "" {
		r.own = agentfile.ReadDefinitions(cfg)
	}
	ref := cmp.Or(policyFrom, baseRef)
	if ref == "" {
		return r, nil
	}
	var other *agentsmode.Config
	var err error
	if policyFrom == "" {
		other, err = loadBase(ctx, cfg.Location(), repo, ref)
		r.base = other
	} else {
		r.base = cfg
		other, err = loadPersonal(ctx, cfg.Location(), repo.Env)
	}
	if err != nil {
		return r, err
	}
	r.cfg = cfg.WithRequirements(other)
	r.trusted, err = roles.At(ctx, cfg, repo, ref)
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
