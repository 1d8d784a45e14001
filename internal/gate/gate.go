// Package gate runs the command that says whether work is good, and tells which files that command rests on.
package gate

import (
	"cmp"
	"context"
	"runtime"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/proc"
)

// DefaultTimeout is how long a gate may run, unless it is given a limit.
const DefaultTimeout = 10 * time.Minute

// Result is what came of a gate.
type Result struct {
	Passed          bool
	Failure, Output string
}

// Run runs a command in a checkout, with no input. The error is for one that cannot start, or a cancel.
func Run(ctx context.Context, argv []string, timeout time.Duration, tree git.Repo) (Result, error) {
	env := append(tree.Environ(), contract.AgentVariable+"=1")
	ran, err := proc.Run(ctx, proc.Spec{Argv: withShell(runtime.GOOS, argv, env), Dir: tree.Dir, Env: env, Timeout: cmp.Or(timeout, DefaultTimeout)})
	if err != nil {
		problem := diag.From(err)[0]
		problem.Message = "cannot run the check command: " + problem.Message
		return Result{}, problem.At(tree.Dir, 0)
	}
	if ran.End == proc.Cancelled {
		return Result{}, ctx.Err()
	}
	return Result{Passed: ran.Failure == "", Failure: ran.Failure, Output: tail(ran.Stdout) + tail(ran.Stderr)}, nil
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
