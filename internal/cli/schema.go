package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode/schema"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of the file, for editors",
		Long: "Print the JSON Schema of .agents-mode.yaml. For completion in an editor that runs\n" +
			"yaml-language-server, save it beside the file, and start the file with:\n\n" +
			"  # yaml-language-server: $schema=agents-mode.schema.json",
		Example: "  agentsmode schema > agents-mode.schema.json",
		Args:    cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			_, _ = a.stdout.Write(schema.JSON()) // the stream remembers a failure
		},
	}
}
