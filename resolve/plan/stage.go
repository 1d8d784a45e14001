package plan

import (
	"cmp"
	"context"

	"github.com/agentsmode/agents-mode/internal/git"
)

// stagePlan lets main take a merge that holds the plan, although its own copy
// is not committed. A fast-forward leaves a file alone if the index has the new
// version already, so the copy stays as it is until finish merges the two.
func (in *integration) stagePlan(ctx context.Context) error {
	m, name := in.Merge, planFile(in.slug)
	ours, there, err := readIfThere(in.path(name))
	if !there || !m.Plan.IsFile() {
		return err
	}
	committed, errHead := in.main.List(ctx, m.Base, name)
	saved, errFile := in.main.Store(ctx, name, ours)
	if err := cmp.Or(errHead, errFile); err != nil || committed[name].ID == saved.ID || committed[name] == m.Plan {
		return err
	}
	staged, errIndex := in.stagedPlan(ctx)
	theirs, errMerge := in.main.Load(ctx, m.Commit, name)
	if err := cmp.Or(errIndex, errMerge); err != nil {
		return err
	}
	if _, whole := mergePlans(in.Seed, ours, theirs); !whole || staged.ID != committed[name].ID && staged.ID != saved.ID {
		return nil // an edit is at stake, so let git refuse
	}
	m.Displaced = &staged
	if err := in.save(); err != nil {
		return err
	}
	return in.stage(ctx, m.Plan)
}

// unstagePlan undoes stagePlan, unless somebody has staged or committed the plan since.
func (in *integration) unstagePlan(ctx context.Context) error {
	m := in.Merge
	if m.Displaced == nil {
		return nil
	}
	staged, errIndex := in.stagedPlan(ctx)
	committed, errHead := in.main.Resolve(ctx, "HEAD:"+planFile(in.slug))
	if err := cmp.Or(errIndex, errHead); err != nil || staged.ID != m.Plan.ID || committed == m.Plan.ID {
		return err
	}
	return in.stage(ctx, *m.Displaced)
}

func (in *integration) stagedPlan(ctx context.Context) (git.Entry, error) {
	index, err := in.main.Index(ctx, planFile(in.slug))
	if len(index) == 0 {
		return git.Entry{}, err
	}
	return index[0].Entry, err
}

// stage sets the plan's entry in main's index, and leaves the file alone.
func (in *integration) stage(ctx context.Context, e git.Entry) error {
	if e.ID == "" {
		return in.main.Change(ctx, "update-index", "--force-remove", "--", planFile(in.slug))
	}
	return in.main.Change(ctx, "update-index", "--add", "--cacheinfo", e.Mode, e.ID, planFile(in.slug))
}
