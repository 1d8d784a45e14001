//go:build unix

package provider_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func alive(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}

func TestEachFaultHasItsOutcomeAndLeavesNothing(t *testing.T) {
	pass := standin.CodexAnswers("GATE: PASS")
	unfinished := `echo '{"type":"item.completed","item":{"type":"agent_message","text":"The quota code is fine."}}'`
	cases := map[string]struct {
		name    agentsmode.Provider
		body    string
		outcome provider.Outcome
		detail  string
	}{
		"missing":            {"codex", "", provider.OutcomeNotInstalled, "not on PATH"},
		"bad key":            {"codex", standin.CodexFails("unexpected status 401 Unauthorized"), provider.OutcomeNotAuthenticated, "401"},
		"bad key, claude":    {"claude", standin.ClaudeFails("Invalid API key"), provider.OutcomeNotAuthenticated, "Invalid API key"},
		"usage limit":        {"codex", standin.CodexFails("You’ve hit your usage limit."), provider.OutcomeRateLimited, "usage limit"},
		"limit on stderr":    {"codex", "echo 'last status: 429' >&2; exit 1", provider.OutcomeRateLimited, "429"},
		"no credit":          {"claude", standin.ClaudeFails("Credit balance is too low"), provider.OutcomeRateLimited, "Credit"},
		"429 as a line":      {"codex", "echo 'panic at main.rs line 429' >&2; exit 1", provider.OutcomeFailed, "exit status 1"},
		"silent":             {"codex", "true", provider.OutcomeEmpty, "no answer"},
		"blank":              {"claude", standin.ClaudeAnswers(" \n"), provider.OutcomeEmpty, "no answer"},
		"garbled":            {"claude", `echo '{"result": "GATE: PASS'`, provider.OutcomeFailed, "expected format"},
		"cut short":          {"codex", unfinished, provider.OutcomeFailed, "before its turn was completed"},
		"crash amid talk":    {"codex", unfinished + "; exit 1", provider.OutcomeFailed, "exit status 1"},
		"no verdict":         {"codex", standin.CodexAnswers("Looks fine."), provider.OutcomeNoVerdict, "no verdict"},
		"pass, then crash":   {"codex", pass + "exit 3", provider.OutcomeFailed, "exit status 3"},
		"endless":            {"codex", "yes 'GATE: PASS'", provider.OutcomeFailed, "printed more than"},
		"hang":               {"codex", "trap '' TERM; sleep 60 & echo $! >$PIDS\nwait", provider.OutcomeTimeout, "did not finish"},
		"child holds a pipe": {"codex", "sleep 60 & echo $! >$PIDS\n" + unfinished, provider.OutcomeFailed, "held its output open"},
	}
	if runtime.GOOS == "linux" {
		escaped := cases["child holds a pipe"]
		escaped.body = "setsid sh -c 'echo $$ >$PIDS; exec sleep 60' &\n" + unfinished
		cases["child leaves the group"] = escaped
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, pids := newWorld(t), filepath.Join(t.TempDir(), "pids")
			if w.opts.Env = w.Env("PIDS=" + pids); c.outcome == provider.OutcomeTimeout {
				w.opts.Timeout = time.Second
			}
			if c.body != "" {
				w.Script(string(c.name), c.body)
			}
			r := w.run(readOnly(c.name))
			if r.Outcome != c.outcome || !strings.Contains(r.Detail, c.detail) || r.Remedy == "" || r.Verdict != "" {
				t.Errorf("got %+v", r)
			}
			if text, err := os.ReadFile(pids); err == nil {
				if pid, _ := strconv.Atoi(strings.TrimSpace(string(text))); alive(pid) {
					t.Errorf("process %d is still there", pid)
				}
			} else if strings.Contains(c.body, "$PIDS") {
				t.Error(err)
			}
		})
	}
}

