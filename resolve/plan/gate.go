package plan

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/proc"
)

// DefaultTimeout is how long a gate may run, unless it says otherwise.
const DefaultTimeout = 10 * time.Minute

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
	ran, err := proc.Run(ctx, proc.Spec{Argv: g.Argv, Dir: tree.Dir, Env: tree.Environ(), Timeout: cmp.Or(g.Timeout, DefaultTimeout)})
	if err != nil {
		problem := diag.From(err)[0]
		problem.Message = "cannot run the gate: " + problem.Message
		return nil, problem.At(tree.Dir, 0)
	}
	if ran.End == proc.Cancelled {
		return nil, ctx.Err()
	}
	return &GateResult{Passed: ran.Failure == "", Failure: ran.Failure, Output: tail(ran.Stdout) + tail(ran.Stderr)}, nil
}

func tail(output string) string {
	const most = 16 << 10
	if len(output) > most {
		output = "…" + strings.ToValidUTF8(output[len(output)-most:], "")
	}
	if output != "" && !strings.HasSuffix(output, "\n") {
		output += "\n"
	}
	return output
}
