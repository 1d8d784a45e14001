package cli

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve/plan"
)

func (a *app) planCommand() *cobra.Command {
	return parent("plan", "Queue plans, work through their tasks, and see where all stand",
		a.planStatusCommand(), a.planNewCommand(), a.planActivateCommand(), a.planNextCommand(), a.planDoneCommand())
}

// onQueue makes a command run on the project's queue, until it is interrupted.
func (a *app) onQueue(run func(call, *plan.Queue) (reply, error)) runE {
	open := func() (*plan.Queue, error) { return plan.Open(plan.Options{Dir: a.project}) }
	return interruptible(handle(a, open, run))
}

func (a *app) planReply(verb string, p plan.Plan) reply {
	return reply{warnings: p.Warnings, json: p, text: func() {
		a.stdout.line("%s %s, with %s", verb, short(p.Path), phrase.Count(len(p.Tasks), "task"))
	}}
}

func (a *app) planNewCommand() *cobra.Command {
	var opts plan.NewOptions
	cmd := &cobra.Command{
		Use:     "new SLUG",
		Short:   "Write a plan, from a file or a skeleton",
		Example: "  agentsmode plan new fix-login\n  agentsmode plan new search --stage --from draft.md",
		Args:    cobra.ExactArgs(1),
		RunE: a.onQueue(func(c call, q *plan.Queue) (reply, error) {
			p, err := q.New(c.Context(), c.args[0], opts)
			return a.planReply("wrote", p), err
		}),
	}
	cmd.Flags().BoolVar(&opts.Stage, "stage", false, "keep it out of sight until it is activated")
	a.flags(cmd).text(&opts.From, "from", "copy this `file`")
	return cmd
}

func (a *app) planActivateCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "activate SLUG",
		Short:   "Make a staged plan active",
		Example: "  agentsmode plan activate search",
		Args:    cobra.ExactArgs(1),
		RunE: a.onQueue(func(c call, q *plan.Queue) (reply, error) {
			p, err := q.Activate(c.Context(), c.args[0])
			return a.planReply("activated", p), err
		}),
	}
}

const planFlagUsage = "the plan's `slug` (default: the worker's own, else PLAN.md, else the only one)"

func (a *app) planNextCommand() *cobra.Command {
	var slug string
	cmd := &cobra.Command{
		Use:     "next",
		Short:   "Show the first open task",
		Long:    "Show the first open task of the bound plan. Exits with 1 if none is left.",
		Example: "  agentsmode plan next\n  agentsmode plan next --plan fix-login",
		Args:    cobra.NoArgs,
		RunE: a.onQueue(func(_ call, q *plan.Queue) (reply, error) {
			p, err := q.Load(slug)
			next := nextTask{Plan: p}
			if task, isOpen := p.Next(); isOpen {
				next.Task = &task
			}
			return reply{warnings: p.Warnings, json: next, text: func() { a.printNextTask(next) }, no: next.Task == nil}, err
		}),
	}
	a.flags(cmd).text(&slug, "plan", planFlagUsage)
	return cmd
}

type nextTask struct {
	Plan plan.Plan  `json:"plan"`
	Task *plan.Task `json:"task"`
}

func (a *app) printNextTask(next nextTask) {
	if next.Task == nil {
		a.stdout.line("no task is open in %s", short(next.Plan.Path))
		return
	}
	a.stdout.line("%d. %s  (%s:%d)", next.Task.Number, next.Task.Title, short(next.Plan.Path), next.Task.Line)
	a.stdout.wrapped("  ", next.Task.Detail)
}

func (a *app) planDoneCommand() *cobra.Command {
	var (
		slug  string
		flags gateFlags
	)
	cmd := &cobra.Command{
		Use:     "done N",
		Short:   "Tick a task, if its check command passes",
		Long:    "Tick task N of the bound plan, and add a line to its progress file. Exits with 1 if the\ncheck command fails.",
		Example: "  agentsmode plan done 1 --gate 'go test ./...'",
		Args:    cobra.ExactArgs(1),
		RunE: a.onQueue(func(c call, q *plan.Queue) (reply, error) {
			number, err := strconv.Atoi(c.args[0])
			if err != nil {
				return reply{}, usage(fmt.Sprintf("%q is not a task's number", c.args[0]), "`agentsmode plan next` names the first open one")
			}
			done, err := q.Done(c.Context(), number, plan.DoneOptions{Slug: slug, Gate: flags.gate(a)})
			isRed := done.Gate != nil && !done.Gate.Passed
			return reply{json: done, no: isRed, text: func() {
				if isRed {
					a.stderr.wrapped("  ", done.Gate.Output)
					a.stdout.line("the check of task %d did not pass: %s", number, done.Gate.Failure)
				} else {
					a.stdout.line("task %d is done: %s (%d/%d)", number, done.Task.Title, done.Plan.Ticked(), len(done.Plan.Tasks))
				}
			}}, err
		}),
	}
	a.flags(cmd).text(&slug, "plan", planFlagUsage)
	flags.add(a.flags(cmd), "a shell `command` that must pass first")
	return cmd
}

func (a *app) planStatusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Show each active plan, its progress and its worker",
		Long:    "Show each active plan, its progress and its worker. It writes nothing. Exits with 1 if\nsome file could not be read.",
		Example: "  agentsmode plan status",
		Args:    cobra.NoArgs,
		RunE: a.onQueue(func(c call, q *plan.Queue) (reply, error) {
			status, err := q.Status(c.Context())
			isUnreadable := status.Diagnostics.Err() != nil
			return reply{warnings: status.Diagnostics, json: status, text: func() { a.printPlans(status) }, no: isUnreadable}, err
		}),
	}
}

func (a *app) printPlans(status plan.Status) {
	rows := [][]string{{"PLAN", "STATUS", "TASKS", "WORKTREE", "LAST PROGRESS"}}
	for _, p := range status.Plans {
		tasks := fmt.Sprintf("%d/%d", p.Done, p.Total)
		worktree := cmp.Or(string(p.Run), string(p.Worktree))
		rows = append(rows, []string{cmp.Or(p.Slug, "(unnamed)"), cmp.Or(string(p.Phase), "-"), tasks, worktree, cmp.Or(p.LastProgress, "-")})
	}
	if len(status.Plans) == 0 {
		rows = [][]string{{"no plan is active"}}
	}
	a.stdout.table(rows)
	for _, p := range status.Plans {
		if p.Run == plan.RunStopped {
			a.stdout.wrapped("", p.Slug+" stopped, since "+p.Stopped)
			a.stdout.wrapped(quoted, p.Question)
		}
	}
	if len(status.Staged) > 0 {
		a.stdout.line("%s staged, in .harness/queued-plans", phrase.Count(len(status.Staged), "plan"))
	}
}