func TestAnAnswerThatCameInStands(t *testing.T) {
	const hang, holdPipe, crash = "sleep 60", "sleep 60 &", "exit 1"
	for name, c := range map[string]struct {
		route resolve.Route
		body  string
		want  resolve.Verdict
	}{
		"a no, then a hang":           {readOnly("codex"), standin.CodexAnswers("GATE: REVISE") + hang, "REVISE"},
		"a no, then a crash":          {readOnly("codex"), standin.CodexAnswers("GATE: REVISE") + crash, "REVISE"},
		"a pass, then a hang":         {readOnly("claude"), standin.ClaudeAnswers("GATE: PASS") + hang, "PASS"},
		"a pass, and a held pipe":     {readOnly("claude"), standin.ClaudeAnswers("GATE: PASS") + holdPipe, "PASS"},
		"a script's no, and exit 1":   {wrapper("ask"), "echo 'No rate limit here. GATE: REVISE'; " + crash, "REVISE"},
		"a script's no, and a write":  {wrapper("ask"), `echo x >"$PROJECT/x"; echo 'GATE: BLOCKED'`, "BLOCKED"},
		"a script's pass, and a hang": {wrapper("ask"), "echo 'GATE: PASS'; " + hang, "PASS"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.opts = provider.Options{Env: w.Env("PROJECT=" + w.project), Timeout: 2 * time.Second}
			for _, name := range []string{"codex", "claude", "ask"} {
				w.Script(name, c.body)
			}
			r := w.run(c.route)
			if r.Outcome != provider.OutcomeOK || r.Verdict != c.want || !strings.Contains(fmt.Sprint(r.Deviations), "stands, although") {
				t.Errorf("got %+v", r)
			}
			if cooldowns := provider.Probe(w.config(), w.opts).Cooldowns; len(cooldowns) > 0 {
				t.Errorf("it began %+v", cooldowns)
			}
		})
	}
}

func TestAWriterNeedsAProject(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.project = w.home
	w.Script("codex", standin.CodexAnswers("Done."))
	r := provider.Run(t.Context(), w.config(), provider.Job{Route: resolve.Route{Provider: "codex"}, Prompt: "Write."}, w.opts)
	if r.Outcome != provider.OutcomeFailed || len(w.Calls("codex")) > 0 {
		t.Errorf("got %+v", r)
	}
}

func TestARunIsPrivateAndTidy(t *testing.T) {
	w, temporary := newWorld(t), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	w.opts.Env = w.Env("CLAUDECODE=1", "AGENTSMODE_HOST=claude", "ANTHROPIC_API_KEY=sk-made-up-0123")
	w.Script("claude", `[ -z "$(ls -A)" ] || exit 1; mkdir d; : >d/f; chmod 500 d`+"\n"+standin.ClaudeAnswers("The key sk-made-up-0123 hit a rate limit (429).\nGATE: REVISE"))
	route := readOnly("claude")
	route.Model, route.Effort = "opus", "max"
	var transcript strings.Builder
	r := provider.Run(t.Context(), w.config(), provider.Job{Route: route, Prompt: "--help me", Transcript: &transcript}, w.opts)

	want := provider.Record{
		Candidate: "claude", Provider: "claude", Outcome: provider.OutcomeOK, Verdict: resolve.VerdictRevise,
		Answer:     "The key [redacted ANTHROPIC_API_KEY] hit a rate limit (429).\nGATE: REVISE",
		Executable: filepath.Join(w.Dir, "claude"), Model: "opus", Effort: "max",
		Duration: r.Duration, Tokens: provider.Tokens{Input: 11, Output: 7}, Deviations: []string{},
	}
	if diff := cmp.Diff(want, r); diff != "" {
		t.Error(diff)
	}
	call := w.Calls("claude")[0]
	if !strings.Contains(call.Stdin, w.project) || !strings.HasSuffix(call.Stdin, "--help me") || strings.Contains(fmt.Sprint(call.Args), "help me") {
		t.Errorf("the prompt and the project must come on standard input: %+v", call)
	}
	if !slices.Contains(call.Args, "--add-dir="+w.project) || !slices.Contains(call.Env, "AGENTSMODE_NO_WRITE=1") ||
		slices.Contains(call.Env, "CLAUDECODE=1") || slices.Contains(call.Env, "AGENTSMODE_HOST=claude") {
		t.Errorf("called with %+v", call)
	}
	if got := transcript.String(); strings.Contains(got, "sk-made-up") || !strings.Contains(got, "REVISE") {
		t.Errorf("transcript: %s", got)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestCancel(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Script("codex", "sleep 60")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for len(w.Calls("codex")) == 0 && ctx.Err() == nil {
			time.Sleep(time.Millisecond)
		}
		cancel()
	}()
	if r := provider.Run(ctx, w.config(), provider.Job{Route: readOnly("codex")}, w.opts); r.Outcome != provider.OutcomeCancelled {
		t.Errorf("got %+v", r)
	}
}

func TestAKillLeavesNothing(t *testing.T) {
	if os.Getenv("PIDS") != "" { // this is the process to be killed
		w := newWorld(t)
		w.opts.Env = w.Env("PIDS=" + os.Getenv("PIDS"))
		w.Script("codex", "sleep 0.3; sleep 60 & echo $! >$PIDS; wait") // the watchdog learns of it just after it starts
		w.run(readOnly("codex"))
		return
	}
	t.Parallel()
	temporary := t.TempDir()
	pids := filepath.Join(temporary, "pids")
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAKillLeavesNothing$")
	victim.Env = append(os.Environ(), "PIDS="+pids, "TMPDIR="+temporary)
	if err := victim.Start(); err != nil {
		t.Fatal(err)
	}
	await := func(what string, done func() bool) {
		for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("still waiting for %s", what)
			}
		}
	}
	folders := func() int {
		found, _ := filepath.Glob(filepath.Join(temporary, "agentsmode-*"))
		return len(found)
	}
	var grandchild int
	await("the run to start", func() bool {
		text, _ := os.ReadFile(pids)
		grandchild, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return grandchild != 0 && folders() == 1
	})
	_, _ = victim.Process.Kill(), victim.Wait()
	await("the provider's child to end", func() bool { return !alive(grandchild) })
	await("the neutral folder to go", func() bool { return folders() == 0 })
}

