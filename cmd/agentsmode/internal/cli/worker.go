package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/resolve/plan"
)

func (a *app) workerCommand() *cobra.Command {
	return parent("worker", "Give a plan a worktree, work through it there, and merge it",
		a.workerSpawnCommand(), a.workerRunCommand(), a.workerIntegrateCommand(), a.workerAbandonCommand())
}

func (a *app) workerSpawnCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "spawn SLUG",
		Short:   "Make a branch and a worktree for an active plan",
		Example: "  agentsmode worker spawn fix-login",
		Args:    cobra.ExactArgs(1),
		RunE: a.onQueue(func(c call, q *plan.Queue) (reply, error) {
			w, err := q.Spawn(c.Context(), c.args[0])
			return reply{json: w, text: func() { a.stdout.line("spawned %s at %s", w.Branch, w.Path) }}, err
		}),
	}
}

func (a *app) workerIntegrateCommand() *cobra.Command {
	var (
		opts  plan.IntegrateOptions
		flags gateFlags
	)
	cmd := &cobra.Command{
		Use:   "integrate SLUG",
		Short: "Merge a worker, if the merge passes the check command",
		Long: "Run the check command on the merge in the worker's worktree. If it passes, move the main\n" +
			"checkout to the merge and remove the worker. It never pushes.\n\n" +
			"Exit codes: 0 merged; 1 a conflict, a failed check, or something in the way; 2 refused.",
		Example: "  agentsmode worker integrate fix-login\n  agentsmode worker integrate fix-login --gate 'go test ./...' --prune",
		Args:    cobra.ExactArgs(1),
		RunE: a.onQueue(func(c call, q *plan.Queue) (reply, error) {
			opts.Gate = flags.gate(a)
			var errPolicy error
			opts.Config, errPolicy = a.peek()
			result, err := q.Integrate(c.Context(), c.args[0], opts)
			result.Warnings = append(result.Warnings, fault.AsWarnings(errPolicy)...)
			text := func() { a.printIntegration(result, !opts.NoGate) }
			return reply{warnings: result.Warnings, json: result, text: text, no: result.Outcome != plan.OutcomeMerged}, err
		}),
	}
	flags.add(a.flags(cmd), "the shell `command` that the merge must pass (default: scripts/check-all.sh)")
	cmd.Flags().BoolVar(&opts.NoGate, "no-gate", false, "merge unchecked")
	cmd.Flags().BoolVar(&opts.Prune, "prune", false, "delete the worker's ignored files too")
	cmd.MarkFlagsMutuallyExclusive("gate", "no-gate")
	return cmd
}

func (a *app) printIntegration(r plan.Integration, gated bool) {
	merged := fmt.Sprintf("merged %s as %.12s", r.Slug, r.Commit)
	if gated && r.Gate == nil {
		merged = "found " + r.Slug + " merged already (no check ran this time)"
	}
	if r.Gate != nil && !r.Gate.Passed {
		a.stderr.wrapped("  ", r.Gate.Output)
	}
	switch {
	case r.Removed:
		a.stdout.line("%s, and removed its worker", merged)
		return
	case r.Outcome == plan.OutcomeMerged:
		a.stdout.line("%s", merged)
		a.stdout.line("the worker stays at %s: %s", r.Path, r.Detail)
	default:
		a.stdout.line("%s is not merged: %s", r.Slug, r.Detail)
	}
	for _, name := range r.Kept {
		a.stdout.line("  %s", name)
	}
	a.stdout.line("  remedy: %s", r.Remedy)
}
