package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/review"
)

func (a *app) briefCommand() *cobra.Command {
	var req resolve.Request
	cmd := &cobra.Command{
		Use:     "brief",
		Short:   "Print the policy as Markdown instructions for the host",
		Example: "  agentsmode brief --host codex",
		Args:    cobra.NoArgs,
		RunE: handle(a, a.load, func(c call, cfg *agentsmode.Config) (reply, error) {
			brief, warnings, err := review.Brief(c.Context(), cfg, req)
			return reply{warnings: warnings, json: map[string]string{"brief": brief}, text: func() { a.stdout.prose(brief) }}, err
		}),
	}
	cmd.Flags().BoolVar(&req.Standalone, "standalone", false, standaloneUsage)
	return cmd
}
