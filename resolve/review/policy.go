package review

import (
	"context"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/git"
)

// Policy returns what a review judges by: cfg, with the requirements and denials at the tip of a base.
// base is as [Options.Base]. Where there is no repository, or no base is found, it returns cfg.
func Policy(ctx context.Context, cfg *agentsmode.Config, base string) (*agentsmode.Config, error) {
	repo := git.Repo{Dir: cfg.Location().Project}
	if base == "" && repo.Dir != "" {
		base, _ = change.UsualBase(ctx, repo, "HEAD") // outside a repository it finds none
	}
	if repo.Dir == "" {
		return cfg, nil
	}
	r := rules{cfg: cfg}
	if err := r.addBase(ctx, repo, base); err != nil {
		return nil, err
	}
	return r.cfg, nil
}
