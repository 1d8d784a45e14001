package plan

import (
	"context"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/gate"
	"github.com/agentsmode/agents-mode/internal/git"
)

// DefaultTimeout is how long a gate may run, unless it says otherwise: ten minutes.
const DefaultTimeout = gate.DefaultTimeout

// Gate is a command that passes by exiting with 0. It runs at the top of the checkout, with no input.
type Gate struct {
	Argv    []string
	Timeout time.Duration // 0 for [DefaultTimeout]
	Started func()        // if not nil, is called as it starts
}

// GateResult is what came of a gate.
type GateResult struct {
	Passed  bool   `json:"passed"`
	Failure string `json:"failure"` // such as "it ended with exit status 1"
	Output  string `json:"output"`  // the end of its standard output, then of its standard error
}

func (g Gate) run(ctx context.Context, tree git.Repo) (*GateResult, error) {
	if g.Started != nil {
		g.Started()
	}
	result, err := gate.Run(ctx, g.Argv, g.Timeout, tree)
	if err != nil {
		return nil, err
	}
	return (*GateResult)(&result), nil
}

const defaultGate = "scripts/check-all.sh"

// A shell also starts a script that has no #! line, and on Windows.
var defaultGateArgv = []string{"sh", "-c", defaultGate}

func noGate(path string) error {
	return diag.Errorf(diag.CodeNotFound, "there is no check command").At(path, 0).
		WithRemedy("commit this script, name another with --gate CMD, or go without by --no-gate")
}

func gateAndNone() error {
	return diag.Errorf(diag.CodeBadRequest, "there is a check command, and an order to go without").WithRemedy("give only one of them")
}
