package dispatch_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

func TestASavedPromptHoldsNoSecret(t *testing.T) {
	const secret = "sk-made-up-0123"
	cfg := agentsmodetest.Config(t, "claude")
	agents := passing(t, cfg, nil)
	opts := recordedIn(t.TempDir(), agents)
	opts.Provider.Env = append(opts.Provider.Env, "SOME_API_KEY="+secret)
	task := dispatch.Task{Prompt: "Is " + secret + " leaked?"}
	_, err := dispatch.Run(t.Context(), cfg, agentsmodetest.External(t, 1), task, opts)
	must(t, err)
	sent := agents.Jobs()[0].Prompt
	paths, _ := filepath.Glob(filepath.Join(opts.WorkItem, "agent-runs", "*.prompt.md"))
	saved, _ := os.ReadFile(strings.Join(paths, ""))
	if !strings.Contains(string(saved), "Is [redacted SOME_API_KEY] leaked?") || !strings.Contains(sent, secret) {
		t.Errorf("saved %q, and sent %q", saved, sent)
	}
}
