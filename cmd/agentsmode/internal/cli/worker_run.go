package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/loop"
	"github.com/agentsmode/agents-mode/resolve/plan"
)

func (a *app) workerRunCommand() *cobra.Command {
	var (
		opts   plan.RunOptions
		rounds loopFlags
		shared dispatchFlags
	)
	cmd := &cobra.Command{
		Use:   "run SLUG",
		Short: "Work through a plan's open tasks, one commit each",
		Long: "Have an agent do each open task in the worker's worktree, until it passes the gate\n" +
			"and, under --review, its review. Then tick it and commit it. After a stop or a\n" +
			"kill, run it again.\n\n" +
			"Exit codes: 0 no task is open, 1 a task needs a person, 2 refused, 3 an outage.",
		Example: "  agentsmode worker run fix-login --review\n  agentsmode worker run fix-login --task 'Keep the old column.'",
		Args:    cobra.ExactArgs(1),
	}
	cmd.RunE = a.onQueue(func(ctx context.Context, q *plan.Queue, args []string) error {
		if err := cmp.Or(rounds.check(cmd, true, "worker run"), shared.check(a, cmd)); err != nil {
			return err
		}
		a.noWrite = true // tidying could leave uncommitted work in the worker
		cfg, err := a.load(ctx)
		if err != nil {
			return err
		}
		var stopWatching func()
		opts.Loop, stopWatching = rounds.options(a, &shared)
		opts.Notify = func(t plan.Task) { a.stderr.line("task %d: %s", t.Number, t.Title) }
		result, err := q.Run(ctx, cfg, args[0], opts)
		stopWatching()
		for _, t := range result.Tasks {
			a.report(t.Warnings)
		}
		return a.conclude(result.Gate, result.Outage, err, func() { emit(a, result, func() { a.printPlanRun(result) }) })
	})
	flags := cmd.Flags()
	rounds.add(cmd, "the shell `command` that each task must pass (default: scripts/check-all.sh)")
	rounds.addReview(cmd)
	shared.addLimits(cmd)
	flags.BoolVar(&opts.NoGate, "no-gate", false, "tick and commit each task unchecked")
	flags.StringVar(&opts.Answer, "task", "", "give the worker this `answer` with the first open task")
	flags.StringVar(&opts.Request.Role, "role", "", "the worker's `role` (default worker)")
	flags.StringVar((*string)(&opts.Request.Provider), "provider", "", "the worker's `provider`, and not the profile's order")
	flags.BoolVar(&opts.Request.Standalone, "standalone", false, standaloneUsage)
	cmd.MarkFlagsMutuallyExclusive("gate", "no-gate")
	completeFlagWith(cmd, "provider", completeProviders)
	completeFlagWith(cmd, "role", completeRoles)
	return cmd
}

func (a *app) printPlanRun(r plan.RunResult) {
	for _, t := range r.Tasks {
		if t.Commit != "" {
			a.stdout.headed("", fmt.Sprintf("task %d is done:", t.Task.Number), green, fmt.Sprintf("%s (%.7s)", t.Task.Title, t.Commit))
			continue
		}
		a.stdout.headed("", fmt.Sprintf("task %d is not done:", t.Task.Number), red, t.Task.Title)
		a.printRounds(t.Result, "  ")
		a.printWhatIsOpen(t.Result)
		a.stdout.line("")
		if t.Gate != resolve.VerdictPass {
			a.stdout.headed("", string(t.Gate)+":", red, t.Detail)
		}
		if t.Reason == loop.ReasonQuestion {
			a.stdout.wrapped("", "Answer with `agentsmode worker run "+r.Slug+" --task ANSWER`.")
		}
	}
	if r.Gate == resolve.VerdictPass {
		a.stdout.wrapped("", "No task is open. Merge it with `agentsmode worker integrate "+r.Slug+"`.")
	}
}

func (a *app) workerAbandonCommand() *cobra.Command {
	var opts plan.AbandonOptions
	cmd := &cobra.Command{
		Use:     "abandon SLUG",
		Short:   "Remove a worker's worktree, and keep its branch",
		Example: "  agentsmode worker abandon fix-login",
		Args:    cobra.ExactArgs(1),
		RunE: a.onQueue(func(ctx context.Context, q *plan.Queue, args []string) error {
			left, err := q.Abandon(ctx, args[0], opts)
			if err != nil {
				return err
			}
			emit(a, left, func() {
				a.stdout.line("removed %s, and kept the branch %s", left.Path, left.Branch)
				for _, path := range left.Saved {
					a.stdout.line("saved %s", short(path))
				}
			})
			return nil
		}),
	}
	cmd.Flags().BoolVar(&opts.Prune, "prune", false, "delete the worker's ignored files too")
	return cmd
}
