package hook_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/cmd/agentsmode/internal/hook"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/review"
)

const (
	policyFile = ".agents-mode.yaml"
	authRule   = "externalRequirements:\n  review.security:\n    paths: [\"auth/**\"]\n"
)

// TestMain keeps the user's git settings from the hook, which runs git in this process's environment.
func TestMain(m *testing.M) {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "GIT_DIR"} {
		_ = os.Unsetenv(name) // the names are valid
	}
	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	m.Run()
}

type project struct {
	*dispatchtest.Project
	t *testing.T
}

// newProject has a policy on main, which origin has too. The branch topic is harmless,
// and login, which is checked out, changes auth/login.go.
func newProject(t *testing.T, policy string) project {
	t.Helper()
	p := project{dispatchtest.NewProject(t, agentsmode.HostClaude), t}
	p.Options.Project = ""
	p.Git("switch", "main")
	p.Commit(policyFile, policy)
	p.Git("rebase", "main", "topic")
	remote := filepath.Join(t.TempDir(), "remote.git")
	p.Git("init", "--bare", remote)
	p.Git("remote", "add", "origin", remote)
	p.Git("push", "--set-upstream", "origin", "main")
	p.Git("switch", "--create", "login", "main")
	p.Commit("auth/login.go", "package auth\n")
	return p
}

type answer struct {
	HookEventName, PermissionDecision, PermissionDecisionReason, AdditionalContext string
}

func (p project) ask(name, tool string, input map[string]string) (answer, error) {
	p.t.Helper()
	event := must(json.Marshal(map[string]any{"hook_event_name": name, "cwd": p.Dir, "tool_name": tool, "tool_input": input}))
	var out bytes.Buffer
	err := hook.Answer(p.t.Context(), p.Options, bytes.NewReader(event), &out)
	if out.Len() == 0 {
		return answer{}, err
	}
	var reply struct{ HookSpecificOutput answer }
	must(0, json.Unmarshal(out.Bytes(), &reply))
	a := reply.HookSpecificOutput
	isDenial := a.PermissionDecision == "deny" && a.PermissionDecisionReason != ""
	if a.HookEventName != name || !isDenial && a.PermissionDecision != "" || len(a.PermissionDecisionReason+a.AdditionalContext) > 10_000 {
		p.t.Errorf("no host may be told this: %s", &out)
	}
	return a, err
}

// expect holds a command to be denied in words that include each of wants. With none, it must draw no answer.
func (p project) expect(command string, wants ...string) {
	p.t.Helper()
	got := must(p.ask("PreToolUse", "Bash", map[string]string{"command": command}))
	if len(wants) == 0 && got != (answer{}) {
		p.t.Errorf("%s: want no answer, got %+v", command, got)
	}
	wantAll(p.t, command, got.PermissionDecisionReason, wants...)
}

func wantAll(t *testing.T, subject, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%s: no %q in %q", subject, want, got)
		}
	}
}

// review has every reviewer give one reply.
func (p project) review(opts review.Options, reply dispatchtest.Reply) {
	p.t.Helper()
	cfg := must(agentsmode.Load(p.Options))
	providers := dispatchtest.New(p.t, cfg)
	providers.Always(dispatchtest.Match{}, reply)
	opts.Dispatch = providers.Options()
	must(review.Run(p.t.Context(), cfg, opts))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
