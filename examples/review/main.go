// Review gets two independent reviews of a branch, and exits 0 only if both pass.
//
//	go run ./examples/review        # a demonstration on canned answers; it starts nothing
//	go run ./examples/review BASE   # your real CLIs review all since BASE, and spend tokens
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

var request = resolve.Request{Lane: "review.pre-pr", Opinions: 2, Standalone: true}

func main() { os.Exit(run(os.Stdout, os.Stderr, os.Args[1:])) }

func run(out, errOut io.Writer, args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	var (
		result dispatch.Result
		err    error
	)
	switch len(args) {
	case 0:
		fmt.Fprintln(errOut, "These answers are canned. Name a base, such as main, for a real review.")
		result, err = demonstrate(ctx)
	case 1:
		result, err = review(ctx, args[0])
	default:
		err = errors.New("give one base, or none")
	}
	if result.Gate != "" {
		fmt.Fprint(out, result.Markdown())
	}
	switch {
	case err != nil:
		fmt.Fprint(errOut, diag.From(err).Text())
		return 2
	case result.Outage:
		return 3
	case !result.Gate.Clears():
		return 1
	default:
		return 0
	}
}

func review(ctx context.Context, base string) (dispatch.Result, error) {
	cfg, err := agentsmode.Load(agentsmode.Options{})
	if err != nil {
		return dispatch.Result{}, err
	}
	facts, warnings := dispatch.Gather(cfg, dispatch.GatherOptions{}, request)
	fmt.Fprint(os.Stderr, warnings.Text())
	decision, err := dispatch.Assign(cfg, request, facts)
	if err != nil {
		return dispatch.Result{}, err
	}
	return dispatch.Run(ctx, cfg, decision, dispatch.Task{Base: base}, dispatch.Options{})
}

// demonstrate replaces the launch function, as a program with its own API client would.
func demonstrate(ctx context.Context) (dispatch.Result, error) {
	cfg, err := agentsmode.New(agentsmode.HostClaude)
	if err != nil {
		return dispatch.Result{}, err
	}
	decision, err := dispatch.Assign(cfg, request, resolve.Facts{})
	if err != nil {
		return dispatch.Result{}, err
	}
	canned := func(_ context.Context, job provider.Job) provider.Record {
		if job.Route.Candidate == agentsmode.CandidateCodex {
			return provider.Record{Outcome: provider.OutcomeRateLimited, Detail: "a canned usage limit"}
		}
		return provider.Record{Outcome: provider.OutcomeOK, Answer: "A canned review.\nGATE: PASS"}
	}
	return dispatch.Run(ctx, cfg, decision, dispatch.Task{Prompt: "Review the branch."}, dispatch.Options{Launch: canned})
}
