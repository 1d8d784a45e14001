package dispatch_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func TestASavedPromptHoldsNoSecret(t *testing.T) {
	const secret = "sk-made-up-0123"
	var sent string
	opts := dispatch.Options{WorkItem: t.TempDir(), Provider: provider.Options{Env: []string{"SOME_API_KEY=" + secret}}}
	opts.Launch = func(_ context.Context, job provider.Job) provider.Record {
		sent = job.Prompt
		return provider.Record{Outcome: provider.OutcomeOK, Answer: "GATE: PASS"}
	}
	if _, err := dispatch.Run(t.Context(), agentsmodetest.Config(t, "claude"), agentsmodetest.External(t, 1), dispatch.Task{Prompt: "Is " + secret + " leaked?"}, opts); err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(opts.WorkItem, "agent-runs", "*.prompt.md"))
	saved, _ := os.ReadFile(strings.Join(paths, ""))
	if !strings.Contains(string(saved), "Is [redacted SOME_API_KEY] leaked?") || !strings.Contains(sent, secret) {
		t.Errorf("saved %q, and sent %q", saved, sent)
	}
}
