package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/markdown"
	"github.com/agentsmode/agents-mode/internal/prompt"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/loop"
)

// RunOptions say who works through a plan, and what each task must pass.
type RunOptions struct {
	// Loop is for each task, but its MaxTokens is for all of them, and its step Commit is the runner's. With no gate in it, the gate is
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
	// Gate is PASS if no task for an agent is open. Otherwise it and Outage are those of the last task's loop.
	Gate   resolve.Verdict `json:"gate"`
	Outage bool            `json:"outage"`
	// Tasks holds those that this run took up, in order.
	Tasks []TaskResult `json:"tasks"`
	// Open counts the tasks that are left, also those for a person.
	Open int `json:"open"`
	// Warnings are those of the plan, such as of a task that has no box and so does not count, and those that a killed run could not report.
	Warnings diag.List `json:"warnings,omitempty"`
}

// TaskResult is what came of one task.
type TaskResult struct {
	Task Task `json:"task"`
	// Commit is empty unless the task is done.
	Commit string `json:"commit"`
	loop.Result
}

// Run has [loop.Run] carry each open task through in the plan's worker, one at a time. Once a task has
// passed, it ticks its box and commits the very content that passed. It stops at the first task that does not pass.
//
// A tick that the agent made is taken back, and a commit that it made becomes part of ours. After
// a stop or a kill, call it again. It refuses uncommitted work that is not its own, and a second runner.
func (q *Queue) Run(ctx context.Context, cfg *agentsmode.Config, slug string, opts RunOptions) (RunResult, error) {
	r, err := q.newRunner(ctx, slug)
	if err != nil {
		return RunResult{}, err
	}
	defer r.close()
	r.cfg, r.opts = cfg, opts
	err = r.settleOptions(ctx)
	if err == nil {
		err = r.recover(ctx)
	}
	if err != nil {
		return RunResult{}, err
	}
	untold := r.record.Untold
	result, err := r.carryAll(ctx)
	result.Warnings = append(result.Warnings, untold...)
	if len(r.record.Untold) > 0 {
		r.record.Untold = nil
		err = errors.Join(err, r.save(context.WithoutCancel(ctx), r.record.State))
	}
	return result, err
}

func (r *runner) carryAll(ctx context.Context) (RunResult, error) {
	result := RunResult{Slug: r.slug, Path: r.tree.Dir, Tasks: []TaskResult{}}
	for {
		p, data, err := load(r.tree.Dir, r.slug)
		if err != nil {
			return result, err
		}
		task, isOpen := p.nextForAgent()
		result.Open, result.Warnings = len(p.Tasks)-p.Ticked(), p.Warnings
		if !isOpen {
			result.Gate = resolve.VerdictPass
			return result, r.begin(ctx, Task{})
		}
		_, r.introduction, _ = parse(p.Path, data) // it has loaded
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

// carry takes one task to its commit, or to where it stops.
func (r *runner) carry(ctx context.Context, p Plan, task Task) (TaskResult, error) {
	result := TaskResult{Task: task}
	if _, err := p.task(task.Number); err != nil {
		return result, err
	}
	if r.opts.Notify != nil {
		r.opts.Notify(task)
	}
	var err error
	if !r.record.isOn(task) {
		err = r.begin(ctx, task)
	}
	if err != nil {
		return result, err
	}
	result.Result, err = r.loop(ctx, p, task)
	ctx = context.WithoutCancel(ctx)
	var why needsPerson
	if errors.As(err, &why) {
		result.Reason, result.Detail, err = loop.ReasonBlocked, string(why), nil
	}
	if err != nil || result.Gate != resolve.VerdictPass {
		return result, errors.Join(err, r.pause(ctx, result.Result))
	}
	for _, warning := range result.Warnings {
		if warning.Code == diag.CodeUnsafe {
			r.record.Untold = append(r.record.Untold, warning)
		}
	}
	err = r.begin(ctx, Task{})
	result.Commit, result.Task.Done = r.record.Base, true
	return result, err
}

func (r *runner) loop(ctx context.Context, p Plan, task Task) (loop.Result, error) {
	state := r.record.State
	if answer := strings.TrimSpace(r.opts.Answer); answer != "" {
		r.record.Answers = append(r.record.Answers, exchange{r.record.Question, answer})
		state, r.record.Question, r.opts.Answer = stateToWork, "", ""
	}
	work := loop.Task{Request: r.opts.Request, Dir: r.tree.Dir, Changed: r.inherited()}
	if state == stateToCheck && len(work.Changed) > 0 {
		work.Start = loop.StepGate
	}
	work.Request.Task = task.Title + "\n" + task.Detail
	for _, e := range r.record.Answers {
		work.Request.Task += "\n" + e.Answer
	}
	work.Prompt = r.prompt(p, task, len(work.Changed) > 0)
	r.record.Stopped, r.record.HasEnded = "", false
	err := r.save(ctx, state)
	if err != nil {
		return loop.Result{}, err
	}
	opts := r.opts.Loop
	opts.Steps.Work = r.work
	opts.Steps.Commit = func(ctx context.Context, tree string) (loop.GateResult, error) { return r.commit(ctx, task, tree) }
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
	return result, err
}

func (r *runner) prompt(p Plan, task Task, isBegun bool) string {
	paragraphs := []string{
		fmt.Sprintf("This is task %d of the plan %q, which is in %s. Do no other task, and leave the plan and its progress file "+
			"as they are: the box is ticked and the commit is made for you.", task.Number, cmp.Or(p.Title, r.slug), planFile(r.slug)),
		strings.TrimSpace(task.Title + "\n\n" + task.Detail),
	}
	if r.introduction != "" {
		const longest = 16 << 10
		paragraphs = append(paragraphs, "The plan begins like this.", prompt.Quote(r.introduction, longest))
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
