package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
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
		RunE: func(cmd *cobra.Command, args []string) error {
			if revoke {
				return handle(a, a.locate, a.revoke)(cmd, args)
			}
			return handle(a, a.peek, a.trust)(cmd, args)
		},
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "withdraw all trust in this project")
	return cmd
}

func (a *app) trust(c call, cfg *agentsmode.Config) (reply, error) {
	trusted, err := provider.Trust(c.Context(), cfg, provider.Options{})
	return reply{json: trustResult{cfg.Location().Project, trusted}, text: func() {
		for _, s := range trusted {
			a.stdout.line("trusted %s: %s", s.Provider, strings.Join(s.Command, " "))
		}
		if len(trusted) == 0 {
			a.stdout.line("there is nothing to trust: this project brings no command for %s", hostLine(cfg.Location(), false))
		}
	}}, err
}

func (a *app) revoke(c call, at agentsmode.Location) (reply, error) {
	err := provider.Revoke(c.Context(), at)
	text := func() { a.stdout.line("nothing from %s is trusted now", at.Project) }
	return reply{json: trustResult{at.Project, []provider.Status{}}, text: text}, err
}
