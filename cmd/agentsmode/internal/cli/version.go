package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by the linker in a release build.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  agentsmode version",
		Args:    cobra.NoArgs,
		RunE: a.respond(func(c call) (reply, error) {
			v := c.Root().Version
			return reply{json: map[string]string{"version": v}, text: func() { a.stdout.line("agentsmode %s", v) }}, nil
		}),
	}
}
