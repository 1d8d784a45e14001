package loop

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// pinBase turns the review's base into a commit, so that no commit or push of the worker's can move it.
// It stays with the task until the work has passed, or another base is named.
func (l *loop) pinBase(ctx context.Context, opts *review.Options) error {
	named := opts.Base
	isKept := named == "" && l.hasBase(ctx)
	if !isKept {
		earlier := cmp.Or(l.memory.Base, l.memory.Head)
		name, commit, err := l.findBase(ctx, named)
		if err != nil {
			return err
		}
		l.memory.BaseName, l.memory.Base = git.ShortName(name), commit
		// The same name may stand for a later commit by now, as may the usual base after a run with no review.
		isKept = (named == "" || named == l.memory.Named) && l.baseHoldsWorkSince(ctx, l.memory.Head)
		if isKept {
			l.memory.Base = earlier
		}
		l.memory.Named = named
	}
	switch {
	case isKept:
		note := diag.Notef(diag.CodeStillOpen, "an earlier run has not passed a review, so the base stays at %.12s", l.memory.Base)
		l.warn(note.WithRemedy("to review from another commit, give its hash to --base"))
	case named == "" && l.unfinished.Branch == l.start.Branch && l.baseHoldsWorkSince(ctx, l.unfinished.Head):
		warning := diag.Warningf(diag.CodeUnsafe, "an earlier task here did not pass, and this review leaves out the commits since it began")
		l.warn(warning.WithRemedy(fmt.Sprintf("run that task again, or `agentsmode review --base %.12s`", l.unfinished.Head)))
	}
	opts.Base = l.memory.Base
	return nil
}

// hasBase reports whether a base is pinned, and git has not pruned it.
func (l *loop) hasBase(ctx context.Context) bool {
	if l.memory.Base != "" {
		l.memory.Base, _ = l.tree.Commit(ctx, l.memory.Base)
	}
	return l.memory.Base != ""
}

// withLostFork has a review start at the commit where the task left its base, if HEAD has been reset or
// amended to before that. A review from the merge base would not show what that has taken away.
func (l *loop) withLostFork(ctx context.Context, opts review.Options) (review.Options, error) {
	hasHeadMoved := l.memory.Head != "" && l.now.Head != "" && l.now.Head != l.memory.Head
	if opts.From != "" || l.memory.Base == "" || !hasHeadMoved {
		return opts, nil
	}
	fork, _ := l.tree.MergeBase(ctx, l.memory.Base, l.memory.Head) // it fails if git has pruned that
	if fork == "" {
		return opts, nil
	}
	isThere, err := l.tree.Contains(ctx, l.now.Head, fork)
	if !isThere {
		opts.From = fork
	}
	return opts, err
}

// baseHoldsWorkSince reports whether the base holds some of the commits from an earlier HEAD to this one.
func (l *loop) baseHoldsWorkSince(ctx context.Context, head string) bool {
	if head == "" || head == l.start.Head {
		return false
	}
	shared, _ := l.tree.MergeBase(ctx, l.memory.Base, "HEAD") // findBase has reported any error
	isLater, _ := l.tree.Contains(ctx, shared, head)          // it fails if git has pruned that
	return isLater && shared != head
}

// findBase takes HEAD where a new task has no usual base.
func (l *loop) findBase(ctx context.Context, named string) (name, commit string, err error) {
	if l.start.Head == "" && l.folder.IsRepository {
		return "", "", diag.Errorf(diag.CodeNotFound, "there is no commit yet to review a change against").At(l.tree.Dir, 0).
			WithRemedy("make a first one; `git commit --allow-empty -m Start` will do")
	}
	name = strings.TrimSpace(named)
	if name == "" {
		name, err = change.UsualBase(ctx, l.tree, "HEAD")
	}
	if err != nil {
		return "", "", err
	}
	commit, err = l.tree.Commit(ctx, cmp.Or(name, "HEAD"))
	if err != nil {
		return "", "", err
	}
	shared, err := l.tree.MergeBase(ctx, commit, "HEAD")
	switch {
	case err != nil || name != "" && shared != "":
		return name, commit, err
	case named != "" || l.task.Start == StepReview:
		return "", "", diag.Errorf(diag.CodeNotFound, "there is no base that HEAD shares a commit with").At(l.tree.Dir, 0).
			WithRemedy("name one with --base or, in a shallow clone, run `git fetch --unshallow`")
	default:
		return l.start.Head, l.start.Head, nil
	}
}
