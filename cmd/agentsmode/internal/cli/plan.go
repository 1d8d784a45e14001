package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/resolve/plan"
)

func (a *app) planCommand() *cobra.Command {
	return parent("plan", "Queue plans, work through their tasks, and see where all stand",
		a.planStatusCommand(), a.planNewCommand(), a.planActivateCommand(), a.planNextCommand(), a.planDoneCommand())
}

// onQueue makes a command run on the project's queue, until it is interrupted.
func (a *app) onQueue(run func(ctx context.Context, q *plan.Queue, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		// An unset variable in a script must not turn into no gate, or another plan.
		if err := checkNotBlank(cmd, "gate", "plan", "from"); err != nil {
			return err
		}
		q, err := plan.Open(plan.Options{Dir: a.project})
		if err != nil {
			return err
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		if err = run(ctx, q, args); errors.Is(err, context.Canceled) {
			return cancelled()
		}
		return err
	}
}

func (a *app) printPlan(verb string, p plan.Plan, err error) error {
	if err == nil {
		a.report(p.Warnings)
		emit(a, p, func() { a.stdout.line("%s %s, with %s", verb, short(p.Path), plural(len(p.Tasks), "task")) })
	}
	return err
}

func (a *app) planNewCommand() *cobra.Command {
	var opts plan.NewOptions
	cmd := &cobra.Command{
		Use:     "new SLUG",
		Short:   "Write a plan, from a file or a skeleton",
		Example: "  agentsmode plan new fix-login\n  agentsmode plan new search --stage --from draft.md",
		Args:    cobra.ExactArgs(1),
		RunE: a.onQueue(func(ctx context.Context, q *plan.Queue, args []string) error {
			p, err := q.New(ctx, args[0], opts)
			return a.printPlan("wrote", p, err)
		}),
	}
	cmd.Flags().BoolVar(&opts.Stage, "stage", false, "keep it out of sight until it is activated")
	cmd.Flags().StringVar(&opts.From, "from", "", "copy this `file`")
	return cmd
}

func (a *app) planActivateCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "activate SLUG",
		Short:   "Make a staged plan active",
		Example: "  agentsmode plan activate search",
		Args:    cobra.ExactArgs(1),
		RunE: a.onQueue(func(ctx context.Context, q *plan.Queue, args []string) error {
			p, err := q.Activate(ctx, args[0])
			return a.printPlan("activated", p, err)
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
		RunE: a.onQueue(func(_ context.Context, q *plan.Queue, _ []string) error {
			p, err := q.Load(slug)
			if err != nil {
				return err
			}
			result := struct {
				Plan plan.Plan  `json:"plan"`
				Task *plan.Task `json:"task"`
			}{Plan: p}
			task, open := p.Next()
			if a.report(p.Warnings); open {
				result.Task = &task
			}
			emit(a, result, func() {
				if !open {
					a.stdout.line("no task is open in %s", short(p.Path))
					return
				}
				a.stdout.line("%d. %s  (%s:%d)", task.Number, task.Title, short(p.Path), task.Line)
				a.stdout.wrapped("  ", task.Detail)
			})
			return answer(open)
		}),
	}
	cmd.Flags().StringVar(&slug, "plan", "", planFlagUsage)
	return cmd
}

func (a *app) planDoneCommand() *cobra.Command {
	var (
		slug  string
		flags gateFlags
	)
	cmd := &cobra.Command{
		Use:     "done N",
		Short:   "Tick a task, if its gate passes",
		Long:    "Tick task N of the bound plan, and add a line to its progress file. Exits with 1 if the\ngate does not pass.",
		Example: "  agentsmode plan done 1 --gate 'go test ./...'",
		Args:    cobra.ExactArgs(1),
		RunE: a.onQueue(func(ctx context.Context, q *plan.Queue, args []string) error {
			number, err := strconv.Atoi(args[0])
			if err != nil {
				return usage(fmt.Sprintf("%q is not a task's number", args[0]), "`agentsmode plan next` names the first open one")
			}
			c, err := withGate(a, flags, func(gate plan.Gate) (plan.Completion, error) {
				return q.Done(ctx, number, plan.DoneOptions{Slug: slug, Gate: gate})
			})
			if err != nil {
				return err
			}
			green := c.Gate == nil || c.Gate.Passed
			emit(a, c, func() {
				if a.printRedGate(c.Gate); green {
					a.stdout.line("task %d is done: %s (%d/%d)", number, c.Task.Title, c.Plan.Ticked(), len(c.Plan.Tasks))
				} else {
					a.stdout.line("the gate of task %d did not pass: %s", number, c.Gate.Failure)
				}
			})
			return answer(green)
		}),
	}
	cmd.Flags().StringVar(&slug, "plan", "", planFlagUsage)
	flags.add(cmd, "a shell `command` that must pass first")
	return cmd
}

func (a *app) planStatusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Show each active plan, its progress and its worker",
		Long:    "Show each active plan, its progress and its worker. It writes nothing. Exits with 1 if\nsome file could not be read.",
		Example: "  agentsmode plan status",
		Args:    cobra.NoArgs,
		RunE: a.onQueue(func(ctx context.Context, q *plan.Queue, _ []string) error {
			status, err := q.Status(ctx)
			if err != nil {
				return err
			}
			a.report(status.Diagnostics)
			emit(a, status, func() {
				rows := [][]string{{"PLAN", "STATUS", "TASKS", "WORKTREE", "LAST PROGRESS"}}
				for _, p := range status.Plans {
					rows = append(rows, []string{cmp.Or(p.Slug, "(unnamed)"), cmp.Or(string(p.Phase), "-"), fmt.Sprintf("%d/%d", p.Done, p.Total), cmp.Or(string(p.Run), string(p.Worktree)), cmp.Or(p.LastProgress, "-")})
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
					a.stdout.line("%s staged, in .harness/queued-plans", plural(len(status.Staged), "plan"))
				}
			})
			return answer(status.Diagnostics.Err() == nil)
		}),
	}
}
