package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/resolve/plan"
)

// gateFlags are the flags of the commands that run a gate.
type gateFlags struct {
	command string
	timeout time.Duration
}

func (f *gateFlags) add(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&f.command, "gate", "", usage)
	cmd.Flags().DurationVar(&f.timeout, "timeout", plan.DefaultTimeout, "the gate's time limit, such as 90s or 10m")
}

// withGate calls work with the gate, and shows for how long that runs.
func withGate[T any](a *app, f gateFlags, work func(plan.Gate) (T, error)) (result T, err error) {
	if err := checkTimeout(f.timeout); err != nil {
		return result, err
	}
	meter := a.startProgress()
	defer meter.stop()
	gate := plan.Gate{Timeout: f.timeout, Started: func() { meter.begin("the gate", "running the gate") }}
	if f.command != "" {
		gate.Argv = shellCommand(f.command)
	}
	return work(gate)
}

func (a *app) printRedGate(gate *plan.GateResult) {
	if gate != nil && !gate.Passed {
		a.stderr.wrapped("  ", gate.Output)
	}
}
