package plan

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/markdown"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/loop"
)

// RunOptions say who works through a plan, and what each task must pass.
type RunOptions struct {
	// Loop is for each task, but its MaxTokens is for all of them. With no gate in it, the gate is
	// scripts/check-all.sh. Its review covers the whole branch, from the branch of the main checkout.
	Loop   loop.Options
	NoGate bool
	// Request picks the worker. With neither a role nor a lane, its role is worker.
	Request resolve.Request
	// Answer goes to the worker with the first open task, such as in reply to its question.
	Answer string
	// Notify, if set, is told as each task begins.
	Notify func(Task)
}

// RunResult is what came of [Queue.Run].
type RunResult struct {
	Slug string `json:"slug"`
	Path string `json:"path"` // of the worktree
	// Gate is PASS if no task is open. Otherwise it and Outage are those of the last task's loop.
	Gate   resolve.Verdict `json:"gate"`
	Outage bool            `json:"outage"`
	// Tasks holds those that this run took up, in order.
	Tasks []TaskResult `json:"tasks"`
	// Open counts the tasks that are left.
	Open int `json:"open"`
}

// TaskResult is what came of one task.
type TaskResult struct {
	Task Task `json:"task"`
	// Commit is empty unless the task is done.
	Commit string `json:"commit"`
	// Result has no rounds if an earlier run had got as far as the commit.
	loop.Result
}

// Run has [loop.Run] carry each open task through in the plan's worker, one at a time. Once a task has
// passed, it ticks its box and makes one commit of it. It stops at the first task that does not pass.
//
// A tick that the agent made is taken back, and a commit that it made becomes part of ours. After
// a stop or a kill, call it again. It refuses uncommitted work that is not its own, and a second runner.
func (q *Queue) Run(ctx context.Context, cfg *agentsmode.Config, slug string, opts RunOptions) (RunResult, error) {
	r, err := q.newRunner(ctx, slug)
	if err != nil {
		return RunResult{}, err
	}
	defer r.unlock()
	r.cfg, r.opts = cfg, opts
	if err := cmp.Or(r.settleOptions(ctx), r.recover(ctx)); err != nil {
		return RunResult{}, err
	}
	result := RunResult{Slug: slug, Path: r.tree.Dir, Tasks: []TaskResult{}}
	for {
		p, _, err := load(r.tree.Dir, slug)
		if err != nil {
			return result, err
		}
		task, isOpen := r.next(p)
		result.Open = len(p.Tasks) - p.Ticked()
		if !isOpen {
			result.Gate = resolve.VerdictPass
			return result, r.save(ctx, runRecord{})
		}
		done, err := r.carry(ctx, p, task)
		if done.Gate != "" {
			result.Tasks = append(result.Tasks, done)
		}
		if err != nil && len(result.Tasks) > 0 {
			result.Gate = resolve.VerdictBlocked
		}
		if err != nil {
			return result, err
		}
		if done.Commit == "" {
			result.Gate, result.Outage = done.Gate, done.Outage
			return result, nil
		}
	}
}

func (r *runner) settleOptions(ctx context.Context) error {
	opts := &r.opts
	hasGate := len(opts.Loop.Gate) > 0 || opts.Loop.Steps.Gate != nil
	switch {
	case opts.NoGate && hasGate:
		return gateAndNone()
	case opts.NoGate || hasGate:
	case !layout.Exists(r.inWorker(defaultGate)):
		return noGate(r.inWorker(defaultGate))
	default:
		opts.Loop.Gate = defaultGateArgv
	}
	if opts.Request.Role == "" && opts.Request.Lane == "" {
		opts.Request.Role = "worker"
	}
	if opts.Loop.Review == nil || opts.Loop.Review.Base != "" {
		return nil
	}
	review := *opts.Loop.Review
	head, branch, err := r.main.Head(ctx)
	review.Base = cmp.Or(branch, head)
	opts.Loop.Review = &review
	return err
}

// next returns the task that was about to be committed, which may be ticked already, or else the first open one.
func (r *runner) next(p Plan) (Task, bool) {
	if i := slices.IndexFunc(p.Tasks, r.record.isOn); i >= 0 && r.record.Stage == stagePassed {
		return p.Tasks[i], true
	}
	return p.Next()
}

// carry takes one task to its commit, or to where it stops.
func (r *runner) carry(ctx context.Context, p Plan, task Task) (TaskResult, error) {
	result := TaskResult{Task: task}
	if _, err := p.task(task.Number); err != nil {
		return result, err
	}
	if r.opts.Notify != nil {
		r.opts.Notify(task)
	}
	if !r.record.isOn(task) {
		r.record = runRecord{Number: task.Number, Title: task.Title}
	}
	var err error
	if r.record.Stage == stagePassed {
		result.Result = loop.Result{Gate: resolve.VerdictPass, Findings: []finding.Finding{}, Rounds: []loop.Round{}, Warnings: diag.List{}}
	} else {
		result.Result, err = r.loop(ctx, p, task)
	}
	ctx = context.WithoutCancel(ctx)
	if err != nil || result.Gate != resolve.VerdictPass {
		return result, cmp.Or(err, r.pause(ctx, result.Result))
	}
	result.Commit, err = r.commit(ctx, task)
	result.Task.Done = err == nil
	return result, err
}

