// Command agentsmode reads layered .agents-mode.yaml files, and says who does
// which agent work. Run "agentsmode help" for its commands.
package main

import (
	"os"

	"github.com/agentsmode/agents-mode/cmd/agentsmode/internal/cli"
)

func main() { os.Exit(cli.Main()) }
