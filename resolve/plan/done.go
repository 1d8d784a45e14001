package plan

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/markdown"
)

// DoneOptions say which plan a task is in, and what it must pass.
type DoneOptions struct {
	Slug string // "" for the bound plan, as in [Queue.Load]
	Gate Gate   // with no Argv, none
}

// Completion is what came of [Queue.Done].
type Completion struct {
	Plan Plan        `json:"plan"`
	Task Task        `json:"task"` // still open if the gate did not pass
	Gate *GateResult `json:"gate"` // nil if none ran
}

// Done runs the gate, and if it passes ticks a task and adds a line to the
// plan's progress file. A task that is ticked already is left as it is.
// It refuses while [Queue.Run] is at work in the checkout.
func (q *Queue) Done(ctx context.Context, number int, opts DoneOptions) (Completion, error) {
	var c Completion
	var err error
	if c.Plan, err = q.Load(opts.Slug); err != nil {
		return Completion{}, err
	}
	if c.Task, err = c.Plan.task(number); err != nil {
		return Completion{}, err
	}
	unlock, err := lockRunner(ctx, q.here, time.Second)
	if err != nil {
		return Completion{}, err
	}
	unlock() // or two tasks could not be checked at once
	if len(opts.Gate.Argv) > 0 {
		if c.Gate, err = opts.Gate.run(ctx, git.Repo{Dir: q.here, Env: q.main.Env}); err != nil {
			return Completion{}, err
		}
		if !c.Gate.Passed {
			return c, nil
		}
	}
	if c.Plan, err = recordDone(ctx, q.here, c.Plan.Slug, c.Task); err != nil {
		return Completion{}, err
	}
	c.Task, err = c.Plan.task(number)
	return c, err
}

// recordDone reads the plan afresh, since it may have been edited while the gate ran.
func recordDone(ctx context.Context, tree, slug string, checked Task) (Plan, error) {
	unlock, err := lockHarness(ctx, tree)
	if err != nil {
		return Plan{}, err
	}
	defer unlock()
	p, data, err := load(tree, slug)
	if err != nil {
		return Plan{}, err
	}
	task, err := p.task(checked.Number)
	if err != nil || task.Title != checked.Title {
		return Plan{}, diag.Errorf(diag.CodeUnsafe, "task %d changed while the check command ran", checked.Number).At(p.Path, task.Line).WithRemedy("check its number, and try again")
	}
	if task.Done {
		return p, nil
	}
	logPath := filepath.Join(tree, progressFile(slug))
	log, err := readProgress(logPath)
	if err != nil {
		return Plan{}, err
	}
	ticked, err := setBox(p.Path, data, task, true)
	if err != nil {
		return Plan{}, err
	}
	if err := write(p.Path, ticked); err != nil {
		return Plan{}, err
	}
	entry := fmt.Sprintf("- %s %s: %s", time.Now().UTC().Format("2006-01-02 15:04Z"), markdown.Text(cmp.Or(slug, "plan")), doneEntry(task))
	if err := write(logPath, log.plus(entry)); err != nil {
		_ = write(p.Path, data) // so that another try records both
		return Plan{}, err
	}
	return parseAs(slug, p.Path, ticked)
}

func (p Plan) task(number int) (Task, error) {
	switch found := slices.DeleteFunc(slices.Clone(p.Tasks), func(t Task) bool { return t.Number != number }); len(found) {
	case 0:
		return Task{}, diag.Errorf(diag.CodeNotFound, "the plan has no task %d", number).At(p.Path, 0).WithRemedy("`agentsmode plan next` names the first open one")
	case 1:
		return found[0], nil
	default:
		return Task{}, diag.Errorf(diag.CodeDuplicateKey, "several tasks have the number %d", number).At(p.Path, found[1].Line).WithRemedy("give each task a number of its own")
	}
}
