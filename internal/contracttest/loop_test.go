package contracttest_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/internal/contracttest"
	"github.com/agentsmode/agents-mode/resolve/loop"
)

func TestCodexMendsWhatClaudeFinds(t *testing.T) {
	t.Parallel()
	const (
		faulty = "mean = lambda xs: sum(xs) / len(xs)"
		mended = "mean = lambda xs: sum(xs) / max(len(xs), 1)"
		title  = "An empty list divides by zero"
		house  = "We indent with three spaces."
	)
	w := contracttest.New(t, func(req contracttest.Request) contracttest.Reply {
		code := faulty
		switch {
		case req.API == contracttest.APIMessages && strings.Contains(req.Text, "+"+mended):
			return findingsAs(req, reportOf("PASS", ""))
		case req.API == contracttest.APIMessages:
			return findingsAs(req, reportOf("REVISE", title))
		case len(req.ToolResults) > 0:
			return contracttest.Reply{Text: "I wrote mean.py.\n\nGATE: PASS"}
		case strings.Contains(req.Text, title):
			code = mended
		}
		input := fmt.Sprintf(`{"login":false,"cmd":%q}`, "echo '"+code+"' > mean.py")
		return contracttest.Reply{Call: &contracttest.ToolCall{Name: "exec_command", Input: input}}
	})
	w.Commit(t, "AGENTS.md", house+"\n")
	w.Git(t, "switch", "--create", "topic")
	command, item := contracttest.Build(t), filepath.Join(w.Project, "work", "mean")

	out, exit := w.Run(t, command, "run", "--role", "backend-engineer", "--provider", "codex", "--task", "Write a mean.",
		"--gate", "test -s mean.py", "--review", "--work-item", item, "--json")
	var result loop.Result
	if err := json.Unmarshal([]byte(out), &result); err != nil || exit != 0 || result.RoundsUsed != 2 {
		t.Fatalf("exit %d (%v):\n%s", exit, err, out)
	}
	if got := read(t, filepath.Join(w.Project, "mean.py")); got != mended+"\n" {
		t.Errorf("mean.py holds %q", got)
	}
	if !strings.Contains(w.Last(t, contracttest.APIResponses).Text, house) {
		t.Error("the worker did not get AGENTS.md")
	}
	for _, check := range [][]string{{"review", "--check"}, {"ledger", "check", item}} {
		if out, exit := w.Run(t, command, check...); exit != 0 {
			t.Errorf("%s exited with %d:\n%s", check, exit, out)
		}
	}
}
