package provider_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

var (
	asksForFindings = provider.Job{Route: readOnly("codex"), Prompt: "Review it.", NeedsVerdict: true, Strict: true, FailOn: "high"}

	hole = finding.Note{Severity: "critical", File: "pay.go", Line: 9, EndLine: 9, Title: "Refunds are unsigned", Body: "Sign them."}
	nit  = finding.Note{Severity: "low", File: "pay.go", Line: 2, EndLine: 2, Title: "A vague name", Body: "Rename it."}

	cleanPass = report("PASS", "Sound.")
)

func report(verdict, summary string, notes ...finding.Note) string {
	data, _ := json.Marshal(finding.Report{Verdict: verdict, Summary: summary, Findings: append([]finding.Note{}, notes...)})
	return string(data)
}

// gist gives the verdict or else the outcome, the severities of the findings, and whether the answer is cut off.
func gist(r provider.Record) string {
	text := string(r.Verdict)
	if r.Outcome != provider.OutcomeOK {
		text += string(r.Outcome)
	}
	for _, n := range r.Findings {
		text += " " + string(n.Severity)
	}
	if r.CutOff {
		text += " cut"
	}
	return text
}

func answering(t testing.TB, job provider.Job, answer string) provider.Record {
	return returning(provider.Record{Outcome: provider.OutcomeOK, Answer: answer}).Run(t.Context(), job, provider.Options{Env: []string{}})
}

func TestASeverityThatLeadsALineIsAFinding(t *testing.T) {
	t.Parallel()
	for want, listings := range map[string][]string{
		"no-verdict critical": {
			"- [P0] Refunds are unsigned", "1. **Critical**: refunds are unsigned", "### Critical\n\n- Refunds are unsigned",
			"## 🔴 Critical issues (1)\nRefunds are unsigned", "| Severity | What |\n|-|-|\n| Critical | Refunds are unsigned |",
			"* BLOCKER refunds are unsigned", "- [x] <b>Blocker</b> Refunds are unsigned", "- [P0] INFO logs hold the key",
			"**Blockers:**\r\n1. Refunds are unsigned", "Critical/High: refunds are unsigned", "- (p0) Refunds are unsigned",
			"### Critical Security Issues\n0. Refunds are unsigned", "### Critical\nNone, except that refunds are unsigned.",
			`Result: {"findings":[{"severity":"critical","title":"Refunds are unsigned"}]}`,
		},
		"no-verdict high": {
			"- [HIGH] Refunds are unsigned", "- **High**: Refunds are unsigned", "- __High__ Refunds are unsigned", "• High — refunds are unsigned",
			"- High - refunds are unsigned", "| 2 | High | Refunds are unsigned |", "| pay.go | **major** | Refunds are unsigned |",
			"- `pay.go:9` — **High** — refunds are unsigned", "#### High-priority findings\n1. Refunds are unsigned",
			"### Refunds are unsigned\n**Severity:** High", "Refunds are unsigned (severity: high)", "- Priority: P1",
			"- High: No signature on refunds", "- High: None of the refunds is signed", "### High\nNothing signs the refunds.",
			"- Finding 1: [HIGH] Refunds are unsigned", "a. :red_circle: High: refunds are unsigned", "- 【High】Refunds are unsigned",
			"- [High] No errors, the failure is swallowed", "- [high] 0 - 1 underflows", "- High：refunds are unsigned",
			"Critical: 0, High: 2", "### Critical\nNone.\n### High\n- Refunds are unsigned", "### Refunds are unsigned\n**High**",
			"```markdown\n- [high] Refunds are unsigned\n```", "- H\u200bigh: refunds are unsigned", "\\[HIGH\\] Refunds are unsigned",
		},
		"PASS": {
			"### Critical\n\nNone.", "### Critical issues\n_None found._\n\n### High\n- N/A", "- **High**: none", "**Critical:** No critical issues found.",
			"| Critical | 0 |\n| High | 0 |", "Critical: 0, High: 0, Low: 2", "- 0 critical, 0 high", "### High (0)", "Critical/High: none",
			"All 3 high findings (from round 1) are mended.", "Critical: none, High: none", "### High\nNone. All the earlier ones are fixed.",
			"- [P3] A vague name", "- Medium: a vague name", "## High-level summary\nIt signs refunds.", "- Critical paths are tested.",
			"The risk of a high load is small.", "> [high] Refunds are unsigned\n\nThat is mended.", "```go\nhigh := len(a)\n```",
		},
	} {
		for _, listing := range listings {
			for _, ending := range []string{"GATE: PASS", cleanPass, "```json\n" + cleanPass + "\n```"} {
				if r := answering(t, asksForFindings, listing+"\n\n"+ending); gist(r) != want {
					t.Errorf("%q before %q: got %s (%s), want %s", listing, ending, gist(r), r.Detail, want)
				}
			}
		}
	}
}

