package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/loop"
	"github.com/agentsmode/agents-mode/resolve/plan"
	"github.com/agentsmode/agents-mode/resolve/review"
)

func (a *app) workerRunCommand() *cobra.Command {
	var (
		opts   plan.RunOptions
		rounds loopFlags
		limits dispatch.Options
	)
	cmd := &cobra.Command{
		Use:   "run SLUG",
		Short: "Work through a plan's open tasks, one commit each",
		Long: "Have an agent do each open task in the worker's worktree, until it passes the check\n" +
			"and, under --review, its review. Then tick it and commit it. After a stop or a\n" +
			"kill, run it again.\n\n" +
			"Exit codes: 0 no task is open, 1 a task needs a person, 2 refused, 3 an outage.",
		Example: "  agentsmode worker run fix-login --review\n  agentsmode worker run fix-login --task 'Keep the old column.'",
		Args:    cobra.ExactArgs(1),
		PreRunE: func(cmd *cobra.Command, _ []string) error { return rounds.check(cmd, true, "worker run") },
		RunE: a.onQueue(func(c call, q *plan.Queue) (reply, error) {
			cfg, err := a.loadUntidied() // tidying could leave uncommitted work in the worker
			if err != nil {
				return reply{}, err
			}
			opts.Loop = rounds.options(a, limits)
			opts.Notify = func(t plan.Task) { a.stderr.line("task %d: %s", t.Number, t.Title) }
			result, err := q.Run(c.Context(), cfg, c.args[0], opts)
			r := reply{json: result, warnings: result.Warnings, text: func() { a.printPlanRun(result) }, outage: result.Outage}
			for _, t := range result.Tasks {
				r.warnings = append(r.warnings, t.Warnings...)
			}
			return r.judgedBy(result.Gate), err
		}),
	}
	flags := a.flags(cmd)
	rounds.add(flags, "the shell `command` that each task must pass (default: scripts/check-all.sh)")
	rounds.addReview(flags)
	addLimits(flags, &limits)
	flags.BoolVar(&opts.NoGate, "no-gate", false, "tick and commit each task unchecked")
	flags.StringVar(&opts.Answer, "task", "", "give the agent this `answer` with the first open task")
	flags.StringVar(&opts.Request.Role, "role", "", "the agent's `role` (default worker)")
	flags.StringVar((*string)(&opts.Request.Provider), "provider", "", "the agent's `provider`, and not the profile's order")
	flags.BoolVar(&opts.Request.Standalone, "standalone", false, standaloneUsage)
	cmd.MarkFlagsMutuallyExclusive("gate", "no-gate")
	flags.complete("provider", a.completeProviders)
	flags.complete("role", a.completeRoles)
	return cmd
}

func (a *app) printPlanRun(r plan.RunResult) {
	for _, t := range r.Tasks {
		if t.Commit != "" {
			a.stdout.headed("", fmt.Sprintf("task %d is done:", t.Task.Number), green, fmt.Sprintf("%s (%.7s)", t.Task.Title, t.Commit))
			isOwnPlan := func(u dispatch.Unseen) bool {
				return strings.HasPrefix(u.Path, ".harness/") && strings.HasSuffix(u.Path, "-"+r.Slug+".md")
			}
			a.printFiles(review.Result{Unseen: slices.DeleteFunc(lastUnseen(t.Result), isOwnPlan)})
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
		if t.Reason == loop.ReasonNoChange && len(t.Rounds) == 1 { // so no check has failed
			a.stdout.wrapped("", fmt.Sprintf("If it was done already, run `agentsmode plan done %d` in the worker.", t.Task.Number))
		}
	}
	state := "No task is open."
	if r.Open > 0 {
		state = fmt.Sprintf("No task for an agent is open, and %d for a person.", r.Open)
	}
	if r.Gate == resolve.VerdictPass {
		a.stdout.wrapped("", state+" Merge it with `agentsmode worker integrate "+r.Slug+"`.")
	}
}

func (a *app) workerAbandonCommand() *cobra.Command {
	var opts plan.AbandonOptions
	cmd := &cobra.Command{
		Use:     "abandon SLUG",
		Short:   "Remove a worker's worktree, and keep its branch",
		Example: "  agentsmode worker abandon fix-login",
		Args:    cobra.ExactArgs(1),
		RunE: a.onQueue(func(c call, q *plan.Queue) (reply, error) {
			left, err := q.Abandon(c.Context(), c.args[0], opts)
			return reply{json: left, text: func() {
				a.stdout.line("removed %s, and kept the branch %s", left.Path, left.Branch)
				for _, path := range left.Saved {
					a.stdout.line("saved %s", short(path))
				}
			}}, err
		}),
	}
	cmd.Flags().BoolVar(&opts.Prune, "prune", false, "delete the worker's ignored files too")
	return cmd
}
