package review_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/provider"
	"github.com/agentsmode/agents-mode/resolve/review"
)

func Example() {
	ctx := context.Background()
	cfg, env, remove := branchWithAHole()
	defer remove()
	var opts review.Options
	opts.Dispatch.Provider = provider.Options{Env: env, Funcs: map[agentsmode.Provider]provider.Func{provider.Others: answer}}

	result, err := review.Run(ctx, cfg, opts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Gate)
	for _, f := range result.Findings {
		fmt.Println(f, f.Reviewers)
	}
	// Output:
	// REVISE
	// [high] login.go:1: Every password is accepted [codex]
}

// answer stands in for a model.
func answer(context.Context, provider.Job) provider.Record {
	return provider.Record{Outcome: provider.OutcomeOK, Answer: `{"verdict": "REVISE", "summary": "One hole.", "findings": [
		{"severity": "high", "file": "login.go", "line": 1, "title": "Every password is accepted", "body": "Compare it."}]}`}
}

func branchWithAHole() (cfg *agentsmode.Config, env []string, remove func()) {
	root := must(os.MkdirTemp("", "review"))
	project := filepath.Join(root, "project")
	env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"}
	for _, args := range [][]string{
		{"init", "-b", "main", project},
		{"-C", project, "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "Start"},
		{"-C", project, "switch", "-c", "login"},
	} {
		git := exec.Command("git", args...)
		git.Env = env
		must(git.Output())
	}
	must(0, os.WriteFile(filepath.Join(project, "login.go"), []byte("func valid(string) bool { return true }\n"), 0o600))
	return must(agentsmode.Load(agentsmode.Options{Host: agentsmode.HostClaude, Project: project, Env: env})), env, func() { _ = os.RemoveAll(root) }
}
