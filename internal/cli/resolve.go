package cli

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
)

// requestFlags are the flags that describe a request and its facts.
type requestFlags struct {
	req                resolve.Request
	external, internal bool
	unavailable        []string
	probe              bool // really check what is installed and what is cooling down
}

func (f *requestFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.req.Role, "role", "", "the `role` that would do the work")
	flags.StringVar((*string)(&f.req.Provider), "provider", "", "use this one `provider`, and not the profile's order")
	flags.BoolVar(&f.external, "external", false, "ask for external work, whatever the config prefers")
	flags.BoolVar(&f.internal, "internal", false, "ask that the host do it, whatever the config prefers")
	flags.BoolVar(&f.req.SlotsFull, "slots-full", false, "the host can start no more helpers of its own")
	flags.IntVar(&f.req.Opinions, "opinions", 0, "want `n` opinions, and not the lane's count")
	flags.StringSliceVar(&f.unavailable, "unavailable", nil, "take these `providers` to be unavailable")
	flags.StringVar(&f.req.Task, "task", "", "the task's `text`, for routing by its tier")
	flags.StringVar((*string)(&f.req.Tier), "tier", "", "the task's `tier`, instead of classifying it: COMPLEX, MID or ROUTINE")
	flags.StringVar(&f.req.Agent, "agent", "", "the `name` of the agent whose effort applies (default: the role)")
	flags.StringVar((*string)(&f.req.Effort), "effort", "", "the reasoning `effort` asked for at spawn time")
	f.addStandalone(cmd)
	cmd.MarkFlagsMutuallyExclusive("external", "internal")
	completeFlagWith(cmd, "provider", completeProviders)
	completeFlagWith(cmd, "unavailable", completeProviders)
	completeFlagWith(cmd, "role", completeRoles)
}

func (f *requestFlags) addStandalone(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.req.Standalone, "standalone", false, "the caller is no agent, so the host's own provider may serve")
}

// request returns the request that the flags and a lane argument describe.
func (f *requestFlags) request(cmd *cobra.Command, args []string) (resolve.Request, error) {
	req := f.req
	if len(args) > 0 {
		req.Lane = agentsmode.Lane(args[0])
	}
	switch {
	case f.external:
		req.Placement = resolve.PlacementExternal
	case f.internal:
		req.Placement = resolve.PlacementInternal
	}
	if cmd.Flags().Changed("opinions") && req.Opinions < 1 {
		return req, usage("--opinions is below 1", "ask for 1 or more")
	}
	return req, nil
}

func (a *app) resolveCommand() *cobra.Command {
	var (
		flags   requestFlags
		explain bool
	)
	cmd := &cobra.Command{
		Use:   "resolve [LANE]",
		Short: "Say who serves a lane or a role, or list every lane",
		Long: "Say who serves a lane or a role, and on which model. With neither, list every lane.\n" +
			"A blocked or unsupported decision exits 1.",
		Example: "  agentsmode resolve\n  agentsmode resolve review.security --explain\n" +
			"  agentsmode resolve --role qa-engineer --external --unavailable codex",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeLanes,
		RunE: func(cmd *cobra.Command, args []string) error {
			req, err := flags.request(cmd, args)
			if err != nil {
				return err
			}
			cfg, err := a.load(cmd.Context())
			if err != nil {
				return err
			}
			facts, err := a.facts(cfg, flags, req)
			if err != nil {
				return err
			}
			if len(args) == 0 && req.Role == "" {
				return a.printLanes(cfg, req, facts, explain)
			}
			d, err := resolve.Decide(cfg, req, facts)
			if err != nil {
				return err
			}
			emit(a, d, func() { a.printDecision(d, explain) })
			return answer(d.Status != resolve.StatusBlocked && d.Status != resolve.StatusUnsupported)
		},
	}
	flags.add(cmd)
	cmd.Flags().BoolVar(&flags.probe, "probe", false, "really check which providers are installed, and which are cooling down")
	cmd.Flags().BoolVar(&explain, "explain", false, "give the reasons, with the file and line of each")
	return cmd
}

func (a *app) printDecision(d resolve.Decision, explain bool) {
	a.report(d.Warnings)
	if explain {
		d.Steps = slices.Clone(d.Steps)
		for i := range d.Steps {
			d.Steps[i].Origin.Path = short(d.Steps[i].Origin.Path)
		}
		fmt.Fprint(a.stdout, d.Explain())
		return
	}
	a.stdout.line("%s", d.Summary())
	a.stdout.line("  %s", hostLine(agentsmode.Location{Host: d.Host, HostChoice: d.HostChoice}, d.Standalone))
	for _, skip := range d.Skipped {
		if d.Status == resolve.StatusBlocked && skip.Detail != "" {
			a.stdout.line("  %s is %s: %s", skip.Candidate, skip.Reason, skip.Detail)
		}
	}
	if d.Remedy != "" {
		a.stdout.line("  remedy: %s", d.Remedy)
	}
}

func (a *app) printLanes(cfg *agentsmode.Config, req resolve.Request, facts resolve.Facts, explain bool) error {
	decisions, err := resolve.Table(cfg, req, facts)
	if err != nil {
		return err
	}
	emit(a, struct {
		Lanes []resolve.Decision `json:"lanes"`
	}{decisions}, func() {
		if explain {
			for _, d := range decisions {
				a.printDecision(d, true)
			}
			return
		}
		a.printLaneTable(cfg, decisions)
	})
	return nil
}

func (a *app) printLaneTable(cfg *agentsmode.Config, decisions []resolve.Decision) {
	heading := hostLine(cfg.Location(), decisions[0].Standalone)
	if profile := decisions[0].Profile; profile != "" {
		heading += ", profile " + string(profile)
	}
	if cfg.NoFile() {
		heading += "; no file, so the defaults apply"
	}
	var warnings diag.List
	rows := [][]string{{"LANE", "OPINIONS", "SERVED BY", "STANDBY"}}
	for _, d := range decisions {
		served := routeList(d.Routes)
		if d.Status != resolve.StatusExternal {
			served = fmt.Sprintf("%s (%s)", d.Status, d.Reason)
		}
		rows = append(rows, []string{string(d.Lane), strconv.Itoa(d.Opinions), served, routeList(d.Standby)})
		for _, w := range d.Warnings {
			if !slices.Contains(warnings, w) {
				warnings = append(warnings, w)
			}
		}
	}
	a.report(warnings)
	a.stdout.line("%s", heading)
	a.stdout.line("")
	a.stdout.table(rows)
}

func routeList(routes []resolve.Route) string {
	list := make([]string, len(routes))
	for i, r := range routes {
		list[i] = r.String()
	}
	return join(list)
}

func (a *app) briefCommand() *cobra.Command {
	var flags requestFlags
	cmd := &cobra.Command{
		Use:     "brief",
		Short:   "Print the policy as Markdown instructions for the host",
		Example: "  agentsmode brief --host codex",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.load(cmd.Context())
			if err != nil {
				return err
			}
			facts, err := a.facts(cfg, flags)
			if err != nil {
				return err
			}
			brief, err := resolve.Brief(cfg, flags.req, facts)
			if err != nil {
				return err
			}
			emit(a, struct {
				Brief string `json:"brief"`
			}{brief}, func() { fmt.Fprint(a.stdout, brief) })
			return nil
		},
	}
	flags.addStandalone(cmd)
	return cmd
}
