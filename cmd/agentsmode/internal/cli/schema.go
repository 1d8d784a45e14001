package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode/schema"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema [config|declaration|packet|result]",
		Short: "Print the JSON Schema of the file, for editors",
		Long: "Print the JSON Schema of .agents-mode.yaml. For completion in an editor that runs\n" +
			"yaml-language-server, save it beside the file, and start the file with:\n\n" +
			"  # yaml-language-server: $schema=agents-mode.schema.json\n\n" +
			"declaration, packet and result are the formats of `agentsmode service`.",
		Example:   "  agentsmode schema > agents-mode.schema.json",
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []string{"config", "declaration", "packet", "result"},
		Run: func(_ *cobra.Command, args []string) {
			chosen := schema.Config
			if len(args) > 0 {
				chosen = map[string]func() []byte{
					"config": schema.Config, "declaration": schema.Declaration, "packet": schema.Packet, "result": schema.Result,
				}[args[0]]
			}
			_, _ = a.stdout.Write(chosen()) // the stream remembers a failure
		},
	}
}
