package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

// brigadeFlags are the flags of brigade, and the items of its file.
type brigadeFlags struct {
	dispatchFlags
	request requestFlags
	items   []dispatch.Item
}

func (a *app) brigadeCommand() *cobra.Command {
	var f brigadeFlags
	cmd := &cobra.Command{
		Use:   "brigade FILE",
		Short: "Run a list of items, by their dependencies and paths",
		Long: "Run the items of a YAML or JSON file. Exit codes are those of run. For example:\n\n" +
			"  items:\n" +
			"    - {id: api, role: backend-engineer, prompt: Add the endpoint., scope: [api]}\n" +
			"    - {id: check, lane: review.pre-pr, base: main, dependsOn: [api]}",
		Example: "  agentsmode brigade audit.yaml --dry-run\n" +
			"  agentsmode brigade audit.yaml --work-item work/audit --resume",
		Args: cobra.ExactArgs(1),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			f.items, err = dispatch.ReadBrigade(args[0])
			return err
		},
		RunE: interruptible(handle(a, a.load, func(c call, cfg *agentsmode.Config) (reply, error) {
			return a.brigade(c.Context(), cfg, f)
		})),
	}
	flags := a.flags(cmd)
	f.add(flags)
	f.request.addUnavailable(flags)
	flags.BoolVar(&f.request.req.Standalone, "standalone", false, standaloneUsage)
	flags.count(&f.opts.Concurrency, "concurrency", "run up to `n` items at once (default: 4, or 1 if parallelMode is manual)")
	flags.BoolVar(&f.opts.Resume, "resume", false, "skip the items that passed in the work item, and are unchanged")
	flags.refuse("resume", func() bool { return f.opts.Resume && f.opts.WorkItem == "" }, "needs --work-item", "name the folder of the earlier run")
	return cmd
}

func (a *app) brigade(ctx context.Context, cfg *agentsmode.Config, f brigadeFlags) (reply, error) {
	var requests []resolve.Request
	for i, item := range f.items {
		f.items[i].Standalone = item.Standalone || f.request.req.Standalone
		requests = append(requests, f.items[i].Request)
	}
	f.request.probe = !f.dryRun
	facts, err := a.facts(cfg, f.request, requests...)
	if err != nil {
		return reply{}, err
	}
	schedule, err := dispatch.PlanBrigade(ctx, cfg, f.items, facts, f.opts)
	if ctx.Err() != nil {
		return reply{}, ctx.Err()
	}
	if err != nil {
		return reply{}, err
	}
	var warnings diag.List
	for _, item := range f.items {
		warnings = addNew(warnings, schedule.Decisions[item.ID].Warnings)
	}
	a.report(warnings)
	if f.dryRun {
		return a.scheduleReply(schedule), nil
	}
	f.opts.Events = a.watch(oneLane)
	result, err := dispatch.Brigade(ctx, cfg, f.items, facts, f.opts)
	r := reply{json: result, text: func() { a.stdout.prose(result.Markdown()) }, outage: result.Outage, outageAllowed: result.OutageAllowed}
	for _, item := range result.Items {
		r.warnings = append(r.warnings, item.Warnings...)
	}
	return r.judgedBy(result.Gate), err
}

func (a *app) scheduleReply(s dispatch.Schedule) reply {
	rows := [][]string{{"WAVE", "ITEM", "DECISION"}}
	cannotRun := false
	for i, wave := range s.Waves {
		for _, id := range wave {
			rows = append(rows, []string{strconv.Itoa(i + 1), id, s.Decisions[id].Summary()})
			cannotRun = cannotRun || s.Decisions[id].Status != resolve.StatusExternal
		}
	}
	return reply{json: s, text: func() { a.stdout.table(rows) }, no: cannotRun}
}
