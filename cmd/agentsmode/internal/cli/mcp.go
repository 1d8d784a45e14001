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
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := checkTimeout(server.Provider.Timeout); err != nil {
				return err
			}
			if server.Options, err = a.options(); err != nil {
				return err
			}
			if _, err := agentsmode.Locate(server.Options); err != nil {
				return err
			}
			server.Version, server.Adapter = cmd.Root().Version, agentsmode.Provider(os.Getenv(adapterVariable))
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return server.Serve(ctx, a.stdin, a.stdout)
		},
	}
	cmd.Flags().BoolVar(&server.AllowRun, "allow-run", false, "add the tools review and coding_agent_run, which start providers")
	callsProviders(cmd, &server.Provider, timeoutUsage)
	return cmd
}
