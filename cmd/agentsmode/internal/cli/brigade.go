package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

func (a *app) brigadeCommand() *cobra.Command {
	var (
		flags  requestFlags
		shared dispatchFlags
	)
	cmd := &cobra.Command{
		Use:   "brigade FILE",
		Short: "Run a list of items, by their dependencies and scopes",
		Long: "Run the items of a YAML or JSON file. Exit codes are those of run. For example:\n\n" +
			"  items:\n" +
			"    - {id: api, role: backend-engineer, prompt: Add the endpoint., scope: [api]}\n" +
			"    - {id: check, lane: review.pre-pr, base: main, dependsOn: [api]}",
		Example: "  agentsmode brigade audit.yaml --dry-run\n" +
			"  agentsmode brigade audit.yaml --work-item work/audit --resume",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := shared.check(a, cmd); err != nil {
				return err
			}
			if cmd.Flags().Changed("concurrency") && shared.opts.Concurrency < 1 {
				return usage("--concurrency is below 1", "ask for 1 or more")
			}
			if shared.opts.Resume && shared.opts.WorkItem == "" {
				return usage("--resume needs --work-item", "name the folder of the earlier run")
			}
			items, err := dispatch.ReadBrigade(args[0])
			if err != nil {
				return err
			}
			requests := make([]resolve.Request, len(items))
			for i := range items {
				items[i].Standalone = items[i].Standalone || flags.req.Standalone
				requests[i] = items[i].Request
			}
			cfg, err := a.load(cmd.Context())
			if err != nil {
				return err
			}
			flags.probe = !shared.dryRun
			facts, err := a.facts(cfg, flags, requests...)
			if err != nil {
				return err
			}
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			schedule, err := dispatch.PlanBrigade(ctx, cfg, items, facts, shared.opts)
			if ctx.Err() != nil {
				return cancelled()
			}
			if err != nil {
				return err
			}
			decisions := make([]resolve.Decision, len(items))
			for i, item := range items {
				decisions[i] = schedule.Decisions[item.ID]
			}
			a.reportOnce(decisions)
			if shared.dryRun {
				return a.printSchedule(schedule)
			}
			stopWatching := shared.watch(a)
			result, err := dispatch.Brigade(ctx, cfg, items, facts, shared.opts)
			stopWatching()
			for _, item := range result.Items {
				a.report(item.Warnings)
			}
			err = a.conclude(result.Gate, result.Outage, err, func() {
				emit(a, result, func() { a.stdout.prose(result.Markdown()) })
			})
			return a.excuse(err, result.OutageAllowed)
		},
	}
	shared.add(cmd)
	flags.addStandalone(cmd)
	flags.addUnavailable(cmd)
	cmd.Flags().IntVar(&shared.opts.Concurrency, "concurrency", 0, "run up to `n` items at once (default: 4, or 1 if parallelMode is manual)")
	cmd.Flags().BoolVar(&shared.opts.Resume, "resume", false,
		"skip the items that passed in the work item, and are unchanged")
	return cmd
}

func (a *app) printSchedule(s dispatch.Schedule) error {
	rows, runnable := [][]string{{"WAVE", "ITEM", "DECISION"}}, true
	for i, wave := range s.Waves {
		for _, id := range wave {
			rows = append(rows, []string{strconv.Itoa(i + 1), id, s.Decisions[id].Summary()})
			runnable = runnable && s.Decisions[id].Status == resolve.StatusExternal
		}
	}
	emit(a, s, func() { a.stdout.table(rows) })
	return answer(runnable)
}
