package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/markdown"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve/loop"
)

// needsPerson says why work that has passed cannot be committed.
type needsPerson string

func (n needsPerson) Error() string { return string(n) }

// commit is the loop's last step. It ticks the task, and commits the tree that passed. If a hook refuses that, or changes a file, it takes both back.
func (r *runner) commit(ctx context.Context, task Task, tree string) (loop.GateResult, error) {
	ctx = context.WithoutCancel(ctx)
	before, _, err := r.look(ctx)
	if err != nil {
		return loop.GateResult{}, err
	}
	err = r.checkCommittable(ctx, before)
	if err != nil {
		return loop.GateResult{}, err
	}
	err = r.checkStaged(ctx, before)
	if err != nil {
		return loop.GateResult{}, err
	}
	r.record.Head, r.record.Tree = before.Head, ""
	err = r.save(ctx, stateCommitting)
	if err != nil {
		return loop.GateResult{}, err
	}
	result, err := r.tickAndCommit(ctx, task, tree, before)
	if result.Passed {
		return result, nil
	}
	return result, errors.Join(err, r.takeBack(ctx))
}

// checkCommittable stops at work of the agent's that the commit would not hold, or should not.
func (r *runner) checkCommittable(ctx context.Context, now change.Snapshot) error {
	uncommitted, err := r.folder.Diff(ctx, now.Head, now.Whole)
	if err != nil {
		return err
	}
	for _, name := range r.record.Made {
		wasTracked := uncommitted[name].Path == "" || uncommitted[name].Before != ""
		switch reason := now.Unstored[name]; {
		case reason == change.Secret && !wasTracked:
			return needsPerson("the agent made " + name + ", which may hold secrets, so no reviewer saw it; `git add` it there, or have git ignore it")
		case reason == change.Submodule:
			return needsPerson("some of the work lies in the submodule " + name + "; commit it in there")
		case reason == change.Unreadable:
			return needsPerson("git cannot read " + name + "; mend that, or have git ignore it")
		}
	}
	// The boxes of other plans would be committed along with the task.
	status, err := r.tree.Status(ctx)
	others := pick(status, func(name, code string) bool { return code != git.Ignored && isPlanFile(name) && !r.isOurs(name) })
	if len(others) > 0 {
		return needsPerson("the agent changed another plan, " + others[0] + "; read that change, and commit or undo it")
	}
	return err
}

// checkStaged stops at a person's version of a file that only the index has, since our commit would replace it.
func (r *runner) checkStaged(ctx context.Context, now change.Snapshot) error {
	stagedOtherThan := func(tree string) ([]string, error) {
		out, err := r.tree.Run(ctx, "diff-index", "--cached", "--ita-invisible-in-index", "--diff-filter=d", "-z", "--name-only", tree, "--")
		return git.Fields(out), err
	}
	staged, err := stagedOtherThan(now.Head)
	staged = slices.DeleteFunc(staged, func(name string) bool { return r.isOurs(name) || slices.Contains(r.record.Made, name) })
	if err != nil || len(staged) == 0 {
		return err
	}
	edited, err := stagedOtherThan(now.Whole)
	for _, name := range staged {
		if slices.Contains(edited, name) {
			return needsPerson("the commit would replace your staged version of " + name + "; commit that there, or unstage it")
		}
	}
	return err
}

func isPlanFile(name string) bool {
	return path.Dir(name) == harness && strings.HasPrefix(path.Base(name), "PLAN")
}

