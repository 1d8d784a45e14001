package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
)

// interruptible returns a context that Ctrl-C, SIGTERM or a closed terminal cancels.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(ctx, signals...)
}

// conclude prints a result, if work got as far as a gate, and returns the exit code.
func (a *app) conclude(gate resolve.Verdict, outage bool, err error, show func()) error {
	problems := diag.From(err)
	if errors.Is(err, context.Canceled) {
		problems = diag.List{cancelled()}
	}
	if gate == "" {
		return problems
	}
	show()
	a.report(problems)
	switch {
	case err != nil:
		return exitError
	case outage:
		return exitOutage
	default:
		return answer(gate.Clears())
	}
}

// excuse turns the exit code of an outage into success, if --allow-outage applies to it.
func (a *app) excuse(err error, allowed bool) error {
	if !allowed || !errors.Is(err, exitOutage) {
		return err
	}
	a.report(diag.List{diag.Warningf(diag.CodeUnavailable, "providers were out, so this work is not approved; --allow-outage lets it by").
		WithRemedy("run it again when they are back")})
	return nil
}

// cancelled is what every command says when it is interrupted.
func cancelled() diag.Diagnostic {
	return diag.Errorf(diag.CodeFailed, "cancelled").WithRemedy("run it again")
}

// shellCommand returns the argv that has the system's shell run a line.
func shellCommand(line string) []string {
	if runtime.GOOS == "windows" {
		return []string{"cmd", "/C", line}
	}
	return []string{"sh", "-c", line}
}
