package provider

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/agentsmode/agents-mode/internal/audit"
	"github.com/agentsmode/agents-mode/internal/phrase"
)

// guarded calls execute. If the route is read-only and its flags cannot be
// relied on for that, a change to the project voids the result.
func (r *run) guarded(ctx context.Context, execute func() error) error {
	project := r.setup.project(r.job)
	if !r.job.Route.ReadOnly || r.setup.Proven || project == "" {
		return execute()
	}
	before, err := audit.Take(ctx, project, r.opts.Env)
	if err != nil {
		return err
	}
	if err := execute(); err != nil || r.Outcome == OutcomeCancelled {
		return err
	}
	var globs, folders []string
	for _, shared := range append([]string{r.setup.at.State}, r.job.Shared...) {
		if filepath.IsAbs(shared) {
			folders = append(folders, shared)
		} else if shared != "" {
			globs = append(globs, shared)
		}
	}
	changes, err := before.Violations(ctx, globs, folders...)
	if len(changes) == 0 {
		return err
	}
	var named []string
	for _, c := range changes {
		named = append(named, fmt.Sprintf("%s (%s)", c.Path, c.Change))
	}
	r.fail(OutcomeFailed, "the project changed during this read-only run: "+phrase.Few(named),
		"look at those changes, which were not reverted, and keep the command from writing")
	return nil
}
