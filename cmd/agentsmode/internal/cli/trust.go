package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/resolve/provider"
)

type trustResult struct {
	Project string            `json:"project"`
	Trusted []provider.Status `json:"trusted"`
}

func (a *app) trustCommand() *cobra.Command {
	var revoke bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Let this project's own wrapper and adapters run",
		Long: "Let the wrapper and the adapters that come from this project run, until they or their scripts change.\n" +
			"Read them first: `agentsmode doctor` lists them.",
		Example: "  agentsmode trust\n  agentsmode trust --revoke",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if revoke {
				return a.revoke(cmd)
			}
			cfg, err := a.peek()
			if err != nil {
				return err
			}
			trusted, err := provider.Trust(cmd.Context(), cfg, provider.Options{})
			if err != nil {
				return err
			}
			emit(a, trustResult{cfg.Location().Project, trusted}, func() {
				for _, s := range trusted {
					a.stdout.line("trusted %s: %s", s.Provider, strings.Join(s.Command, " "))
				}
				if len(trusted) == 0 {
					a.stdout.line("there is nothing to trust: this project brings no command for %s", hostLine(cfg.Location(), false))
				}
			})
			return nil
		},
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "withdraw all trust in this project")
	return cmd
}

func (a *app) revoke(cmd *cobra.Command) error {
	at, err := a.locate()
	if err == nil {
		err = provider.Revoke(cmd.Context(), at)
	}
	if err == nil {
		emit(a, trustResult{at.Project, []provider.Status{}}, func() { a.stdout.line("nothing from %s is trusted now", at.Project) })
	}
	return err
}