func TestUserAdapter(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.home, ".agents-mode.yaml", "adapters:\n  mine: {command: [my-agent, 'a b'], modelArgs: [--model, '{model}'], readOnlyArgs: [--safe], writeArgs: [--edit]}\n")
	w.Script("my-agent", "echo 'GATE: PASS'")
	route := readOnly("mine")
	route.Model, route.Effort = "big", "high"
	r := w.run(route)
	if diff := cmp.Diff([]string{"a b", "--safe", "--model", "big"}, w.Calls("my-agent")[0].Args); diff != "" || r.Verdict != resolve.VerdictPass {
		t.Errorf("%s\n%+v", diff, r)
	}
	if diff := cmp.Diff([]string{"mine has no way to be given the effort high"}, r.Deviations); diff != "" {
		t.Error(diff)
	}
	for _, route.Model = range []string{"--yolo", `x" y`, "a&b"} {
		if r := w.run(route); r.Outcome != provider.OutcomeFailed || len(w.Calls("my-agent")) != 1 {
			t.Errorf("%q reached the command line: %+v", route.Model, r)
		}
	}
}

func TestExecutableVariableAndPowerShell(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Script("other-codex", standin.CodexAnswers("GATE: PASS"))
	w.opts.Env = w.Env("CODEX_BIN=other-codex")
	if r := w.run(readOnly("codex")); r.Executable != filepath.Join(w.Dir, "other-codex") {
		t.Errorf("got %+v", r)
	}
	w.write(w.home, "ask.ps1", "")
	script := filepath.Join(w.home, "ask.ps1")
	if r := w.run(wrapper(script)); r.Outcome != provider.OutcomeNotInstalled {
		t.Errorf("with no PowerShell: %+v", r)
	}
	w.Script("powershell", "echo 'GATE: PASS'")
	if r := w.run(wrapper(script)); r.Outcome != provider.OutcomeOK || !slices.Contains(w.Calls("powershell")[0].Args, script) {
		t.Errorf("got %+v", r)
	}
}

func TestAWrapperThatWritesIsVoid(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Script("ask", "echo x >"+standin.Quote(w.project)+"/notes.txt; echo 'GATE: PASS'")
	if r := w.run(wrapper("ask")); r.Outcome != provider.OutcomeFailed || r.Verdict != "" || !strings.Contains(r.Detail, "notes.txt (created)") {
		t.Errorf("got %+v", r)
	}
	job := provider.Job{Route: wrapper("ask"), Shared: []string{"*.txt"}}
	if r := provider.Run(t.Context(), w.config(), job, w.opts); r.Outcome != provider.OutcomeOK {
		t.Errorf("with the file shared: %+v", r)
	}
}

func TestAPromptCanComeInAFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.home, ".agents-mode.yaml", "adapters: {mine: {command: [my-agent, '--prompt={promptFile}']}}")
	w.Script("my-agent", `[ -z "$(ls -A)" ] && grep -q 'Review this' "${1#--prompt=}" && echo 'GATE: PASS'`)
	r, call := w.run(readOnly("mine")), w.Calls("my-agent")[0]
	_, err := os.Stat(strings.TrimPrefix(call.Args[0], "--prompt="))
	if r.Verdict != resolve.VerdictPass || call.Stdin != "" || !os.IsNotExist(err) {
		t.Errorf("got %+v after %+v; the file: %v", r, call, err)
	}
}

func TestACopilotOfYourOwnInheritsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.home, ".agents-mode.yaml", "adapters: {copilot: {command: [copilot, -s]}}")
	w.Script("copilot", `echo '{"type":"note"}'; echo 'GATE: PASS'`)
	if r := w.run(readOnly("copilot")); r.Verdict != resolve.VerdictPass || !slices.Equal(w.Calls("copilot")[0].Args, []string{"-s"}) {
		t.Errorf("got %+v after %+v", r, w.Calls("copilot"))
	}
}
