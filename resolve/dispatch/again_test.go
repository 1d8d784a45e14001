package dispatch_test

import (
	"context"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// askTwice has one reviewer give two records in turn, and returns the prompts that it was sent.
func askTwice(t *testing.T, cfg *agentsmode.Config, records ...provider.Record) (dispatch.Result, []string) {
	t.Helper()
	var prompts []string
	reviewer := func(_ context.Context, job provider.Job) provider.Record {
		prompts = append(prompts, job.Prompt)
		record := records[len(prompts)-1]
		record.Outcome = provider.OutcomeOK
		return record
	}
	funcs := map[agentsmode.Provider]provider.Func{provider.Others: reviewer}
	opts := dispatch.Options{Provider: provider.Options{Env: []string{}, Funcs: funcs}}
	r, err := dispatch.Do(t.Context(), cfg, resolve.Request{Lane: review, Opinions: 1}, ask, opts)
	must(t, err)
	if len(prompts) != len(records) {
		t.Fatalf("it was asked %d times:\n%s", len(prompts), r.Markdown())
	}
	return r, prompts
}

func TestTheSecondQuestionFitsTheProvidersLimit(t *testing.T) {
	t.Parallel()
	cfg := config(t, "adapters: {codex: {maxPromptBytes: 4000}}")
	rambling := "It starts here. " + strings.Repeat("Hmm, é. ", 2000) + "It ends here."
	r, prompts := askTwice(t, cfg, provider.Record{Answer: rambling}, provider.Record{Answer: "GATE: PASS"})
	second := prompts[1]
	if len(second) > 4000 || !strings.Contains(second, "It starts here.") || !strings.Contains(second, "It ends here.") {
		t.Errorf("the second question has %d bytes:\n%s", len(second), second)
	}
	if r.Runs[1].Verdict != resolve.VerdictPass {
		t.Error(r.Markdown())
	}
}
