// Package loop carries a task through: an agent works, a check command runs, the change is
// reviewed, and what failed goes back to the agent, until all is well or a person is needed.
// In this package's names, that agent is the worker, and that command is the gate.
//
// It goes by snapshots of the checkout's content, and before each turn it saves one under refs/agentsmode-saved/.
// It moves no branch, and never reverts or deletes a file.
package loop

import (
	"cmp"
	"context"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// DefaultRounds is how many turns the worker gets, unless [Options.Rounds] says otherwise.
const DefaultRounds = 3

// Task is what is to be done, and by whom.
type Task struct {
	// Request picks the worker. With neither a role nor a lane, it is for everyday coding.
	Request resolve.Request
	// Prompt may be empty if the loop starts at the review, whose findings are then the task.
	Prompt string
	// Dir is the checkout to work in, if that is not the config's project.
	Dir string
	// Start is the step to start at. It is the work if empty.
	Start Step
	// Changed lists the files that an earlier run of this task left changed. They count as the first round's.
	Changed []string
}

// Step is a part of a round.
type Step string

// The steps, in their order.
const (
	StepWork   Step = "work"
	StepGate   Step = "gate"
	StepReview Step = "review"
)

// Options says what the work must pass, and when to give up. With the zero value it has only to change something.
type Options struct {
	// Gate is the argv of a command that passes by exiting with 0. It runs in the checkout,
	// for at most GateTimeout, or ten minutes. If the worker edits its script, the loop stops.
	Gate        []string
	GateTimeout time.Duration
	// Review, if set, has the change reviewed. The loop fills in its Dir, Dispatch and Material, and the author.
	// Its base is pinned to a commit, also for later runs of the task, until the work has passed or another base is named.
	Review *review.Options
	// Rounds is how many turns the worker gets. Zero means [DefaultRounds].
	Rounds int
	// MaxTokens, if above zero, lets no attempt start once the providers have reported so many, in and out.
	MaxTokens int
	// Dispatch says how providers are run. AllowOutage does not apply.
	Dispatch dispatch.Options
	// Steps replaces some of the steps.
	Steps Steps
	// Notify, if set, is told as each step begins. The round is 0 before the worker's first turn.
	Notify func(round int, step Step)
}

// Steps holds the functions that do a round's steps. Each that is nil is the usual one.
type Steps struct {
	// Work is [dispatch.Run]. The loop reads its result's Gate, Outage, Runs and Changed.
	Work func(context.Context, *agentsmode.Config, resolve.Decision, dispatch.Task, dispatch.Options) (dispatch.Result, error)
	// Gate runs [Options.Gate]. If it is set, there is a gate even with no command.
	Gate func(ctx context.Context, dir string) (GateResult, error)
	// Review is [review.Run]. If it is set, there is a review even with no [Options.Review].
	Review func(context.Context, *agentsmode.Config, review.Options) (review.Result, error)
	// Commit, if set, comes last. It gets the hash of the git tree that has passed. If it does not pass and has
	// changed files, as a commit hook may, those are checked again. Otherwise its output goes back to the worker.
	Commit func(ctx context.Context, tree string) (GateResult, error)
}

// Run carries a task through. Its gate is PASS only if the gate's command and the review both passed the final content.
//
// After an error that came before anything started, the result's gate is empty.
// After any other, such as a cancel, the result holds the rounds so far.
func Run(ctx context.Context, cfg *agentsmode.Config, task Task, opts Options) (Result, error) {
	l, err := newLoop(cfg, task, opts)
	if ctx == nil {
		err = fault.BadRequest("the context is nil", "pass one")
	}
	if err != nil {
		return Result{}, err
	}
	l.folder, err = change.OpenFolder(ctx, l.tree)
	defer l.folder.Close()
	if err == nil {
		err = l.prepare(ctx)
	}
	if err != nil {
		return Result{}, fault.OrCancel(ctx, err)
	}
	err = l.record.begin(ctx)
	if err != nil {
		return Result{}, err
	}
	err = l.run(ctx)
	if err != nil {
		l.stop(resolve.VerdictBlocked, ReasonInterrupted, "it could not go on: "+diag.From(err)[0].Message)
	}
	l.forget(ctx)
	l.result.Tokens = l.budget.Spent
	return l.result, cmp.Or(err, l.record.end(ctx, l.result))
}

// run takes rounds until one of them settles the result.
func (l *loop) run(ctx context.Context) error {
	mayGoOn, err := l.checkInherited(ctx)
	if mayGoOn && (l.task.Start == StepReview || l.task.Start == StepGate) {
		err = l.resume(ctx)
	}
	for err == nil && l.result.Gate == "" {
		if l.result.RoundsUsed == l.opts.Rounds {
			l.stop(resolve.VerdictRevise, ReasonMaxRounds, "it has used all its rounds, and "+l.failure)
			break
		}
		err = l.round(ctx)
	}
	return err
}

// resume looks at the work that is there, before any turn of the worker's.
func (l *loop) resume(ctx context.Context) error {
	l.result.Rounds = append(l.result.Rounds, Round{})
	if l.task.Start != StepReview {
		return l.verify(ctx)
	}
	passed, err := l.review(ctx)
	if !passed {
		return err
	}
	isAgain := l.hasGate()
	if !isAgain {
		isAgain, err = l.conclude(ctx)
	}
	if !isAgain {
		return err
	}
	return l.verify(ctx)
}

func (l *loop) round(ctx context.Context) error {
	worked, err := l.work(ctx)
	if !worked {
		return err
	}
	return l.verify(ctx)
}

// verify runs the gate first, since it is the cheaper, and may still change files.
func (l *loop) verify(ctx context.Context) error {
	for range mostChecks {
		for _, step := range []func(context.Context) (bool, error){l.gate, l.review, l.conclude} {
			goesOn, err := step(ctx)
			if !goesOn {
				return err
			}
		}
	}
	l.stop(resolve.VerdictBlocked, ReasonMoved, "files changed each time that they were to be committed; see what your commit hooks do")
	return nil
}

// conclude passes the work if it is still what was checked. isAgain says that it must be checked once more.
func (l *loop) conclude(ctx context.Context) (isAgain bool, err error) {
	isUnmoved, err := l.staysAsReviewed(ctx)
	if !isUnmoved {
		return false, err
	}
	isDone, isAgain, err := l.commit(ctx)
	if isDone {
		l.result.Gate = resolve.VerdictPass
	}
	l.argument = "" // it has been made
	if isAgain && len(l.made) > 0 {
		return l.keepsWork(ctx, "a commit hook has undone all the work")
	}
	return isAgain, err
}
