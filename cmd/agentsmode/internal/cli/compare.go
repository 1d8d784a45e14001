package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/review"
)

func (a *app) compareCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "compare OLD [NEW]",
		Short: "Say exactly what a change of policy does",
		Long: "Decide every lane and role under two policies, on each host, for each tier and each\n" +
			"outage, and say what differs. A side is a git ref, a file, or preset:NAME. NEW is the\n" +
			"policy in force unless given, and takes the -c values. It never writes.\n\n" +
			"Write ref:NAME or file:PATH for a name that is both a ref and a file.",
		Example: "  agentsmode compare origin/main --check\n  agentsmode compare preset:default preset:max-speed",
		Args:    cobra.RangeArgs(1, 2),
		RunE: handle(a, a.options, func(c call, opts agentsmode.Options) (reply, error) {
			if slices.ContainsFunc(c.args, func(side string) bool { return strings.TrimSpace(side) == "" }) {
				return reply{}, usage("a side is blank", "name a git ref, a file, or preset:NAME")
			}
			result, warnings, err := review.ComparePolicies(c.Context(), c.args[0], strings.Join(c.args[1:], ""), opts)
			a.reportBriefly(warnings)
			return reply{json: result, text: func() { a.printComparison(result) }, no: check && result.Weaker}, err
		}),
	}
	cmd.Flags().BoolVar(&check, "check", false, "exit 1 if anything is weaker")
	return cmd
}

func (a *app) printComparison(c resolve.Comparison) {
	if len(c.Changes) == 0 {
		a.stdout.line("nothing changes")
	}
	c.Changes = slices.Clone(c.Changes)
	for i := range c.Changes {
		c.Changes[i].Origin.Path = short(c.Changes[i].Origin.Path)
	}
	a.stdout.prose(c.Text())
}
