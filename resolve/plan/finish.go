package plan

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/git"
)

// finish takes the steps after main has moved. Each can be taken twice.
func (in *integration) finish(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	in.result.Outcome, in.result.Commit = OutcomeMerged, in.Merge.Commit
	workers, err := in.workers(ctx)
	if err != nil {
		return err
	}
	w := workers[in.slug]
	if w.present() {
		if err := in.empty(ctx, w); err != nil {
			return err
		}
	} else if w.tip != "" && w.tip != in.Merge.Tip {
		in.stopForCommits()
	}
	if w.Path != "" && in.result.Detail == "" {
		if err := in.main.Change(ctx, "worktree", "remove", w.Path); err != nil {
			in.stop(OutcomeMerged, "git would not remove it: "+gitSaid(err), "see to that, and integrate again")
		}
	}
	if in.result.Detail != "" {
		in.Merge = nil
		return in.save()
	}
	in.result.Removed = true
	return in.forget(ctx, w.tip)
}

func (in *integration) stopForCommits() {
	in.stop(OutcomeMerged, "it has moved on from the commit that was merged", "integrate again")
}

// empty brings the worker's plan and progress home, and deletes them if nothing
// else keeps the worker. Otherwise it sets the reason why it stays.
func (in *integration) empty(ctx context.Context, w worker) error {
	// Git removes ignored files unasked, so we look for them as late as we can.
	files, err := in.inventory(ctx)
	if err != nil {
		return err
	}
	hidden, err := in.unwatched(ctx, files)
	if err != nil {
		return err
	}
	var repositories []string
	if in.opts.Prune {
		repositories = ignoredRepositories(ctx, in.tree, files)
	}
	unseen, err := unlisted(ctx, in.tree, files, ".")
	if err != nil {
		return err
	}
	plan := planFile(in.slug)
	whole, err := in.bringHome(ctx, isLoose(files[plan]))
	if err != nil {
		return err
	}
	work := slices.Concat(hidden, pick(files, func(name, code string) bool {
		if in.isOurs(name) && isLoose(code) {
			return name == plan && !whole
		}
		return code != git.Ignored
	}))
	ignored := pick(files, func(name, code string) bool { return code == git.Ignored && !in.isOurs(name) && !in.opts.Prune })
	in.result.Kept = append(in.result.Kept, slices.Concat(work, unseen, repositories, ignored)...)
	switch {
	case w.tip != in.Merge.Tip || w.Head != in.Merge.Tip:
		in.stopForCommits()
	case slices.Contains(work, plan) && !whole:
		in.stop(OutcomeMerged, "its plan and main's were both reworded, so only the ticks came back", "copy over what you want, delete the worker's plan, and integrate again")
	case len(work) > 0:
		in.stop(OutcomeMerged, "it holds files that are not committed", "commit, move or delete them, and integrate again")
	case slices.ContainsFunc(unseen, func(name string) bool { return strings.HasSuffix(name, "/") }):
		in.stop(OutcomeMerged, "it holds a submodule's checkout, a repository or a folder that cannot be read",
			"push or move what you need, run `git worktree remove --force` with this path, and integrate again")
	case len(unseen) > 0:
		in.stop(OutcomeMerged, "it holds files that git's status does not show",
			"move or delete them, and integrate again")
	case len(repositories) > 0:
		in.stop(OutcomeMerged, "it holds ignored repositories with work that is not committed or not pushed",
			"push, move or delete them, and integrate again with --prune")
	case len(ignored) > 0:
		in.stop(OutcomeMerged, "it holds ignored files", "move what you need, and integrate again with --prune")
	default:
		for _, name := range pick(files, func(_, code string) bool { return code == git.Untracked }) {
			if err := remove(in.inWorker(name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// bringHome merges the worker's plan and progress into main's, and reports whether all of the plan came back.
func (in *integration) bringHome(ctx context.Context, loose bool) (whole bool, err error) {
	unlock, err := lockHarness(ctx, in.main.Dir)
	if err != nil {
		return false, err
	}
	defer unlock()
	plan := planFile(in.slug)
	theirs, inWorker, errTheirs := readIfThere(in.inWorker(plan))
	ours, inMain, errOurs := readIfThere(in.path(plan))
	own, errOwn := readProgress(in.inWorker(progressFile(in.slug)))
	log, errLog := readProgress(in.path(progressFile("")))
	if err := cmp.Or(errTheirs, errOurs, errOwn, errLog); err != nil {
		return false, err
	}
	if grown := log.absorb(in.slug, own); !bytes.Equal(grown, log.data) {
		if err := write(in.path(progressFile("")), grown); err != nil {
			return false, err
		}
	}
	if !inWorker || !inMain && !loose {
		return true, nil
	}
	joined, whole := theirs, true
	if inMain {
		joined, whole = mergePlans(in.Seed, ours, theirs)
	}
	if whole {
		in.Seed = theirs // what a worker that stays goes on from
	}
	return whole, write(in.path(plan), joined)
}
