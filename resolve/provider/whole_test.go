//go:build unix

package provider_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/agentsmode/agents-mode/internal/answer"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func TestOnlyAnAnswerThatIsKnownToBeWholeIsNotCutOff(t *testing.T) {
	const hang, crash, no = "exec sleep 60", "exit 1", "GATE: REVISE"
	codex, claude, script := readOnly("codex"), readOnly("claude"), wrapper("ask")
	claudeSays := standin.Print(`{"type":"assistant","message":{"content":[{"type":"text","text":"` + no + `"}]}}`)
	for name, c := range map[string]struct {
		route      resolve.Route
		body, want string
	}{
		"a turn, then a hang":          {codex, standin.CodexAnswers(no) + hang, "REVISE"},
		"a turn, then a crash":         {codex, standin.CodexAnswers(no) + crash, "REVISE"},
		"a message, then a hang":       {codex, codexSays(no) + hang, "REVISE cut"},
		"a message, then a crash":      {codex, codexSays(no) + crash, "REVISE cut"},
		"a message, and no more":       {codex, codexSays(no), "REVISE cut"},
		"a message, then a limit":      {codex, codexSays(no) + standin.CodexFails("You've hit your usage limit."), "REVISE cut"},
		"a remark, then a crash":       {codex, codexSays("The lock leaks.") + crash, "failed cut"},
		"a message, then an error":     {claude, claudeSays + standin.ClaudeFails("API Error: 500"), "REVISE cut"},
		"a torn result":                {claude, standin.Print(`{"type":"result","result":"A leak.\n` + no), "REVISE cut"},
		"an error alone":               {claude, standin.ClaudeFails("API Error: 500"), "failed"},
		"a script's no":                {script, standin.Print(no), "REVISE"},
		"a script's no, then a crash":  {script, standin.Print(no) + crash, "REVISE cut"},
		"a script's no, then a hang":   {script, standin.Print(no) + hang, "REVISE"},
		"a script's pass, then a hang": {script, standin.Print("GATE: PASS") + hang, "PASS"},
		"a script hangs amid its list": {script, standin.Print(no+"\n1. The lock") + hang, "REVISE cut"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			if strings.HasSuffix(c.body, hang) {
				w.opts.Timeout = time.Second
			}
			for _, name := range []string{"codex", "claude", "ask"} {
				w.Script(name, c.body)
			}
			if r := w.run(c.route); gist(r) != c.want {
				t.Errorf("got %s, want %s: %+v", gist(r), c.want, r)
			}
		})
	}
	for outcome, want := range map[provider.Outcome]string{"ok": "REVISE", "cancelled": "REVISE cut", "timeout": "REVISE cut", "rate-limited": "REVISE cut"} {
		if r := returning(provider.Record{Outcome: outcome, Answer: no}).Run(t.Context(), asksForFindings, provider.Options{}); gist(r) != want {
			t.Errorf("a function that ends as %s: %+v", outcome, r)
		}
	}
}

// padded returns an answer of a size, with blank lines ahead of its ending.
func padded(size int, start, ending string) string {
	return start + strings.Repeat("\n", size-len(start)-len(ending)) + ending
}

func TestAnAnswerAboveTheLimitIsRefused(t *testing.T) {
	t.Parallel()
	const start = "I'll read it."
	w := newWorld(t)
	file := filepath.Join(t.TempDir(), "answer")
	w.Script("ask", "cat "+standin.Quote(file))
	for _, c := range []struct{ answer, want string }{
		{padded(answer.MaxBytes, start, "GATE: PASS"), "PASS"},
		{padded(answer.MaxBytes+1, start, "GATE: PASS"), "failed cut"},
		{padded(answer.MaxBytes+1, start, "GATE: REVISE"), "REVISE cut"},
		{padded(answer.MaxBytes, start, "GATE: REVISE") + padded(answer.MaxBytes, "", start), "failed cut"},
		{strings.Repeat("It is all sound. ", 20<<20/17) + "\nGATE: PASS", "failed cut"},
	} {
		if err := os.WriteFile(file, []byte(c.answer), 0o600); err != nil {
			t.Fatal(err)
		}
		for who, r := range map[string]provider.Record{"script": w.run(wrapper("ask")), "function": answering(t, asksForFindings, c.answer)} {
			isRefused := strings.Contains(r.Detail, "longer than 512 KiB") && r.Answer != "" // so that no other provider replaces it
			if gist(r) != c.want || r.Outcome == provider.OutcomeFailed && !isRefused || len(r.Answer) > answer.MaxBytes {
				t.Errorf("a %s's %d bytes: got %s (%s), want %s", who, len(c.answer), gist(r), r.Detail, c.want)
			}
		}
	}
	given := provider.Record{Outcome: provider.OutcomeOK, Verdict: "PASS", Findings: []finding.Note{{Body: strings.Repeat("a", answer.MaxBytes+1)}}}
	if r := returning(given).Run(t.Context(), asksForFindings, provider.Options{}); gist(r) != "failed cut" {
		t.Errorf("long findings: got %s", gist(r))
	}
	if got := provider.ParseVerdict(padded(answer.MaxBytes+1, start, "GATE: PASS")); got != "" {
		t.Errorf("ParseVerdict gives %s", got)
	}
}

// BenchmarkLongAnswers compares the longest answers that are read with one that is forty times as long, and refused.
func BenchmarkLongAnswers(b *testing.B) {
	const prose = "- pay.go:31 trusts the price that the client sends, which is `not` checked.\n"
	for _, c := range []struct {
		name, unit string
		size       int
	}{
		{"prose", prose, answer.MaxBytes}, {"reports", report("PASS", "Sound.", nit) + "\n", answer.MaxBytes},
		{"fields", `"severity":"low",`, answer.MaxBytes}, {"tags", "High: 0, ", answer.MaxBytes}, {"braces", `{"a":x`, answer.MaxBytes},
		{"tag lines", "[low]\n", answer.MaxBytes}, {"labels", "GATE: `a` \"b\" ", answer.MaxBytes}, {"refused", prose, 40 * answer.MaxBytes},
	} {
		text := strings.Repeat(c.unit, c.size/len(c.unit))
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				answering(b, asksForFindings, text)
			}
		})
	}
}
