package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/resolve"
)

// The exit codes, besides 0.
const (
	exitNo     exitCode = 1 // a valid no
	exitError  exitCode = 2 // it could not answer
	exitOutage exitCode = 3 // no verdict, because providers failed or are unavailable
)

// exitCode is returned by a command that has printed its answer.
type exitCode int

func (exitCode) Error() string { return "the answer is no" }

// call is one use of a command.
type call struct {
	*cobra.Command
	args []string
}

// reply is what a command has to say. Beside an error only its warnings count, unless it is judged.
type reply struct {
	warnings diag.List // come first, on standard error
	json     any       // is printed under --json
	text     func()    // is called otherwise
	no       bool
	failed   bool // it tells of errors itself

	isJudged              bool
	outage, outageAllowed bool
}

// judgedBy returns the reply to work that has a gate. Work that got so far is shown even if it then failed.
func (r reply) judgedBy(gate resolve.Verdict) reply {
	r.isJudged = gate != ""
	r.no = r.no || !gate.Clears()
	return r
}

// runE is what cobra calls for a command.
type runE = func(*cobra.Command, []string) error

// handle makes a command of three steps: load what it stands on, run, and print the reply.
func handle[In any](a *app, load func() (In, error), run func(call, In) (reply, error)) runE {
	return a.respond(func(c call) (reply, error) {
		in, err := load()
		if err != nil {
			return reply{}, err
		}
		return run(c, in)
	})
}

// respond is [handle] with nothing to load.
func (a *app) respond(run func(call) (reply, error)) runE {
	return func(cmd *cobra.Command, args []string) error {
		r, err := run(call{cmd, args})
		if a.progress != nil {
			a.progress.stop()
		}
		if errors.Is(err, context.Canceled) {
			err = diag.Errorf(diag.CodeFailed, "cancelled").WithRemedy("run it again")
		}
		if git.IsNoRepository(err) {
			err = diag.Errorf(diag.CodeFailed, "this folder is not in a git repository").At(diag.From(err)[0].Path, 0).
				WithRemedy("change to your project, or name it with --project")
		}
		a.report(r.warnings)
		switch {
		case err != nil && !r.isJudged:
			return err
		case a.json:
			printJSON(a.stdout, r.json)
		default:
			r.text()
		}
		return a.exit(r, err)
	}
}

// exit returns the exit code of a reply that has been printed.
func (a *app) exit(r reply, err error) error {
	switch {
	case err != nil || r.failed:
		a.report(diag.From(err))
		return exitError
	case r.outage && r.outageAllowed:
		a.report(diag.List{diag.Warningf(diag.CodeUnavailable, "providers were out, so this work is not approved; --allow-outage lets it by").
			WithRemedy("run it again when they are back")})
		return nil
	case r.outage:
		return exitOutage
	case r.no:
		return exitNo
	default:
		return nil
	}
}

// interruptible has Ctrl-C, SIGTERM or a closed terminal cancel a command's context.
func interruptible(run runE) runE {
	return func(cmd *cobra.Command, args []string) error {
		signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
		if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
			signals = append(signals, syscall.SIGHUP)
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), signals...)
		defer stop()
		cmd.SetContext(ctx)
		return run(cmd, args)
	}
}
