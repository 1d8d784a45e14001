package loop

import (
	"context"
	"maps"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve"
)

// baseline is how the checkout stood before the worker's first turn. Outside a repository it is empty.
type baseline struct {
	head, branch string
	status       map[string]string
}

func takeBaseline(ctx context.Context, tree git.Repo) *baseline {
	b := &baseline{}
	b.head, b.branch, _ = tree.Head(ctx)
	b.status, _ = tree.Status(ctx)
	return b
}

// staysOnCourse stops a loop whose worker has left nothing to pass, or has gone where the review would not look.
func (l *loop) staysOnCourse(ctx context.Context) bool {
	head, branch, _ := l.tree.Head(ctx)
	if branch != l.before.branch {
		l.stop(resolve.VerdictBlocked, ReasonMoved, "the worker has switched branches; look at what it did, and switch back")
		return false
	}
	status, err := l.tree.Status(ctx)
	lost := slices.DeleteFunc(slices.Sorted(maps.Keys(l.before.status)), func(name string) bool {
		return status[name] != "" || l.before.status[name] == git.Ignored || slices.Contains(l.task.Changed, name)
	})
	if err != nil || head != l.before.head {
		return true
	}
	if len(lost) > 0 {
		l.warn(diag.Warningf(diag.CodeUnsafe, "the worker has undone uncommitted changes that were there before it: %s", phrase.Few(lost)).
			WithRemedy("if you want them, look in `git stash list` or your editor's history"))
	}
	if len(l.changed) > 0 && l.task.Start != StepReview && !l.hasWork(ctx) {
		l.stop(resolve.VerdictRevise, ReasonNoChange, "the worker has undone all its work")
		return false
	}
	return true
}

// hasWork reports whether any of the files that the task has changed still differs from the last commit.
func (l *loop) hasWork(ctx context.Context) bool {
	left, err := l.tree.Run(ctx, append([]string{"status", "--porcelain", "--untracked-files=all", "--"}, l.changed...)...)
	return err != nil || left != ""
}
