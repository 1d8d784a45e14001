package loop

import (
	"context"
	"maps"
	"slices"

	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve"
)

// look takes the next snapshot, and returns what has changed since the last.
func (l *loop) look(ctx context.Context, take func(context.Context) (change.Snapshot, error)) ([]string, error) {
	now, err := take(ctx)
	if err != nil {
		return nil, err
	}
	changed, err := l.folder.Changes(ctx, l.now, now)
	l.now = now
	for _, name := range changed {
		delete(l.left, name)
	}
	return changed, err
}

// staysOnCourse stops a loop whose worker has left nothing to pass, or has gone where the review would not look.
func (l *loop) staysOnCourse(ctx context.Context) (bool, error) {
	if !l.staysOnBranch() || !l.checkRepositories() {
		return false, nil
	}
	if l.task.Start == StepReview || len(l.made) == 0 || l.result.RoundsUsed == 1 && len(l.task.Changed) == 0 {
		return true, nil
	}
	return l.keepsWork(ctx, "the agent has undone all its work")
}

// keepsWork stops if none is left.
func (l *loop) keepsWork(ctx context.Context, detail string) (bool, error) {
	hasWork, err := l.hasWork(ctx)
	if err == nil && !hasWork {
		l.stop(resolve.VerdictRevise, ReasonNoChange, detail)
	}
	return hasWork, err
}

// staysAsReviewed stops if the checkout is not as the last snapshot has it.
func (l *loop) staysAsReviewed(ctx context.Context) (bool, error) {
	moved, err := l.look(ctx, l.folder.Retake)
	if err != nil || !l.staysOnBranch() {
		return false, err
	}
	moved = l.withoutOutput(moved)
	err = l.warnOfLostFiles(ctx, "reviewer, or someone else,", moved, true)
	if len(moved) > 0 {
		l.stop(resolve.VerdictBlocked, ReasonMoved, "files changed while they were reviewed: "+phrase.Few(moved)+"; run it again once nothing else edits them")
	}
	return len(moved) == 0, err
}

func (l *loop) staysOnBranch() bool {
	if l.now.Branch != l.start.Branch {
		l.stop(resolve.VerdictBlocked, ReasonMoved, "the checkout has switched branches; look at what was done, and switch back")
	}
	return l.now.Branch == l.start.Branch
}

// hasWork reports whether a file of the task's is otherwise than before the task.
func (l *loop) hasWork(ctx context.Context) (bool, error) {
	sinceStart, err := l.folder.Changes(ctx, l.start, l.now)
	if err != nil {
		return false, err
	}
	sinceCommit, err := l.folder.Diff(ctx, l.start.Head, l.now.Whole)
	for name := range l.made {
		isChanged := slices.Contains(sinceStart, name)
		_, isUncommitted := sinceCommit[name]
		isInherited := slices.Contains(l.task.Changed, name)
		if isInherited && (isUncommitted || !isChanged) || !isInherited && isChanged {
			return true, err
		}
	}
	return false, err
}

// checkRepositories stops at one that the worker has made. Git would commit a bare link to it, and nobody would see its files.
func (l *loop) checkRepositories() bool {
	for _, name := range nestedIn(l.now) {
		if l.made[name] {
			l.stop(resolve.VerdictBlocked, ReasonBlocked, "the agent made a git repository in "+name+", whose files nobody can see; "+
				"delete its .git and run `git rm --cached -f` on any link to it, or make it a submodule, or have git ignore it")
			return false
		}
	}
	return true
}

// nestedIn returns the repositories that are no submodule.
func nestedIn(s change.Snapshot) []string {
	names := slices.Sorted(maps.Keys(s.Unstored))
	return slices.DeleteFunc(names, func(name string) bool { return s.Unstored[name] != change.NestedRepository })
}
