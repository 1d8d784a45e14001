package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/cmd/agentsmode/internal/mcpserver"
)

func (a *app) mcpCommand() *cobra.Command {
	var server mcpserver.Server
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the policy to a host, as an MCP server",
		Long: "Serve the read-only tools show, resolve, brief and review_check on standard\n" +
			"input and output. Each call reads the files afresh, and none is tidied.",
		Example: "  claude mcp add agentsmode -- agentsmode mcp --host claude\n" +
			"  codex mcp add agentsmode -- agentsmode mcp --host codex --allow-run",
		Args: cobra.NoArgs,
		RunE: interruptible(func(cmd *cobra.Command, _ []string) error {
			opts, err := a.options()
			if err != nil {
				return err
			}
			_, err = agentsmode.Locate(opts)
			if err != nil {
				return err
			}
			server.Options, server.Version = opts, cmd.Root().Version
			server.Adapter = agentsmode.Provider(os.Getenv(adapterVariable))
			return server.Serve(cmd.Context(), a.stdin, a.stdout)
		}),
	}
	cmd.Flags().BoolVar(&server.AllowRun, "allow-run", false, "add the tools review and coding_agent_run, which start providers")
	callsProviders(a.flags(cmd), &server.Provider, timeoutUsage)
	return cmd
}
