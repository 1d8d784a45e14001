//go:build unix

package dispatch_test

import (
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func TestABrigadeNoticesACooldown(t *testing.T) {
	bin := standin.New(t)
	bin.Script("codex", standin.CodexFails("Quota exceeded"))
	bin.Script("claude", standin.ClaudeAnswers("Done."))
	auto := resolve.Request{Role: "backend-engineer", Standalone: true}
	named := auto
	named.Provider = "codex"
	items := []dispatch.Item{{ID: "a", Request: auto, Prompt: "Go."}, {ID: "b", Request: auto, Prompt: "Go."}, {ID: "c", Request: named, Prompt: "Go."}}
	r, err := dispatch.Brigade(t.Context(), config(t), items, resolve.Facts{}, dispatch.Options{Provider: provider.Options{Env: bin.Env()}})
	must(t, err)
	if calls := len(bin.Calls("codex")); calls != 1 || outcomes(r.Items[1].Result) != "claude:ok" || !r.Items[2].Outage || !r.Outage {
		t.Errorf("after %d calls of codex:\n%s", calls, r.Markdown())
	}
	if got := r.Items[2].Markdown(); !strings.Contains(got, "cooling down until") || !strings.Contains(got, "to try it sooner") {
		t.Errorf("the report lacks the cause or its remedy:\n%s", got)
	}
}
