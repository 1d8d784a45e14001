package resolve_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
)

func TestExplain(t *testing.T) {
	for _, tt := range []struct {
		file  string
		req   request
		facts facts
		want  string
	}{
		{"", request{Lane: "review.security"}, facts{}, `review.security: external, served by codex
  The host is claude (as given).
  The active profile is balanced (built-in default).
  Its order for this lane is claude, codex, reserve (built-in default).
  The lane wants 1 opinion (built-in default).
  claude is skipped: it is the host itself, and external work must go to another.
  codex runs read-only on its own default model, since externalModelMode is runtime-default (built-in default).
  On standby: reserve (claude sonnet).
`},
		{twoReviews, request{Lane: "review.security"}, facts{Unavailable: down{"codex": "no login\n\x1b[2J"}}, `review.security: blocked (opinion-shortfall): wants 2 opinions, can get 1
  The host is claude (as given).
  The active profile is balanced (built-in default).
  Its order for this lane is claude, codex, reserve (built-in default).
  The lane wants 2 opinions (project.yaml:1).
  claude is skipped: it is the host itself, and external work must go to another.
  codex is skipped: it is unavailable (no login\n\x1b[2J).
  reserve would run read-only on sonnet, since reserveResolver is claude-sonnet (built-in default).
  Remedy: make codex available, or lower externalOpinionCounts.review.security to 1.
`},
		{"delegationMode: auto\nexternalProvider: codex\nexternalCodexProfile: gpt-5.5-fast\nexternalCodexWorkdirMode: project", request{Role: "data-engineer", SlotsFull: true}, facts{},
			`data-engineer on worker.default-implementation: external, served by codex (gpt-5.5, xhigh, fast)
  The host is claude (as given).
  data-engineer is in the worker family.
  preferExternalWorker is false (built-in default).
  The host's slots are full and delegationMode is auto, so the work spills out (project.yaml:1).
  externalProvider names codex, so no profile applies (project.yaml:2).
  codex runs with write access on gpt-5.5 at xhigh effort in the fast tier, in the project folder, since externalCodexProfile is gpt-5.5-fast (project.yaml:3) and externalCodexWorkdirMode is project (project.yaml:4).
`},
		{"externalPriorityProfile: balancd", request{Lane: "review.security", Standalone: true}, facts{}, `review.security: blocked (unknown-profile)
  The host is claude (as given); the request does not come from inside it, so claude may serve too.
  The active profile is balancd, which no layer defines (project.yaml:1).
  The lane wants 1 opinion (built-in default).
  Remedy: did you mean "balanced"? Otherwise define it under externalPriorityProfiles, or set externalPriorityProfile to one of: balanced, quality-first.
`},
		{"", request{Role: "lead"}, facts{}, `lead: internal, done by the host itself
  The host is claude (as given).
  lead is in the owner family.
`},
	} {
		d := decide(t, config(t, "claude", tt.file), tt.req, tt.facts)
		equal(t, "explanation", tt.want, d.Explain())
		equal(t, "explanation after JSON", tt.want, roundTrip(t, d).Explain())
	}
}

func TestLint(t *testing.T) {
	for _, tt := range []struct {
		file string
		want []string // each warning's line, code and message
	}{
		{"", nil},
		{twoReviews + "reserveResolver: wrapper:bin/ask", nil},
		{"\nexternalPriorityProfile: nowhere", []string{`2 unknown-profile no layer defines the active profile "nowhere"`}},
		{"externalOpinionCounts:\n  worker.ui-implementation: 2", []string{"2 unroutable worker.ui-implementation wants 2 opinions, but host claude can get only 1"}},
		{"externalPriorityProfiles:\n  balanced:\n    review.own: [claude]", []string{"3 unroutable review.own wants 1 opinion, but host claude can get only 0"}},
		{"externalPriorityProfile: balanced\nexternalPriorityProfiles: {other: {review.own: [codex]}}", []string{"1 unroutable the active profile balanced has no order for review.own"}},
		{"externalOpinionCounts: {review.own: 2}", []string{`1 unknown-lane externalOpinionCounts names the lane "review.own", which no profile has`}},
		{"externalOverflowLanes: [worker.own, review.security]", []string{
			`1 unknown-lane externalOverflowLanes names the lane "worker.own", which no profile has`,
			"1 risky-value review.security is no worker lane, so it never overflows",
		}},
	} {
		var got []string
		for _, w := range roundTrip(t, resolve.Lint(config(t, "claude", tt.file))) {
			got = append(got, fmt.Sprintf("%d %s %s", w.Line, w.Code, w.Message))
			equal(t, w.Message, []any{diag.SeverityWarning, "project.yaml", true}, []any{w.Severity, w.Path, w.Remedy != ""})
		}
		equal(t, tt.file, tt.want, got)
	}
}

func brief(t *testing.T, file string) string {
	t.Helper()
	page, err := resolve.Brief(config(t, "claude", "", file), request{}, facts{})
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func TestBrief(t *testing.T) {
	page := brief(t, "reserveResolver: wrapper:a|*b*<i>\nexternalPriorityProfiles: {balanced: {review._own_: [codex, reserve]}}\n"+
		"externalOpinionCounts: {worker.ui-implementation: 2}")
	for _, want := range []string{
		"the host claude",
		"| worker.default-implementation | 1 | codex |  |\n",
		"| worker.ui-implementation | 2 | blocked (opinion-shortfall) |  |\n",
		`| review.\_own\_ | 1 | codex | reserve (a\|\*b\*\<i\>) |` + "\n",
		"internal helper never counts", "side request", "open gates", "after a PASS", "what was asked", "resume point", "At closeout",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("%q is missing from:\n%s", want, page)
		}
	}
	equal(t, "rows, with the two of the header", 15, strings.Count(page, "\n|"))
}

func TestBriefHasAnInstructionForEachValue(t *testing.T) {
	for key, values := range map[string]string{
		"delegationMode": "manual auto force", "parallelMode": "manual auto force", "mcpMode": "auto force",
		"consultantMode": "disabled internal external", "preferExternalWorker": "false true", "preferExternalReviewer": "false true",
	} {
		seen := map[string]bool{"": true}
		for value := range strings.FieldsSeq(values) {
			setting := key + ": " + value
			_, rest, _ := strings.Cut(brief(t, setting), "- `"+setting+"`. ")
			instruction, _, _ := strings.Cut(rest, "\n")
			if seen[instruction] {
				t.Errorf("%s has no instruction of its own: %q", setting, instruction)
			}
			seen[instruction] = true
		}
	}
}
