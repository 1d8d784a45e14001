package dispatch_test

import (
	"context"
	"fmt"
	"log"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func ExampleRun() {
	cfg, err := agentsmode.New(agentsmode.HostClaude)
	if err != nil {
		log.Fatal(err)
	}
	decision, err := dispatch.Assign(cfg, resolve.Request{Role: "security-reviewer"}, resolve.Facts{})
	if err != nil {
		log.Fatal(err)
	}
	// Without a function of our own, the real CLIs would run.
	answer := func(_ context.Context, job provider.Job) provider.Record {
		if job.Route.Candidate == agentsmode.CandidateCodex {
			return provider.Record{Outcome: provider.OutcomeRateLimited}
		}
		return provider.Record{Outcome: provider.OutcomeOK, Answer: "The token is logged.\nGATE: REVISE"}
	}
	var opts dispatch.Options
	opts.Provider.Funcs = map[agentsmode.Provider]provider.Func{provider.Others: answer}
	result, err := dispatch.Run(context.Background(), cfg, decision, dispatch.Task{Prompt: "Review login.go."}, opts)
	if err != nil {
		log.Fatal(err)
	}
	for _, run := range result.Runs {
		fmt.Println(run.Candidate, run.Outcome)
	}
	fmt.Println(result.Gate)
	// Output:
	// codex rate-limited
	// reserve ok
	// REVISE
}
