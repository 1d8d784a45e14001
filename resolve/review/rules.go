package review

import (
	"context"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/internal/stack"
	"github.com/agentsmode/agents-mode/normalize"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
	"github.com/agentsmode/agents-mode/resolve/internal/roles"
)

// rules is what a change is judged by. The branch can add to them, but take nothing away.
type rules struct {
	cfg *agentsmode.Config
	// base is the config at the tip of the base, or nil if there is none. Under PolicyFrom or ConfigOnly it is the caller's.
	base *agentsmode.Config
	// trusted holds the role definitions of the base, and own those of the working tree.
	trusted, own agentfile.Definitions
}

func readRules(ctx context.Context, cfg *agentsmode.Config, repo git.Repo, baseRef string, opts Options) (r rules, err error) {
	r.cfg = cfg
	switch {
	case opts.ConfigOnly:
		r.base = cfg
		return r, nil
	case opts.PolicyFrom != "":
		r.base, baseRef = cfg, opts.PolicyFrom
		err = r.addUntracked(ctx, repo)
	default:
		r.own = agentfile.ReadDefinitions(cfg)
		err = r.addBase(ctx, repo, baseRef)
	}
	if err == nil && baseRef != "" {
		r.trusted, err = roles.At(ctx, cfg, repo, baseRef)
	}
	return r, err
}

// addBase adds the requirements of the project's own files at a ref, unless that is "".
func (r *rules) addBase(ctx context.Context, repo git.Repo, ref string) error {
	if ref == "" {
		return nil
	}
	at := r.cfg.Location()
	opts := agentsmode.Options{Host: at.Host, Project: repo.Dir, Home: at.Home, State: at.State, Env: repo.Env, NoFiles: true}
	if at.HostChoice.Standalone() {
		opts.Host = "" // it was guessed, perhaps from files that the branch has changed
	}
	base, err := normalize.LoadAt(ctx, ref, opts)
	if err != nil {
		problems := diag.From(err)
		for i := range problems {
			problems[i].Message = "the base's requirements cannot be read: " + problems[i].Message
		}
		return fault.OrCancel(ctx, problems)
	}
	r.base, r.cfg = base, r.cfg.WithRequirements(base)
	return nil
}

// addUntracked adds the requirements of the project's files that git does not track. No branch has brought those.
func (r *rules) addUntracked(ctx context.Context, repo git.Repo) error {
	s := stack.Stack{At: policy.Of(r.cfg).At}
	files, err := s.At.Stack(s.At.Host)
	if err != nil {
		return err
	}
	s.Elsewhere = slices.Clone(files)
	s.AddFiles(stack.Read(slices.DeleteFunc(files, func(f layout.File) bool {
		return !contract.InProject(f.Rank) || !layout.Exists(f.Path) || git.Tracks(ctx, f.Path, repo.Env)
	})...))
	untracked := new(agentsmode.Config)
	if err := s.Merge(policy.Of(untracked)); err != nil {
		return err
	}
	r.cfg = r.cfg.WithRequirements(untracked)
	return ctx.Err() // after a cancel, git says that it tracks them all
}
