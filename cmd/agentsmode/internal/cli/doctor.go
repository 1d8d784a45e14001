package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	var models bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check your policy files and agent CLIs, and say what to mend",
		Long: "Check the files, the values that they hide, hosts that disagree, the providers, trust and cooldowns.\n" +
			"It writes nothing, and starts no provider without --models. An error or a warning exits 1.",
		Example: "  agentsmode doctor\n  agentsmode doctor --models",
		Args:    cobra.NoArgs,
		RunE: handle(a, a.options, func(c call, opts agentsmode.Options) (reply, error) {
			report, err := doctor.Check(c.Context(), doctor.Options{Options: opts, Models: models})
			return reply{json: report, text: func() { a.printCheckup(report) }, no: !report.OK}, err
		}),
	}
	cmd.Flags().BoolVar(&models, "models", false,
		"also ask the installed CLIs whether a pinned model is gone or superseded; this spends no tokens")
	return cmd
}

func (a *app) printCheckup(report doctor.Report) {
	a.stdout.line("%s", hostLine(report.Location, false))
	var rows [][]string
	for _, f := range report.Files {
		if f.Found {
			rows = append(rows, []string{"file", string(f.Rank), short(f.Path)})
		}
	}
	for _, s := range report.Providers {
		state := short(s.Executable)
		switch {
		case s.Executable == "":
			state = "not installed"
		case s.FromProject && s.Trusted:
			state = strings.Join(s.Command, " ") + " (from the project, trusted)"
		case s.FromProject:
			state = strings.Join(s.Command, " ") + " (from the project, not trusted)"
		}
		if !s.CooldownUntil.IsZero() {
			state += ", cooling down"
		}
		rows = append(rows, []string{"provider", string(s.Provider), state})
	}
	a.stdout.table(rows)
	a.report(report.Diagnostics)
	a.stdout.line("%s", tally(report.Diagnostics))
}
