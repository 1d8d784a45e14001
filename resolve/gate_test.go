package resolve_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
)

// opinionsOf reads "codex:PASS reserve: claude:PASS!", where "!" marks a failed run.
func opinionsOf(text string) []resolve.Opinion {
	all := []resolve.Opinion{}
	for word := range strings.FieldsSeq(text) {
		word, failed := strings.CutSuffix(word, "!")
		candidate, verdict, _ := strings.Cut(word, ":")
		all = append(all, resolve.Opinion{Candidate: agentsmode.Candidate(candidate), Verdict: resolve.Verdict(verdict), Failed: failed})
	}
	return all
}

func TestGate(t *testing.T) {
	const review, advice, work = "review.security", "advisory.design-adr", "worker.ui-implementation"
	for _, tt := range []struct {
		lane     agentsmode.Lane
		wanted   int
		opinions string
		verdict  resolve.Verdict
		reason   resolve.Reason
		counted  int
	}{
		{review, 1, "claude:PASS", "PASS", "", 1},
		{review, 1, "reserve:PASS", "PASS", "", 1},
		{review, 1, "", "BLOCKED", "opinion-shortfall", 0},
		{review, 1, "claude:", "BLOCKED", "opinion-shortfall", 0},
		{review, 1, "claude:advisory", "BLOCKED", "opinion-shortfall", 0},
		{review, 1, ":PASS", "BLOCKED", "opinion-shortfall", 0},
		{review, 1, "claude:PASS!", "BLOCKED", "opinion-shortfall", 0},
		{review, 1, "claude:BLOCKED! codex:PASS", "PASS", "", 1},
		{review, 1, "claude:PASS codex:REVISE", "REVISE", "objection", 1},
		{review, 2, "claude:PASS codex:PASS", "PASS", "", 2},
		{review, 2, "claude:PASS claude:PASS", "BLOCKED", "opinion-shortfall", 1},
		{review, 2, "claude:REVISE", "REVISE", "objection", 0},
		{review, 2, "claude:REVISE codex:BLOCKED", "BLOCKED", "objection", 0},
		{review, 2, "claude:BLOCKED codex:REVISE", "BLOCKED", "objection", 0},
		{advice, 1, "claude:", "advisory", "", 1},
		{advice, 1, "claude:PASS", "advisory", "", 1},
		{advice, 1, "claude:BLOCKED", "advisory", "", 1},
		{advice, 1, "claude:!", "BLOCKED", "opinion-shortfall", 0},
		{advice, 2, "claude: codex:", "advisory", "", 2},
		{advice, 2, "claude: claude:", "BLOCKED", "opinion-shortfall", 1},
		{advice, 2, "claude: codex:REVISE", "REVISE", "objection", 2},
		{advice, 2, "claude:BLOCKED codex:", "BLOCKED", "objection", 2},
		{work, 1, "claude:PASS", "PASS", "", 1},
		{work, 2, "claude:PASS codex:PASS", "advisory", "", 2},
		{work, 2, "claude:PASS codex:", "BLOCKED", "opinion-shortfall", 1},
	} {
		decided := decide(t, config(t, "gemini", ""), request{Lane: tt.lane, Opinions: tt.wanted}, facts{})
		literal := resolve.Decision{Status: "external", Lane: tt.lane, Opinions: tt.wanted, ExecutionRole: decided.ExecutionRole}
		opinions := opinionsOf(tt.opinions)
		want := resolve.GateResult{Verdict: tt.verdict, Reason: tt.reason, Counted: tt.counted, Evidence: opinions}
		for form, d := range map[string]resolve.Decision{"decided": decided, "literal": literal, "from JSON": roundTrip(t, decided)} {
			equal(t, fmt.Sprint(form, tt), want, roundTrip(t, d.Gate(opinions)))
		}
		equal(t, fmt.Sprint("clears ", tt), tt.reason == "", tt.verdict.Clears())
	}
}

func TestOnlyExternalDecisionsPass(t *testing.T) {
	for _, status := range []resolve.Status{"", "internal", "skipped", "blocked", "unsupported"} {
		g := resolve.Decision{Status: status, Opinions: 1}.Gate(opinionsOf("codex:PASS"))
		equal(t, string(status), resolve.GateResult{Verdict: "BLOCKED", Reason: "not-external", Counted: 1, Evidence: opinionsOf("codex:PASS")}, g)
	}
	equal(t, "no count and no opinions", resolve.VerdictBlocked, roundTrip(t, resolve.Decision{Status: "external"}.Gate(nil)).Verdict)
}

func TestTheHostsOwnOpinionDoesNotCount(t *testing.T) {
	d := decide(t, config(t, "claude", ""), request{Lane: "review.security"}, facts{})
	equal(t, "reason", resolve.ReasonOpinionShortfall, d.Gate(opinionsOf("claude:PASS helper:PASS")).Reason)
}
