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
	env, timeout := tree.Environ(), cmp.Or(g.Timeout, DefaultTimeout)
	program, found := proc.LookPath(g.Argv[0], tree.Dir, env)
	if !found {
		return nil, diag.Errorf(diag.CodeNotFound, "cannot find the gate %q", g.Argv[0]).At(tree.Dir, 0).WithRemedy("check its name, and that it is executable")
	}
	if g.Started != nil {
		g.Started()
	}
	ran, err := proc.Run(ctx, proc.Spec{Argv: append([]string{program}, g.Argv[1:]...), Dir: tree.Dir, Env: env, Timeout: timeout})
	if err != nil {
		return nil, diag.Errorf(diag.CodeFailed, "cannot start the gate: %v", err).At(program, 0).WithRemedy("check that it runs by hand")
	}
	if ran.End == proc.Cancelled {
		return nil, ctx.Err()
	}
	secrets := proc.Redactor(env)
	return &GateResult{Passed: ran.Success, Failure: ran.Failure(timeout), Output: tail(secrets.Replace(ran.Stdout)) + tail(secrets.Replace(ran.Stderr))}, nil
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
