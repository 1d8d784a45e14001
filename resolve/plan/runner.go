package plan

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/resolve/loop"
)

// runner is the one process that works through a plan.
type runner struct {
	*Queue
	checkout
	gitDir string // the worktree's own
	unlock func()
	record runRecord

	folder       *change.Folder
	cfg          *agentsmode.Config
	opts         RunOptions
	tokens       int
	introduction string // of the plan
}

// ownGitDir returns the git folder of a linked worktree, or "".
func ownGitDir(tree string) string { return layout.Pointer(filepath.Join(tree, ".git"), "gitdir: ") }

// lockRunner keeps runners out of a worker. The error is [diag.CodeLocked] if one is at work.
func lockRunner(ctx context.Context, tree string, patience time.Duration) (unlock func(), err error) {
	gitDir := ownGitDir(tree)
	if !layout.Exists(gitDir) {
		return func() {}, nil
	}
	unlock, err = safefile.TryHold(ctx, gitDir, "", patience)
	if errors.Is(err, diag.CodeLocked) {
		err = diag.Errorf(diag.CodeLocked, "`agentsmode worker run` is at work in this worker, and does that itself").At(tree, 0).
			WithRemedy("wait for it to end, or stop it")
	}
	return unlock, err
}

// presentWorker returns the checkout of a worker that is there, and on its branch.
func (q *Queue) presentWorker(ctx context.Context, slug string) (checkout, error) {
	if err := checkSlug(slug); err != nil {
		return checkout{}, err
	}
	workers, err := q.workers(ctx)
	if err != nil {
		return checkout{}, err
	}
	w := workers[slug]
	if !w.present() || w.Path == q.main.Dir {
		return checkout{}, diag.Errorf(diag.CodeNotFound, "the plan %q has no worker", slug).At(q.main.Dir, 0).
			WithRemedy("make one with `agentsmode worker spawn " + slug + "`")
	}
	return checkout{slug, git.Repo{Dir: w.Path, Env: q.main.Env}}, nil
}

func (q *Queue) newRunner(ctx context.Context, slug string) (*runner, error) {
	c, err := q.presentWorker(ctx, slug)
	if err != nil {
		return nil, err
	}
	r := &runner{Queue: q, checkout: c, gitDir: ownGitDir(c.tree.Dir)}
	r.unlock, err = lockRunner(ctx, c.tree.Dir, time.Second)
	if err != nil {
		return nil, err
	}
	r.folder, err = change.OpenFolder(ctx, c.tree)
	if err == nil {
		r.record, err = readRun(r.gitDir)
	}
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *runner) close() {
	r.folder.Close()
	r.unlock()
}

// snapshot refuses a worker that is off its branch, or in the middle of a merge.
func (r *runner) snapshot(ctx context.Context) (change.Snapshot, error) {
	now, err := r.folder.Retake(ctx)
	switch {
	case err != nil:
		return now, err
	case now.Branch != branchRef(r.slug):
		return now, r.offItsBranch()
	case now.IsMerging:
		return now, diag.Errorf(diag.CodeUnsafe, "the worker is in the middle of a merge").At(r.tree.Dir, 0).
			WithRemedy("look at what is being merged, and commit it there or run `git merge --abort`")
	default:
		return now, nil
	}
}

// differences gives the content of each file that a snapshot has otherwise than a commit, but for those that we put there.
func (r *runner) differences(ctx context.Context, commit string, now change.Snapshot) (map[string]string, error) {
	files, err := r.folder.Diff(ctx, commit, now.Whole)
	contents := map[string]string{}
	for name, f := range files {
		contents[name] = cmp.Or(f.After, "deleted")
	}
	for name := range now.Unstored {
		contents[name] = cmp.Or(now.Beside(name), contents[name])
	}
	maps.DeleteFunc(contents, func(name, content string) bool { return r.isOurs(name) || content == "" })
	return contents, err
}

func (r *runner) sinceBase(ctx context.Context, now change.Snapshot) (map[string]string, error) {
	return r.differences(ctx, r.record.Base, now)
}

// look takes a snapshot, notes it in the record, and returns the files that have changed since the last.
func (r *runner) look(ctx context.Context) (now change.Snapshot, changed []string, err error) {
	now, err = r.snapshot(ctx)
	if err != nil {
		return now, nil, err
	}
	seen, err := r.sinceBase(ctx, now)
	if err != nil {
		return now, nil, err
	}
	both := maps.Clone(seen)
	maps.Copy(both, r.record.Seen)
	changed = pick(both, func(name, _ string) bool { return seen[name] != r.record.Seen[name] })
	r.record.Seen = seen
	return now, changed, nil
}

// recover puts right what a kill has left, and refuses work that is not the runner's own.
func (r *runner) recover(ctx context.Context) error {
	now, err := r.snapshot(ctx)
	if err == nil && r.record.Base == "" {
		err = r.upgrade(ctx, now)
	}
	if err != nil {
		return err
	}
	switch r.record.State {
	case stateInTurn:
		r.record.State = stateToWork
		_, err = r.afterTurn(ctx, true)
	case stateCommitting:
		err = r.settleCommit(ctx)
	}
	if err != nil {
		return err
	}
	now, changed, err := r.look(ctx)
	if err != nil || !r.record.HasEnded {
		return err
	}
	uncommitted, err := r.differences(ctx, now.Head, now)
	if err != nil {
		return err
	}
	var foreign []string
	for _, name := range changed {
		holdsIt := func(made string) bool { return strings.HasPrefix(name, made+"/") }
		switch {
		case uncommitted[name] == "":
		case slices.ContainsFunc(r.record.Made, holdsIt): // a repository of the agent's has lost its .git
			r.record.Made = append(r.record.Made, name)
		default:
			foreign = append(foreign, name)
		}
	}
	if len(foreign) > 0 {
		return diag.Errorf(diag.CodeUnsafe, "the worker has uncommitted work that is not its runner's: %s", phrase.Few(foreign)).At(r.tree.Dir, 0).
			WithRemedy("commit it there, or move it away")
	}
	if slices.ContainsFunc(changed, func(name string) bool { return slices.Contains(r.record.Made, name) }) {
		r.record.State = stateToWork // some of the work is gone
	}
	return nil
}

// begin starts the record anew, on a task or, with the zero value, on none.
func (r *runner) begin(ctx context.Context, task Task) error {
	head, err := r.head(ctx)
	if err != nil {
		return err
	}
	r.record = runRecord{Number: task.Number, Title: task.Title, Base: head, HasEnded: task == Task{}, Untold: r.record.Untold}
	_, _, err = r.look(ctx)
	if err != nil {
		return err
	}
	if r.record.HasEnded {
		return r.save(ctx, stateIdle)
	}
	return r.save(ctx, stateToWork)
}

// pause notes why the runner stops, and which work it leaves.
func (r *runner) pause(ctx context.Context, result loop.Result) error {
	if r.record.State == stateInTurn || r.record.State == stateCommitting {
		return nil // that could not be put right, so the next run tries again
	}
	_, _, err := r.look(ctx)
	if err != nil {
		return err
	}
	if result.Gate == "" && len(r.inherited()) == 0 && len(r.record.Answers) == 0 {
		return r.begin(ctx, Task{}) // it never began
	}
	if result.Reason != loop.ReasonInterrupted {
		r.record.Stopped, r.record.Question = result.Detail, result.Question
	}
	r.record.HasEnded = true
	return r.save(ctx, r.record.State)
}
