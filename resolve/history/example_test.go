package history_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/history"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func Example() {
	ctx := context.Background()
	home, err := os.MkdirTemp("", "history")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	cfg, err := agentsmode.Load(agentsmode.Options{Host: agentsmode.HostClaude, Home: home, Project: home, Env: []string{}})
	if err != nil {
		log.Fatal(err)
	}
	answer := func(context.Context, provider.Job) provider.Record { // in place of the real CLIs
		return provider.Record{Outcome: provider.OutcomeOK, Answer: "GATE: PASS", Tokens: provider.Tokens{Input: 900, Output: 40}}
	}

	var opts dispatch.Options
	opts.Provider.Funcs = map[agentsmode.Provider]provider.Func{provider.Others: answer}
	opts.Provider.History = history.Append
	req := resolve.Request{Lane: agentsmode.LanePrePRReview, Task: "Review the plan."}
	if _, err := dispatch.Do(ctx, cfg, req, dispatch.Task{}, opts); err != nil {
		log.Fatal(err)
	}
	summary, err := history.Summarize(ctx, cfg.Location().State, history.Query{By: history.ByLane})
	if err != nil {
		log.Fatal(err)
	}
	for _, g := range summary.Groups {
		fmt.Println(g.Name, g.Runs, g.InputTokens, g.OutputTokens)
	}
	// Output: review.pre-pr 1 900 40
}
