// Review gets three independent reviews, one of them from a model behind an HTTP
// server. It prints events as they come, and exits 0 only if all three pass.
//
//	go run ./examples/review            # a demonstration on canned answers; it starts no CLI
//	go run ./examples/review BASE URL   # your real CLIs and that server review all since BASE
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

// policy puts our own provider, local, into a lane beside the CLIs.
var policy = agentsmode.Settings{
	ExternalPriorityProfile: "three",
	ExternalPriorityProfiles: map[agentsmode.Profile]map[agentsmode.Lane][]agentsmode.Candidate{
		"three": {agentsmode.LanePrePRReview: {"claude", "codex", "local", "reserve"}},
	},
	Adapters: map[agentsmode.Provider]agentsmode.Adapter{"local": {Vendor: "example", Model: "small-7b"}},
}

var request = resolve.Request{Lane: agentsmode.LanePrePRReview, Opinions: 3, Standalone: true}

func main() { os.Exit(run(os.Stdout, os.Stderr, os.Args[1:])) }

func run(out, errOut io.Writer, args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	opts := dispatch.Options{Events: func(e dispatch.Event) { printEvent(errOut, e) }}
	var (
		result dispatch.Result
		err    error
	)
	switch len(args) {
	case 0:
		fmt.Fprintln(errOut, "These answers are canned. Name a base and a server for a real review.")
		result, err = demonstrate(ctx, opts)
	case 1, 2:
		result, err = review(ctx, args[0], args[1:], opts)
	default:
		err = errors.New("give a base and a URL, or nothing")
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

// review uses the server if there is one. Without it, local is skipped and reserve gives the third opinion.
func review(ctx context.Context, base string, server []string, opts dispatch.Options) (dispatch.Result, error) {
	cfg, err := agentsmode.Load(agentsmode.Options{Override: policy})
	if err != nil {
		return dispatch.Result{}, err
	}
	if len(server) > 0 {
		opts.Provider.Funcs = map[agentsmode.Provider]provider.Func{"local": overHTTP(server[0])}
	}
	return dispatch.Do(ctx, cfg, request, dispatch.Task{Base: base}, opts)
}

func printEvent(w io.Writer, e dispatch.Event) {
	switch e.Type {
	case dispatch.EventStarted:
		fmt.Fprintln(w, e.Route.Candidate, "started")
	case dispatch.EventActivity:
		fmt.Fprintf(w, "%s: %s %.60q\n", e.Route.Candidate, e.Activity.Tool, e.Activity.Text)
	case dispatch.EventEnded:
		fmt.Fprintln(w, e.Route.Candidate, "ended:", e.Attempt.Outcome, e.Attempt.Verdict)
	case dispatch.EventGate:
		fmt.Fprintln(w, "the gate is", e.Result.Gate)
	}
}