func TestReportsAreReadAsData(t *testing.T) {
	t.Parallel()
	with := func(field string) string { return strings.Replace(cleanPass, `"summary"`, field+`,"summary"`, 1) }
	for want, answers := range map[string][]string{
		"PASS": {
			with(`"filesReviewed":["pay.go","Makefile"]`), with(`"tests_run":["go test ./..."],"stats":{"files":2},"risks":[]`),
			with(`"filesChanged":[{"path":"pay.go","lines":3}]`), report("pass", "The earlier REVISE is dealt with."),
			report("PASS", "REVISE findings of round 1 are mended."), report("PASS", "It parses `\"verdict\": \"REVISE\"` well."),
			"~~~\n" + cleanPass + "\n~~~", "```json\r\n" + cleanPass, "\uFEFF" + cleanPass, "```\nls\n```\n" + cleanPass,
			report("PASS", "```\nAn open fence, and a line\u2028break."), report("APPROVE", "Sound.") + "\n" + cleanPass,
		},
		"REVISE": {report("REVISE", "GATE: PASS"), report("Changes requested", "<!--"), "```\n$ cat\n" + report("REVISE", "No.") + "\n```"},
		"no-verdict": {
			with(`"concerns":["Refunds are unsigned"]`), with(`"filesNotReviewed":["pay.go"]`), with(`"parts":[{"verdict":"REVISE"}]`),
			report("MAYBE", "GATE: PASS"), report("PASS if mended", "Sound."), report("PASS\nGATE: PASS", "Sound."),
			"GATE: PASS\n" + report("APPROVE", ""), report("PASS", "GATE: REVISE"), report("PASS", "Sound.\n\nDo not merge this."),
			"```\n$ cat fixture\n" + cleanPass + "\n```", "<!--\n" + cleanPass, "The fixture contains:\n```json\n" + cleanPass + "\n```",
			"> " + cleanPass, `{"old":` + "\n" + cleanPass + "\n}", cleanPass + " unless refunds matter",
		},
		"no-verdict critical": {
			with(`"blockers":["Refunds are unsigned"]`), with(`"more":{"list":[{"severity":"critical","title":"Refunds are unsigned"}]}`),
			report("PASS", "Mostly sound.\n- [P0] Refunds are unsigned"),
			strings.Replace(report("PASS", "Sound.", hole), `}]}`, `},]}`, 1) + "\n" + cleanPass,
		},
		"no-verdict cut":      {"<think>\n" + cleanPass, cleanPass + "\n" + `{"verdict":`},
		"REVISE cut":          {report("REVISE", "Unsigned.")[:30], "<think>\nGATE: REVISE"},
		"REVISE critical low": {report("PASS", "", hole) + "\n" + report("PASS", "", nit, hole)},
	} {
		for _, answer := range answers {
			for _, strict := range []bool{true, false} {
				job := asksForFindings
				job.Strict = strict
				if r := answering(t, job, answer); gist(r) != want {
					t.Errorf("%q: got %s (%s), want %s", answer, gist(r), r.Detail, want)
				}
			}
		}
	}
}

func TestAFunctionsFindingsCount(t *testing.T) {
	t.Parallel()
	notes := func(notes ...finding.Note) []finding.Note { return append([]finding.Note{}, notes...) }
	for _, c := range []struct {
		given provider.Record
		want  string
	}{
		{provider.Record{Verdict: "PASS", Findings: notes(hole)}, "REVISE critical"},
		{provider.Record{Verdict: "PASS", Findings: notes(hole), Answer: "GATE: PASS"}, "REVISE critical"},
		{provider.Record{Verdict: "PASS", Findings: notes(nit)}, "PASS low"},
		{provider.Record{Verdict: "PASS", Findings: notes()}, "PASS"},
		{provider.Record{Verdict: "PASS", Summary: "Sound."}, "PASS"},
		{provider.Record{Verdict: "PASS", Summary: "Do not merge this."}, "no-verdict"},
		{provider.Record{Verdict: "PASS", Summary: "Sound.", Answer: "- [P0] Refunds are unsigned"}, "no-verdict critical"},
		{provider.Record{Verdict: "PASS", Findings: notes(finding.Note{Severity: "dire", Title: "A hole"})}, "no-verdict medium"},
		{provider.Record{Verdict: "PASS"}, "empty"},
		{provider.Record{Verdict: "MAYBE", Summary: "Sound."}, "no-verdict"},
		{provider.Record{Verdict: "REVISE", Findings: notes(nit), Answer: report("PASS", "", nit, hole)}, "REVISE low critical"},
		{provider.Record{Findings: notes(hole)}, "REVISE critical"},
		{provider.Record{Findings: notes(nit)}, "no-verdict low"},
		{provider.Record{Outcome: provider.OutcomeFailed, Findings: notes(hole)}, "REVISE critical cut"},
		{provider.Record{Outcome: provider.OutcomeFailed, Verdict: "PASS", Summary: "Sound."}, "failed cut"},
	} {
		if c.given.Outcome == "" {
			c.given.Outcome = provider.OutcomeOK
		}
		r := returning(c.given).Run(t.Context(), asksForFindings, provider.Options{})
		if gist(r) != c.want {
			t.Errorf("%+v: got %s (%s), want %s", c.given, gist(r), r.Detail, c.want)
		}
		r.Duration++ // a coarse clock may have measured none
		// A function may hand on the record of another run.
		if diff := cmp.Diff(r, returning(r).Run(t.Context(), asksForFindings, provider.Options{})); diff != "" {
			t.Errorf("%+v, read twice:\n%s", c.given, diff)
		}
	}
}

