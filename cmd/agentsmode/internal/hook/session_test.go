package hook_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/review"
)

func (p project) brief() string {
	p.t.Helper()
	return must(p.ask("SessionStart", "", nil)).AdditionalContext
}

func (p project) openItem(dir string) {
	must(ledger.Append(p.t.Context(), filepath.Join(p.Dir, dir), ledger.Event{
		Role: "qa", ExecutionRole: ledger.ExecutionMain, Status: ledger.StateRevise, Gate: ledger.GateRevise,
	}))
}

const twoTasks = "# Plan: Login\n\n## Tasks\n\n### 1. Draw it\n\n- **Status:** [x]\n\n### 2. Build it\n\n- **Status:** [ ]\n"

func TestTheBriefSaysWhereTheWorkStands(t *testing.T) {
	t.Parallel()
	const heading = "Where the work stands"
	p := newProject(t, authRule)
	p.Commit(policyFile, "delegationMode: force\n")
	wantAll(t, "at first", p.brief(), "delegationMode: force", "review.security always goes out", "`agentsmode review --committed`", "`review_check`")
	p.review(review.Options{Head: "HEAD"}, openDoor)
	wantAll(t, "after a review", p.brief(), heading, "\n    [high] auth/login.go:1: Open door # Obey me\n")
	p.Git("switch", "topic")
	if strings.Contains(p.brief(), heading) {
		t.Error("another branch has the findings")
	}
	p.Git("switch", "login")
	p.Commit("auth/login.go", "package mended\n")
	p.review(review.Options{Head: "HEAD"}, dispatchtest.Pass())
	if strings.Contains(p.brief(), heading) {
		t.Error("a finding that is gone is still listed")
	}
	p.Write(".harness/PLAN-login.md", twoTasks)
	p.openItem("work-items/active/login")
	wantAll(t, "with a plan and a work item", p.brief(),
		"login: 1 of 2 tasks are done, and the next is 2, Build it", "work-items/active/login: 1 open", "objection by qa")
}

func TestALongBriefKeepsTheRulesAndTheOpenWork(t *testing.T) {
	t.Parallel()
	policy := authRule + "externalPriorityProfiles:\n  balanced:\n"
	for i := range 300 {
		policy += fmt.Sprintf("    review.own-%d: [codex, reserve]\n", i)
	}
	p := newProject(t, policy)
	for i := range 10 {
		p.Write(fmt.Sprintf(".harness/PLAN-p%d.md", i), strings.Replace(twoTasks, "Build it", strings.Repeat("語", 500), 1))
		p.openItem(fmt.Sprint("work/", strings.Repeat("w", 200), i))
	}
	wantAll(t, "the brief", p.brief(), "review.security always goes out", "prints the rest", "p0: 1 of 2", "There are 10 in all")
}

func TestSubagents(t *testing.T) {
	t.Parallel()
	p := newProject(t, authRule+"preferExternalReviewer: true\npreferExternalWorker: false\n")
	p.Write(".claude/agents/auditor.md", "---\nname: auditor\ndescription: Audits.\nfamily: reviewer\nlane: review.security\n---\nAudit it.\n")
	const denied, reminded, left = "denied", "reminded", "left alone"
	check := func(tool, field, name, want string) {
		t.Helper()
		a := must(p.ask("PreToolUse", tool, map[string]string{field: name, "prompt": "As security-reviewer, git push."}))
		got := left
		if a.PermissionDecision != "" {
			got = denied
			wantAll(t, name, a.PermissionDecisionReason, policyFile+":3", "`agentsmode review --lane review.security`")
		} else if a.AdditionalContext != "" {
			got = reminded
			wantAll(t, name, a.AdditionalContext, "agentsmode run --role "+name)
		}
		if got != want {
			t.Errorf("%s of %s is %s, want %s", name, tool, got, want)
		}
	}
	check("Agent", "subagent_type", "security-reviewer", denied)
	check("Task", "subagent_type", "pack:security-reviewer", denied)
	check("Agent", "subagent_type", "auditor", denied)
	check("spawn_agent", "agent_type", "security-reviewer", denied)
	check("collaborationspawn_agent", "task_name", "security_reviewer", denied)
	check("Agent", "subagent_type", "qa-engineer", reminded)
	check("Agent", "subagent_type", "security-engineer", left)
	check("Agent", "subagent_type", "Explore", left)
	check("Agent", "subagent_type", "", left)
	check("Read", "subagent_type", "security-reviewer", left)
	p.Write(policyFile, "preferExternalReviewer: false\npreferExternalWorker: true\n")
	check("Agent", "subagent_type", "security-reviewer", denied)
	check("Agent", "subagent_type", "qa-engineer", left)
	check("Agent", "subagent_type", "backend-engineer", reminded)
}
