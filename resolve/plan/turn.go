package plan

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

// agentsMark is what git writes into the branch's log for each move that the agent's CLI makes.
const agentsMark = "agentsmode agent"

// work is the loop's step. It notes how the checkout stood, so that what the agent may not do can be put right, even after a kill.
func (r *runner) work(
	ctx context.Context, cfg *agentsmode.Config, d resolve.Decision, task dispatch.Task, opts dispatch.Options,
) (dispatch.Result, error) {
	err := r.beforeTurn(ctx)
	if err != nil {
		return dispatch.Result{}, err
	}
	work := r.opts.Loop.Steps.Work
	if work == nil {
		work = dispatch.Run
	}
	if opts.Provider.Env == nil {
		opts.Provider.Env = r.tree.Environ()
	}
	opts.Provider.Env = append(slices.Clip(opts.Provider.Env), "GIT_REFLOG_ACTION="+agentsMark)
	result, errWork := work(ctx, cfg, d, task, opts)

	ctx = context.WithoutCancel(ctx)
	isMarked := slices.ContainsFunc(result.Runs, func(a dispatch.Attempt) bool { return a.Executable != "" }) // a function is given no environment
	result.Changed, err = r.afterTurn(ctx, isMarked)
	if err != nil {
		return result, errors.Join(err, errWork)
	}
	state := stateToWork
	if result.Gate == resolve.VerdictPass && errWork == nil && len(r.inherited()) > 0 {
		state = stateToCheck
	}
	return result, errors.Join(r.save(ctx, state), errWork)
}

func (r *runner) beforeTurn(ctx context.Context) error {
	p, _, err := load(r.tree.Dir, r.slug)
	if err != nil {
		return err
	}
	now, _, err := r.look(ctx)
	if err != nil {
		return err
	}
	r.record.Head, r.record.Question, r.record.Open = now.Head, "", nil
	for _, t := range p.Tasks {
		if !t.Done {
			r.record.Open = append(r.record.Open, t.Title)
		}
	}
	return r.save(ctx, stateInTurn)
}

// afterTurn takes back the agent's ticks, leaves what it committed as uncommitted work, and returns the files that it changed.
func (r *runner) afterTurn(ctx context.Context, isMarked bool) ([]string, error) {
	err := r.foldCommits(ctx, isMarked)
	if err != nil {
		return nil, err
	}
	err = errors.Join(r.unstageOurs(ctx), r.untick(ctx, r.record.Open))
	if err != nil {
		return nil, err
	}
	_, changed, err := r.look(ctx)
	r.record.Open, r.record.Made = nil, slices.Compact(slices.Sorted(slices.Values(append(r.record.Made, changed...))))
	return changed, err
}

// foldCommits undoes the agent's last commits, and keeps the index. Those of a person stay, with all below them.
// Unless its moves are marked, all are taken for the agent's.
func (r *runner) foldCommits(ctx context.Context, isMarked bool) error {
	head, err := r.head(ctx)
	if err != nil || head == r.record.Head && !isMarked {
		return err
	}
	keep, hasMoved := r.record.Head, !isMarked
	if isMarked {
		keep, hasMoved, err = r.lastOfOthers(ctx, head)
	}
	if err != nil || !hasMoved {
		return err
	}
	err = r.checkHistory(ctx, head, keep)
	if err != nil {
		return err
	}
	return r.tree.Change(ctx, "reset", "--quiet", "--soft", keep, "--")
}

// lastOfOthers returns where the branch was last put by anyone but the agent, and whether the agent has moved it in this turn.
func (r *runner) lastOfOthers(ctx context.Context, head string) (commit string, hasMoved bool, err error) {
	moves, err := r.tree.Lines(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", branchRef(r.slug), "--")
	for _, move := range moves {
		to, why, _ := strings.Cut(move, " ")
		isAgents := strings.HasPrefix(why, agentsMark)
		hasMoved = hasMoved || isAgents
		if !isAgents && commit == "" {
			commit = to
		}
		if !isAgents && to == r.record.Head {
			break
		}
	}
	if commit == "" {
		commit = head
	}
	return commit, hasMoved, err
}

// checkHistory refuses a branch that has lost commits in the agent's turn, or gained those of another branch.
func (r *runner) checkHistory(ctx context.Context, head, keep string) error {
	goesOn, errOld := r.tree.Contains(ctx, head, keep)
	all, errAll := r.tree.Run(ctx, "rev-list", head, "^"+r.record.Head)
	own, errOwn := r.tree.Run(ctx, "rev-list", "--no-merges", head, "^"+r.record.Head,
		"--not", "--exclude="+branchName(r.slug), "--branches", "--exclude=*/"+branchName(r.slug), "--remotes")
	err := errors.Join(errOld, errAll, errOwn)
	if err != nil || goesOn && all == own {
		return err
	}
	// A hard reset would delete the untracked files that the agent has committed, such as the plan.
	back := phrase.Command("git", "-C", r.tree.Dir, "reset", "--quiet", keep) + " && " + phrase.Command("git", "-C", r.tree.Dir, "stash")
	return diag.Errorf(diag.CodeUnsafe, "the agent has rewritten the worker's branch, merged another into it, or put its commits on another").
		At(r.tree.Dir, 0).WithRemedy("look at what it did, and go back with `" + back + "`. The files that it added stay, as its work")
}

// unstageOurs has the index hold the files that we put there as the last commit does, or not at all.
func (r *runner) unstageOurs(ctx context.Context) error {
	return r.tree.Change(ctx, "reset", "--quiet", "--", markerFile, planFile(r.slug), progressFile(r.slug))
}

// inherited returns the files that the agent has changed, and that still differ from the task's base.
func (r *runner) inherited() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.record.Seen)), func(name string) bool { return !slices.Contains(r.record.Made, name) })
}

// untick opens a task for each of the titles. To take a task out of the plan would finish it too, so that is refused.
func (r *runner) untick(ctx context.Context, titles []string) error {
	unlock, err := lockHarness(ctx, r.tree.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	p, data, err := load(r.tree.Dir, r.slug)
	if errors.Is(err, diag.CodeNotFound) {
		return diag.From(err)[0].WithRemedy("it was deleted during the run; put it back, as by `git restore` or from the main checkout")
	}
	if err != nil {
		return err
	}
	// Of tasks with one title, the open ones were the last.
	left := slices.Clone(p.Tasks)
	slices.Reverse(left)
	for _, title := range titles {
		i := slices.IndexFunc(left, func(t Task) bool { return t.Title == title })
		if i < 0 {
			return diag.Errorf(diag.CodeUnsafe, "the open task %.80q left the plan during the agent's turn", title).At(p.Path, 0).
				WithRemedy("put it back or, if that is meant, delete " + runFile(r.gitDir).Path() + " and commit the work")
		}
		if left[i].Done {
			data, err = setBox(p.Path, data, left[i], false)
		}
		if err != nil {
			return err
		}
		left = slices.Delete(left, i, i+1)
	}
	return write(p.Path, data)
}
