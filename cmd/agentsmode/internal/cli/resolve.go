package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve"
)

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
		RunE: handle(a, a.load, func(c call, cfg *agentsmode.Config) (reply, error) {
			req := flags.request(c.args)
			facts, err := a.facts(cfg, flags, req)
			if err != nil {
				return reply{}, err
			}
			if len(c.args) == 0 && req.Role == "" {
				lanes, err := resolve.Table(cfg, req, facts)
				return reply{json: map[string][]resolve.Decision{"lanes": lanes}, text: func() { a.printLanes(cfg, lanes, explain) }}, err
			}
			d, err := resolve.Decide(cfg, req, facts)
			isRefused := d.Status == resolve.StatusBlocked || d.Status == resolve.StatusUnsupported
			return reply{json: d, text: func() { a.printDecision(d, explain) }, no: isRefused}, err
		}),
	}
	flags.add(a.flags(cmd))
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
		a.stdout.prose(d.Explain())
		return
	}
	a.stdout.prose(diag.Printable(d.Summary()) + "\n")
	at := agentsmode.Location{Host: d.Host, HostChoice: d.HostChoice, Inside: d.Inside}
	a.stdout.line("  %s", hostLine(at, d.Standalone))
	for _, skip := range d.Skipped {
		if d.Status == resolve.StatusBlocked && skip.Detail != "" && d.Reason != resolve.ReasonDenied {
			a.stdout.line("  %s is %s: %s", skip.Candidate, skip.Reason, skip.Detail)
		}
	}
	a.stdout.field("remedy", d.Remedy)
}

func (a *app) printLanes(cfg *agentsmode.Config, decisions []resolve.Decision, explain bool) {
	if explain {
		for _, d := range decisions {
			a.printDecision(d, explain)
		}
		return
	}
	heading := hostLine(cfg.Location(), decisions[0].Standalone)
	if profile := decisions[0].Profile; profile != "" {
		heading += ", profile " + string(profile)
	}
	if cfg.NoFile() {
		heading += "; no file, so the defaults apply"
	}
	rows := [][]string{{"LANE", "OPINIONS", "SERVED BY", "STANDBY"}}
	var warnings diag.List
	for _, d := range decisions {
		warnings = addNew(warnings, d.Warnings)
		served := routeList(d.Routes)
		if d.Status != resolve.StatusExternal {
			served = fmt.Sprintf("%s (%s)", d.Status, d.Reason)
		}
		rows = append(rows, []string{string(d.Lane), strconv.Itoa(d.Opinions), served, routeList(d.Standby)})
	}
	a.report(warnings)
	a.stdout.line("%s", heading)
	a.stdout.line("")
	if _, fits := a.stdout.columns(rows, text.StringWidth); fits {
		a.stdout.table(rows)
	} else {
		a.printLaneGroups(rows[1:])
	}
}

// printLaneGroups says each answer once, above the lanes that share it. A narrow terminal has no room for more.
func (a *app) printLaneGroups(rows [][]string) {
	var answers []string
	lanes := map[string][]string{}
	for _, row := range rows {
		lane, opinions, answer, standby := row[0], row[1], row[2], row[3]
		if opinions != "1" {
			answer += "; " + opinions + " opinions"
		}
		if standby != "" {
			answer += "; standby " + standby
		}
		if lanes[answer] == nil {
			answers = append(answers, answer)
		}
		lanes[answer] = append(lanes[answer], lane)
	}
	for _, answer := range answers {
		a.stdout.headed("", answer, bold, "")
		a.stdout.wrapped("  ", strings.Join(lanes[answer], "\n"))
	}
}

func routeList(routes []resolve.Route) string {
	list := make([]string, len(routes))
	for i, r := range routes {
		list[i] = r.String()
	}
	return phrase.List(list)
}
