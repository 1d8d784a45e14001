package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
)

func TestReview(t *testing.T) {
	bin := standin.New(t)
	bin.Script("claude", standin.ClaudeAnswers("GATE: PASS"))
	bin.Script("codex", standin.CodexAnswers("A leak.\nGATE: REVISE"))
	for name, value := range map[string]string{
		"PATH": bin.Dir, "HOME": t.TempDir(), "XDG_STATE_HOME": t.TempDir(), "CLAUDE_BIN": "", "CODEX_BIN": "", "AGENTSMODE_HOST": "claude",
	} {
		t.Setenv(name, value)
	}
	project := dispatchtest.NewProject(t, agentsmode.HostClaude)
	t.Chdir(project.Dir)
	expect := func(code int, want string, args ...string) {
		t.Helper()
		var out strings.Builder
		if got := run(&out, &out, args); got != code || !strings.Contains(out.String(), want) {
			t.Errorf("%q exits %d with:\n%s", args, got, &out)
		}
	}

	expect(0, "In place of codex")
	expect(0, `local:  "A canned review by small-7b."`)
	if n := len(bin.Calls("claude")) + len(bin.Calls("codex")); n > 0 {
		t.Errorf("the demonstration started %d CLIs", n)
	}

	expect(2, "nothing to review", "HEAD")
	project.Write("new.txt", "new\n")
	expect(1, "> A leak.", "main")

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if prompt, _ := io.ReadAll(r.Body); strings.Contains(string(prompt), "+new") {
			fmt.Fprint(w, "GATE: PASS")
		}
	}))
	defer server.Close()
	expect(1, "local ended: ok PASS", "main", server.URL)
}