func (r *runner) loop(ctx context.Context, p Plan, task Task) (loop.Result, error) {
	changed, err := r.uncommitted(ctx)
	if err != nil {
		return loop.Result{}, err
	}
	changed = slices.DeleteFunc(changed, func(name string) bool { return slices.Contains(r.record.Litter, name) })
	r.inherited = changed
	work := loop.Task{Request: r.opts.Request, Dir: r.tree.Dir, Changed: changed}
	work.Request.Task = task.Title + "\n" + task.Detail
	if answer := strings.TrimSpace(r.opts.Answer); answer != "" {
		r.record.Answers = append(r.record.Answers, exchange{r.record.Question, answer})
		r.record.Stage, r.record.Question, r.opts.Answer = stageWorking, "", ""
	}
	if r.record.Stage == stageWorked && (len(changed) > 0 || r.isCommitted) {
		work.Start = loop.StepGate
	}
	work.Prompt = r.prompt(p, task, len(changed) > 0)
	r.record.Stopped, r.record.Files = "", nil
	if err := r.save(ctx, r.record); err != nil {
		return loop.Result{}, err
	}
	opts := r.opts.Loop
	opts.Steps.Work = r.work
	if opts.MaxTokens > 0 {
		opts.MaxTokens -= r.tokens
	}
	if opts.MaxTokens <= 0 && r.opts.Loop.MaxTokens > 0 {
		return loop.Result{
			Gate: resolve.VerdictBlocked, Reason: loop.ReasonMaxTokens, Detail: fmt.Sprintf("the tasks before it have spent %d tokens", r.tokens),
			Findings: []finding.Finding{}, Rounds: []loop.Round{}, Warnings: diag.List{},
		}, nil
	}
	result, err := loop.Run(ctx, r.cfg, work, opts)
	r.tokens += result.Tokens
	if err != nil || result.Gate != resolve.VerdictPass {
		return result, err
	}
	// The boxes of other plans would be committed along with the task.
	changed, err = r.uncommitted(ctx)
	if i := slices.IndexFunc(changed, isPlanFile); i >= 0 {
		result.Gate, result.Reason = resolve.VerdictBlocked, loop.ReasonBlocked
		result.Detail = "the worker changed another plan, " + changed[i] + "; read that change, and commit or undo it"
	}
	return result, err
}

func isPlanFile(name string) bool {
	return path.Dir(name) == harness && strings.HasPrefix(path.Base(name), "PLAN")
}

// work is the loop's step. It notes how the checkout stood, so that what the agent may not do can be put right, even after a kill.
func (r *runner) work(
	ctx context.Context, cfg *agentsmode.Config, d resolve.Decision, task dispatch.Task, opts dispatch.Options,
) (dispatch.Result, error) {
	if err := r.beforeTurn(ctx); err != nil {
		return dispatch.Result{}, err
	}
	work := r.opts.Loop.Steps.Work
	if work == nil {
		work = dispatch.Run
	}
	result, err := work(ctx, cfg, d, task, opts)
	result.Changed = slices.DeleteFunc(result.Changed, r.isOurs)
	if result.Gate == resolve.VerdictPass && err == nil && (result.Changed == nil || len(result.Changed) > 0 || r.hasUncommitted(ctx)) {
		r.record.Stage = stageWorked
	}
	return result, cmp.Or(r.afterTurn(context.WithoutCancel(ctx)), err)
}

func (r *runner) prompt(p Plan, task Task, isBegun bool) string {
	paragraphs := []string{
		fmt.Sprintf("This is task %d of the plan %q, which is in %s. Do no other task, and leave the plan and its progress file "+
			"as they are: the box is ticked and the commit is made for you.", task.Number, cmp.Or(p.Title, r.slug), planFile(r.slug)),
		strings.TrimSpace(task.Title + "\n\n" + task.Detail),
	}
	if isBegun {
		paragraphs = append(paragraphs, "An earlier run began it, so you may find your own half-done work. Go on from there.")
	}
	for _, e := range r.record.Answers {
		if e.Question != "" {
			paragraphs = append(paragraphs, "You had stopped, and said:", markdown.Fenced("", e.Question))
		}
		paragraphs = append(paragraphs, "The person in charge says: "+e.Answer)
	}
	return strings.Join(paragraphs, "\n\n")
}
