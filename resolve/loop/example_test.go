package loop_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/loop"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func Example() {
	ctx := context.Background()
	project := must(os.MkdirTemp("", "loop"))
	defer func() { _ = os.RemoveAll(project) }()
	cfg := must(agentsmode.Load(agentsmode.Options{Host: agentsmode.HostClaude, Project: project, Env: []string{}}))

	var opts loop.Options
	opts.Dispatch.Provider = provider.Options{Env: []string{}, Funcs: map[agentsmode.Provider]provider.Func{provider.Others: work}}
	opts.Steps.Gate = func(_ context.Context, dir string) (loop.GateResult, error) {
		text, err := os.ReadFile(filepath.Join(dir, "greeting.txt"))
		return loop.GateResult{Passed: string(text) == "hello", Output: "a letter is missing"}, err
	}
	result, err := loop.Run(ctx, cfg, loop.Task{Prompt: "Write a greeting."}, opts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Gate, "after", result.RoundsUsed, "rounds")
	// Output: PASS after 2 rounds
}

// work stands in for a model, which gets it right once it is told what is wrong.
func work(_ context.Context, job provider.Job) provider.Record {
	text := "helo"
	if strings.Contains(job.Prompt, "a letter is missing") {
		text = "hello"
	}
	must(0, os.WriteFile(filepath.Join(job.Project, "greeting.txt"), []byte(text), 0o600))
	return provider.Record{Outcome: provider.OutcomeOK, Answer: "Done.\n\nGATE: PASS"}
}
