package mcpserver_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

var anyJob = dispatchtest.Match{}

func TestReviewGivesFindingsAndThenPasses(t *testing.T) {
	w := newWorld(t)
	note := finding.Note{Severity: "high", File: "change.txt", Line: 1, Title: "SQL injection", Body: "Bind the name."}
	w.Script(anyJob, dispatchtest.Findings(resolve.VerdictRevise, note), dispatchtest.Findings(resolve.VerdictPass))
	const args = `{"committed": true}`

	w.expect("review_check", args, false, `"gate":"BLOCKED"`, `"not-reviewed"`, "call review")
	result := w.expect("review", args, false, `"gate":"REVISE"`, `"file":"change.txt"`, "Bind the name.", "Mend what")
	if prose := result.Content[1].(*mcp.TextContent).Text; !strings.Contains(prose, "Bind the name.") {
		t.Errorf("the prose lacks the finding:\n%s", prose)
	}
	w.expect("review", args, false, `"reused":true`, "Bind the name.")
	w.expect("review_check", args, false, `"gate":"REVISE"`, "Bind the name.")
	w.expectJobs(1)

	w.Commit("change.txt", "Mended.\n")
	w.Write("scratch.txt", "Not committed.\n")
	w.expect("review", args, false, `"gate":"PASS"`, `"remedy":""`)
	w.expect("review_check", args, false, `"gate":"PASS"`)
	w.expect("review_check", `{}`, false, `"gate":"BLOCKED"`)
	w.Git("switch", "main")
	w.expect("review_check", `{"head": "topic", "committed": true}`, false, `"gate":"PASS"`)
}

func TestReviewPassesItsArgumentsOn(t *testing.T) {
	w := newWorld(t)
	w.Commit("notes/long.txt", "Left out.\n")
	w.Always(anyJob, dispatchtest.Revise("The lock is never released."))
	w.expect("review", `{"base": "main", "lanes": ["review.security"], "task": "Mind the lock.", "exclude": ["notes/**"]}`, false,
		`"lane":"review.security"`, `"reason":"excluded"`, "The lock is never released.")
	if prompt := w.Jobs()[0].Prompt; !strings.Contains(prompt, "Mind the lock.") || strings.Contains(prompt, "Left out.") {
		t.Errorf("the prompt is:\n%s", prompt)
	}
	w.expect("review", `{"commit": "HEAD", "committed": true}`, false, "the commit ")
	w.expect("review", `{"commit": "HEAD", "base": "main"}`, true, "not both")
	w.expect("review", `{"base": "mian"}`, true, "mian")
	w.expect("review_check", `{"lanes": ["worker.default-implementation"]}`, true, "no lane that reviews")
}

func TestReviewWithNoVerdictIsAnError(t *testing.T) {
	w := newWorld(t)
	w.Always(anyJob, dispatchtest.Reply{Outcome: provider.OutcomeNotAuthenticated, Detail: "not logged in"})
	w.expect("review", `{}`, true, `"outage":true`, "not logged in", "not approved")
}

func TestReviewCheckNamesNoToolThatIsMissing(t *testing.T) {
	w := newWorld(t)
	w.connect(false)
	w.expect("review_check", `{}`, false, "`agentsmode review`")
}

func TestAToolWorksInTheFolderThatItIsGiven(t *testing.T) {
	w := newWorld(t)
	w.Always(anyJob, dispatchtest.Findings(resolve.VerdictPass))
	worktree := filepath.Join(t.TempDir(), "worktree")
	w.Git("worktree", "add", "-b", "other", worktree, "topic")
	w.Commit("more.txt", "Only the session's checkout has this.\n")
	args := fmt.Sprintf(`{"committed": true, "folder": %q}`, worktree)

	w.expect("review", args, false, `"gate":"PASS"`)
	w.expect("review_check", args, false, `"gate":"PASS"`)
	w.expect("review_check", `{"committed": true}`, false, `"gate":"BLOCKED"`)
	w.expect("brief", `{"folder": "nowhere"}`, true, "no such folder")
	w.expect("coding_agent_run", fmt.Sprintf(`{"task": "Write.", "folder": %q}`, t.TempDir()), true, "not of this session's repository")
	w.expectJobs(1)
}