func (r *runner) tickAndCommit(ctx context.Context, task Task, tree string, before change.Snapshot) (loop.GateResult, error) {
	_, err := recordDone(ctx, r.tree.Dir, r.slug, task)
	if err != nil {
		return loop.GateResult{}, err
	}
	r.record.Tree, err = r.stage(ctx, tree, before)
	if err != nil {
		return loop.GateResult{}, err
	}
	err = r.save(ctx, stateCommitting)
	if err == nil && r.record.Tree != before.HeadTree {
		body := commitBody(task.Number, r.slug)
		err = r.tree.Change(ctx, "commit", "--quiet", "--cleanup=whitespace", "-m", cmp.Or(task.Title, body), "-m", body)
	}
	refused := new(git.Error)
	switch {
	case errors.As(err, &refused) && refused.ExitCode == 1: // git's own failures have another code
		return loop.GateResult{Failure: "a hook refused the commit", Output: refused.Stderr}, nil
	case err != nil:
		return loop.GateResult{}, diag.Errorf(diag.CodeFailed, "the task has passed, but git would not commit it: %s", gitSaid(err)).
			At(r.tree.Dir, 0).WithRemedy("see to that, and run it again")
	}
	after, changed, err := r.look(ctx)
	if err != nil {
		return loop.GateResult{}, err
	}
	// What a hook has only written beside the commit is no part of it.
	changed = slices.DeleteFunc(changed, func(name string) bool { return after.Untracked[name] })
	rewritten, err := r.tree.Run(ctx, "diff-tree", "-r", "-z", "--name-only", r.record.Tree, after.HeadTree, "--")
	changed = append(changed, git.Fields(rewritten)...)
	// Our line of progress is new at each try, so a formatter would never be done with it.
	changed = slices.DeleteFunc(changed, func(name string) bool { return name == progressFile(r.slug) })
	return loop.GateResult{Passed: err == nil && len(changed) == 0, Output: "A hook changed " + phrase.Few(changed) + "."}, err
}

func commitBody(number int, slug string) string {
	return fmt.Sprintf("Task %d of the plan %s.", number, slug)
}

// stage puts a tree into the index, and returns what a commit will hold. The plan and its progress go along only if git tracks the plan.
func (r *runner) stage(ctx context.Context, tree string, before change.Snapshot) (string, error) {
	plan, progress := planFile(r.slug), progressFile(r.slug)
	err := r.tree.Change(ctx, "read-tree", "-i", "--reset", tree)
	if err != nil {
		return "", err
	}
	committed, err := r.tree.List(ctx, before.Head, plan)
	if err != nil {
		return "", err
	}
	how := "--force-remove"
	if len(committed) > 0 {
		how = "--add"
	}
	files := []string{plan}
	if how != "--add" || !r.tree.Ignored(ctx, []string{progress})[progress] {
		files = append(files, progress)
	}
	err = r.tree.Change(ctx, append([]string{"update-index", how, "--"}, files...)...)
	if err != nil {
		return "", err
	}
	return r.tree.Run(ctx, "write-tree")
}

// isOurCommit reports whether the branch's last commit is the one that the record is about.
func (r *runner) isOurCommit(ctx context.Context) (bool, error) {
	last, err := r.tree.Run(ctx, "rev-list", "--max-count=1", "--no-commit-header", "--format=%P %B", "HEAD", "--")
	return strings.HasPrefix(last, r.record.Head+" ") && strings.Contains(last, commitBody(r.record.Number, r.slug)), err
}

// takeBack undoes our commit, the tick and its line of progress, as far as they got. The checks are then next.
func (r *runner) takeBack(ctx context.Context) error {
	isOurs, err := r.isOurCommit(ctx)
	if isOurs {
		err = r.tree.Change(ctx, "reset", "--quiet", "--soft", r.record.Head, "--")
	}
	if err != nil {
		return err
	}
	task := Task{Number: r.record.Number, Title: r.record.Title}
	err = errors.Join(r.unstageOurs(ctx), r.untick(ctx, []string{task.Title}), dropEntry(r.inWorker(progressFile(r.slug)), doneEntry(task)))
	if err != nil {
		return err
	}
	return r.save(ctx, stateToCheck)
}

// settleCommit is for a runner that was killed while it committed. Unless that is done as it passed, the task is checked again.
func (r *runner) settleCommit(ctx context.Context) error {
	// A commit of ours outlives a kill.
	for deadline := time.Now().Add(patience); time.Now().Before(deadline) && layout.Exists(path.Join(r.gitDir, "index.lock")); {
		time.Sleep(20 * time.Millisecond)
	}
	isOurs, err := r.isOurCommit(ctx)
	if err != nil {
		return err
	}
	tree, err := r.tree.Resolve(ctx, "HEAD^{tree}")
	if err != nil || !isOurs || tree != r.record.Tree {
		return errors.Join(err, r.takeBack(ctx))
	}
	r.record = runRecord{Base: r.record.Base, Seen: r.record.Seen, HasEnded: true, Untold: r.record.Untold}
	return r.save(ctx, stateIdle)
}

func doneEntry(task Task) string {
	return fmt.Sprintf("task %d done: %s", task.Number, markdown.Text(task.Title))
}
