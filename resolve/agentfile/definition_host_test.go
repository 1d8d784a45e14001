package agentfile_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
)

func withHead(t *testing.T, head string) agentfile.Definition {
	t.Helper()
	return definitionOf(t, "---\ndescription: Helps.\n"+head+"\n---\n")
}

func TestANameCanMakeAReviewer(t *testing.T) {
	for head, want := range map[string]string{
		"name: code-reviewer":                                    "reviewer review.pre-pr its name ends in reviewer",
		"name: Design Review":                                    "reviewer review.pre-pr its name ends in review",
		"name: SEO_AUDITOR":                                      "reviewer review.pre-pr its name ends in auditor",
		"name: licenceAudit":                                     "reviewer review.pre-pr its name ends in audit",
		"name: reviewer\nlane: review.security":                  "reviewer review.security its name ends in reviewer",
		"name: security-reviewer":                                "reviewer review.security ",
		"name: code-reviewer\nfamily: worker":                    "worker worker.default-implementation ",
		"name: security-auditor":                                 "reviewer review.security its name ends in auditor",
		"name: AccessibilityAudit":                               "reviewer review.ui-visual-correctness its name ends in audit",
		"name: code-review-preshipment":                          "reviewer review.pre-pr its name has the word review",
		"name: code-review-fixer":                                "worker worker.default-implementation ",
		"name: audit-log":                                        "worker worker.default-implementation ",
		"name: fix-review-notes\nlane: worker.ui-implementation": "worker worker.ui-implementation ",
		"name: preview":                                          "worker worker.default-implementation ",
		"name: review-fixer":                                     "worker worker.default-implementation ",
	} {
		d := withHead(t, head)
		wantEqual(t, head, diag.List{}, d.Diagnostics)
		reason, _, _ := strings.Cut(d.FamilyReason, ",")
		wantEqual(t, head, want, fmt.Sprint(d.Family, " ", d.Lane, " ", reason))
	}
	d := withHead(t, "name: docs-audit\nlane: worker.default-implementation")
	if d.Err == nil || !strings.Contains(d.Err.Error(), "its name ends in audit") {
		t.Errorf("a reviewer on a worker's lane: %v", d.Err)
	}
}

func TestWhatClaudeCodeReadsOtherwise(t *testing.T) {
	for _, c := range []struct {
		keys     string
		readOnly bool
		want     string
	}{
		{"tools: Read, Bash(git log:*), mcp__docs__find, NewTool", true, ""},
		{"tools: '*'\nmemory: project", false, ""},
		{"tools: Read\nmemory: false", true, ""},
		{"tools: Read\nmemory: user", true, "5: a is read-only, but memory gives it Write and Edit"},
		{"tools: read, grep", true, "4: Claude Code grants no tool for read, grep in tools; write Read, Grep"},
		{"tools: [Read, web_fetch, BASH(ls)]", true, "write WebFetch, Bash"},
		{"tools: Read, git", true, "no tool for git in tools; use its own names"},
		{"disallowedTools: write, edit", true, "takes away no tool for write, edit"},
		{"tools: all", false, "leave tools out"},
		{"tools: All tools", false, "leave tools out"},
		{"disallowed-tools: Write, Edit", true, `ignores the key "disallowed-tools"`},
	} {
		d := withHead(t, "name: a\n"+c.keys)
		wantEqual(t, c.keys, c.readOnly, d.ReadOnly)
		found := agentfile.Definitions{d}.Lint()
		right := len(found) == 1 && found.Err() == nil &&
			strings.Contains(fmt.Sprintf("%d: %s; %s", found[0].Line, found[0].Message, found[0].Remedy), c.want)
		if c.want == "" && len(found) > 0 || c.want != "" && !right {
			t.Errorf("%s: want %q, got %v", c.keys, c.want, found)
		}
	}
}

func TestAProjectManagerThatWritesReplacesOurs(t *testing.T) {
	for keys, want := range map[string]string{
		"tools: Read, Write":           "project-manager owner  false [Read Write] warning:risky-value:4",
		"tools: '*'":                   "project-manager owner  false [*] warning:risky-value:4",
		"tools: Edit\nreadOnly: false": "project-manager owner  false [Edit]",
		"tools: Edit\nreadOnly: true":  "project-manager error:invalid-value:4",
	} {
		wantEqual(t, keys, want, roleOutline(withHead(t, "name: project-manager\n"+keys)))
	}
}

func TestMarkdownAloneIsNoRole(t *testing.T) {
	cfg, dir := roleProject(t,
		"contracts/worker.md", "# Hand-offs\n\nEach role starts so:\n\n```yaml\n---\nname: x\n---\n```\n",
		"legacy.md", "Caf\xe9 rules.\r\n", "empty.md", "",
		"worker.md", "---\nname: worker\ndescription: Works.\n---\n")
	found := agentfile.ReadDefinitions(cfg)
	wantEqual(t, "definitions", 1, len(found))
	wantEqual(t, "lint", diag.List{}, found.Lint())
	named := agentfile.ReadDefinitions(cfg, filepath.Join(dir, "empty.md"))
	wantEqual(t, "named", "empty error:syntax:1", roleOutline(named[0]))
	for _, misplaced := range []string{"# Scout\n\n---\nname: a\n---\n", "name: a\ntools: Read\n---\n", "```\n---\nname: a\n---\n```"} {
		wantEqual(t, misplaced, "a error:syntax:1", roleOutline(definitionOf(t, misplaced)))
	}
}
