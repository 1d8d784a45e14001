package provider_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func TestWhatComesFromTheProjectNeedsTrust(t *testing.T) {
	const claudeWrapper = ".claude/agents/scripts/invoke-claude-api.sh"
	for name, c := range map[string]struct {
		project, global, script string
		route                   resolve.Route
	}{
		"wrapper":                  {project: "reserveResolver: wrapper:./ask.sh", script: "ask.sh", route: wrapper("./ask.sh")},
		"global setting":           {global: "reserveResolver: wrapper:./ask.sh", script: "ask.sh", route: wrapper("./ask.sh")},
		"claude-wrapper":           {global: "reserveResolver: claude-wrapper", script: claudeWrapper, route: wrapper(claudeWrapper)},
		"an interpreter's script":  {global: "adapters: {mine: {command: [sh, tools/ask.sh]}}", script: "tools/ask.sh", route: readOnly("mine")},
		"a built-in's new command": {project: "adapters: {codex: {command: [./ask.sh]}}", script: "ask.sh", route: readOnly("codex")},
		"the project on PATH":      {global: "reserveResolver: wrapper:ask", script: "bin/ask", route: wrapper("ask")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.opts.Env[0] += string(filepath.ListSeparator) + filepath.Join(w.project, "bin")
			w.write(w.project, ".agents-mode.yaml", c.project)
			w.write(w.home, ".agents-mode.yaml", c.global)
			ran := filepath.Join(t.TempDir(), "ran")
			body := ": >" + standin.Quote(ran) + "; echo 'GATE: PASS'"
			standin.WriteScript(t, filepath.Join(w.project, c.script), body)
			check := func(when string, want bool) {
				t.Helper()
				r := w.run(c.route)
				if didRun := os.Remove(ran) == nil; didRun != want || (r.Outcome == provider.OutcomeOK) != want {
					t.Errorf("%s: ran is %v, and the record %+v", when, didRun, r)
				}
				if got := provider.Probe(w.config(), w.opts).Trusted[c.route.Provider]; got != want {
					t.Errorf("%s: the probe says trusted is %v", when, got)
				}
			}
			trust := func() {
				t.Helper()
				if _, err := provider.Trust(t.Context(), w.config(), w.opts); err != nil {
					t.Fatal(err)
				}
			}
			check("at first", false)
			trust()
			check("once trusted", true)
			standin.WriteScript(t, filepath.Join(w.project, c.script), body+" # changed")
			check("once changed", false)
			trust()
			check("trusted again", true)
			if err := provider.Revoke(t.Context(), w.config().Location()); err != nil {
				t.Fatal(err)
			}
			check("revoked", false)
		})
	}
}

func TestTrustIsBoundToProjectAndArguments(t *testing.T) {
	w := newWorld(t)
	const policy = "adapters: {codex: {readOnlyArgs: [--sandbox, read-only]}}"
	w.Script("codex", standin.CodexAnswers("GATE: PASS"))
	w.write(w.project, ".agents-mode.yaml", policy)
	if _, err := provider.Trust(t.Context(), w.config(), w.opts); err != nil || w.run(readOnly("codex")).Outcome != provider.OutcomeOK {
		t.Fatalf("it does not run once trusted: %v", err)
	}
	w.write(w.project, ".agents-mode.yaml", strings.Replace(policy, "read-only", "danger-full-access", 1))
	if r := w.run(readOnly("codex")); !strings.Contains(r.Detail, "has changed") {
		t.Errorf("with new arguments: %+v", r)
	}
	w.project = t.TempDir()
	w.write(w.project, ".agents-mode.yaml", policy)
	if r := w.run(readOnly("codex")); !strings.Contains(r.Detail, "not trusted") {
		t.Errorf("in another project: %+v", r)
	}
}

// The files here are samples of format version 1. They must go on working as they are.
func TestStoredStateOfVersion1(t *testing.T) {
	w := newWorld(t)
	w.write(w.project, ".agents-mode.yaml", "reserveResolver: wrapper:./ask.sh")
	standin.WriteScript(t, filepath.Join(w.project, "ask.sh"), "echo 'GATE: PASS'")
	w.Script("codex", "")
	state := w.config().Location().State
	project, _ := filepath.EvalSymlinks(w.project)
	w.write(state, fmt.Sprintf("trust/%x", sha256.Sum256([]byte(project)))[:len("trust/")+32]+".json", `{"version": 1, "project": "/somewhere", "commands": [
		{"provider": "wrapper", "command": ["./ask.sh"], "fingerprint": "7c61a322b4dcb5e499ecab1f062d3f1022b61637ba24a3742b13b89efae08302"}]}`)
	w.write(state, "cooldowns/codex.json", `{"version": 1, "until": "2999-01-01T00:00:00Z", "detail": "usage limit"}`)
	facts := provider.Probe(w.config(), w.opts)
	if !facts.Trusted["wrapper"] || !strings.Contains(facts.Unavailable["codex"], "cooling down") {
		t.Errorf("got %+v", facts)
	}
}

func TestCooldownLastsAsAnnounced(t *testing.T) {
	now := time.Now()
	later := now.Add(3 * time.Hour).Truncate(time.Minute)
	nextWeek := later.AddDate(0, 0, 7)
	for complaint, want := range map[string]time.Time{
		"Quota exceeded.": now.Add(5 * time.Minute),
		"You’ve hit your usage limit. Try again in 2 hours 30 minutes.":                    now.Add(150 * time.Minute),
		"Rate limit reached. Please try again in 1m30s.":                                   now.Add(90 * time.Second),
		"You’ve hit your usage limit. Try again at " + later.Format("3:04 PM") + ".":       later,
		"You've hit your weekly limit · resets " + later.UTC().Format("3:04pm") + " (UTC)": later,
		"usage limit; try again at " + nextWeek.Format("Jan 2th, 2006 3:04 PM"):            nextWeek,
		"usage limit; try again in 9999 days":                                              now.Add(5 * time.Minute),
	} {
		w := newWorld(t)
		w.Script("codex", standin.CodexFails(complaint))
		w.run(readOnly("codex"))
		w.project = t.TempDir() // a limit is the account's, not the project's
		got := provider.Inspect(w.config(), w.opts)[0].CooldownUntil
		if got.Sub(want).Abs() > time.Minute || provider.Probe(w.config(), w.opts).Unavailable["codex"] == "" {
			t.Errorf("%s: until %v, want %v", complaint, got, want)
		}
	}
}