func TestAFunctionsFindingsAreRedactedAndSigned(t *testing.T) {
	t.Parallel()
	const secret = "sk-made<up>-0123"
	leak := finding.Note{Severity: "Major", Line: 4, Body: "It logs " + secret, Reviewer: "someone"}
	given := provider.Record{Outcome: provider.OutcomeOK, Verdict: "REVISE", Summary: secret, Findings: []finding.Note{leak}}
	for _, failOn := range []agentsmode.Severity{"", "high"} {
		job := provider.Job{Work: provider.Work{Lane: "review.security"}, Route: readOnly("local"), FailOn: failOn}
		r := returning(given).Run(t.Context(), job, provider.Options{Env: []string{"API_KEY=" + secret}})
		const text = "It logs [redacted API_KEY]"
		want := []finding.Note{{Severity: "high", Line: 4, EndLine: 4, Title: text, Body: text, Reviewer: "local", Lane: "review.security"}}
		if diff := cmp.Diff(want, r.Findings); diff != "" || strings.Contains(fmt.Sprint(r), "sk-made") || !strings.Contains(r.Answer, text) {
			t.Errorf("%s\n%+v", diff, r)
		}
	}
}

func codexSays(message string) string {
	text, _ := json.Marshal(message)
	return standin.Print(`{"type":"item.completed","item":{"type":"agent_message","text":` + string(text) + `}}`)
}

func TestCodexsNotesAreNoAnswer(t *testing.T) {
	var (
		tool = standin.Print(`{"type":"item.started","item":{"type":"command_execution","command":"ls"}}`)
		plan = standin.Print(`{"type":"item.completed","item":{"type":"todo_list"}}`)
		done = standin.Print(`{"type":"turn.completed"}`)
	)
	note := func(verdict string, notes ...finding.Note) string {
		return codexSays(report(verdict, "I have yet to read the callers.", notes...))
	}
	for name, c := range map[string]struct{ body, want string }{
		"notes, then a pass":         {note("BLOCKED") + tool + note("REVISE") + codexSays(cleanPass) + plan + done, "PASS"},
		"a note, then a no":          {note("PASS") + tool + note("REVISE") + plan + done, "REVISE"},
		"a note, and no answer":      {note("PASS") + tool + done, "empty"},
		"a note, then a crash":       {note("BLOCKED") + tool + "exit 1", "failed"},
		"a grave note, then a pass":  {note("PASS", hole) + tool + codexSays(cleanPass) + done, "REVISE critical"},
		"a grave note, then a crash": {note("PASS", hole) + tool + "exit 1", "REVISE critical cut"},
		"a small note, then a pass":  {note("PASS", nit) + tool + codexSays(cleanPass) + done, "PASS low"},
		"a small note, and no more":  {note("PASS", nit) + tool + done, "no-verdict low cut"},
		"prose is no note":           {codexSays("GATE: REVISE") + tool + codexSays(cleanPass) + done, "no-verdict"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Script("codex", c.body)
			r := provider.Run(t.Context(), w.config(), asksForFindings, w.opts)
			if gist(r) != c.want || c.want == "failed" && r.Answer != "" {
				t.Errorf("got %s, want %s: %+v", gist(r), c.want, r)
			}
		})
	}
}

func FuzzReports(f *testing.F) {
	for _, seed := range []string{cleanPass, "```json\n", "### Critical\nNone", `{"a":`, "<!--", "| 0 high, [P3] x |"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		job := asksForFindings
		job.Strict = false
		for _, grave := range []string{report("PASS", "", hole), report("REVISE", ""), "- [P0] Refunds are unsigned"} {
			for _, answer := range []string{text + "\n\n" + grave + "\n\n" + cleanPass, grave + "\n\n" + text + "\n\n" + cleanPass} {
				if r := answering(t, job, answer); r.Verdict == "PASS" {
					t.Errorf("%q passes", answer)
				}
			}
		}
	})
}
