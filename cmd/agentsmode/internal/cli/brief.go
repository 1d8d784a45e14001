package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/resolve"
)

func (a *app) briefCommand() *cobra.Command {
	var flags requestFlags
	cmd := &cobra.Command{
		Use:     "brief",
		Short:   "Print the policy as Markdown instructions for the host",
		Example: "  agentsmode brief --host codex",
		Args:    cobra.NoArgs,
		RunE: func(_ *cobra.Command, _ []string) error {
			cfg, err := a.load()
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
			}{brief}, func() { a.stdout.prose(brief) })
			return nil
		},
	}
	cmd.Flags().BoolVar(&flags.req.Standalone, "standalone", false, standaloneUsage)
	return cmd
}
