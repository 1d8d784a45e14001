package dispatch_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// askTwice has one reviewer give two records in turn, and returns the prompts that it was sent.
func askTwice(t *testing.T, cfg *agentsmode.Config, task dispatch.Task, records ...provider.Record) (dispatch.Result, []string) {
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
	r, err := dispatch.Do(t.Context(), cfg, resolve.Request{Lane: review, Opinions: 1}, task, opts)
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
	r, prompts := askTwice(t, cfg, ask, provider.Record{Answer: rambling}, provider.Record{Answer: "GATE: PASS"})
	second := prompts[1]
	if len(second) > 4000 || !strings.Contains(second, "It starts here.") || !strings.Contains(second, "It ends here.") {
		t.Errorf("the second question has %d bytes:\n%s", len(second), second)
	}
	if r.Runs[1].Verdict != resolve.VerdictPass {
		t.Error(r.Markdown())
	}
}

func TestAGraveFindingOutlastsAnUnclearAnswer(t *testing.T) {
	t.Parallel()
	cfg := config(t)
	task := dispatch.Task{Prompt: "Review it.", FailOn: "high"}
	const listed = "- [P0] Refunds are unsigned\n\nGATE: PASS"
	object := func(verdict, summary, findings string) string {
		return fmt.Sprintf(`{"verdict":%q,"summary":%q,"findings":[%s]}`, verdict, summary, findings)
	}
	const nit, downgraded = `{"severity":"low","title":"A vague name"}`, `{"severity":"low","title":"Refunds are unsigned."}`
	bare := object("PASS", "The refunds are sound.", "")
	for _, c := range []struct{ first, second, want string }{
		{listed, "GATE: PASS", "no-verdict [critical]"},
		{listed, bare, "no-verdict [critical]"},
		{"### Refunds are unsigned\n**High**\n" + bare, bare, "no-verdict [high]"},
		{listed, listed, "no-verdict [critical]"},
		{listed, object("PASS", "Sound.", nit), "no-verdict [low critical]"},
		{`[{"severity":"high","title":"Refunds are unsigned"}]`, bare, "no-verdict [high]"},
		{`{"verdict":"PASS","findings":[{"severity":"high","title":"Refunds are unsigned",}]}`, bare, "no-verdict [high]"},
		{listed, object("BLOCKED", "The sandbox is broken.", ""), "okBLOCKED [critical]"},
		{listed, object("PASS", "Sound.", downgraded), "okPASS [low]"},
		{listed, object("PASS", "'Refunds are unsigned' no longer holds: pay.go signs them.", ""), "okPASS []"},
		{object("MAYBE", "Hm.", nit), bare, "okPASS [low]"},
	} {
		r, prompts := askTwice(t, cfg, task, provider.Record{Answer: c.first}, provider.Record{Answer: c.second})
		first, second := r.Runs[0], r.Runs[1]
		var severities []agentsmode.Severity
		for _, n := range second.Findings {
			severities = append(severities, n.Severity)
		}
		got := fmt.Sprintf("%s%s %v", second.Outcome, second.Verdict, severities)
		if got != c.want || r.Gate.Clears() != strings.Contains(c.want, "PASS") {
			t.Errorf("%s, then %s: got %s, want %s", c.first, c.second, got, c.want)
		}
		title := first.Findings[0].Title + " ("
		if !strings.Contains(prompts[1], first.Detail) || !strings.Contains(prompts[1], title) || strings.Contains(prompts[1], "no PASS") {
			t.Errorf("the second question:\n%s", prompts[1])
		}
	}
}
