package cli

import (
	"runtime"
	"time"

	"github.com/agentsmode/agents-mode/resolve/plan"
)

// gateFlags are the flags of the commands that run a check command.
type gateFlags struct {
	command string
	timeout time.Duration
}

func (f *gateFlags) add(flags flagSet, usage string) {
	flags.text(&f.command, "gate", usage)
	flags.timeout(&f.timeout, plan.DefaultTimeout, "the check command's time limit, such as 90s or 10m")
}

// gate returns one that shows for how long it runs.
func (f *gateFlags) gate(a *app) plan.Gate {
	meter := a.startProgress()
	return plan.Gate{Argv: shellCommand(f.command), Timeout: f.timeout, Started: func() { meter.begin("the check", "running the check command") }}
}

// shellCommand returns the argv that has the system's shell run a line, or nil for no line.
func shellCommand(line string) []string {
	switch {
	case line == "":
		return nil
	case runtime.GOOS == "windows":
		return []string{"cmd", "/C", line}
	default:
		return []string{"sh", "-c", line}
	}
}
