package plan_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve/plan"
)

// runKilled runs a step in a process of its own, which a stand-in for git kills
// at a moment such as "before 3". It returns the calls of git up to then.
func (p *project) runKilled(step, moment, gate string) (calls []string, killed bool) {
	bin := p.t.TempDir()
	put(p.t, bin, "git", fmt.Sprintf(`#!/bin/sh
echo "$5 $6" >> "$LOG"
n=0; while read -r _; do n=$((n+1)); done < "$LOG"
if [ "before $n" = "$MOMENT" ]; then kill -9 $PPID; exit; fi
%s "$@"
code=$?
if [ "after $n" = "$MOMENT" ]; then kill -9 $PPID; fi
exit $code
`, standin.Quote(must(exec.LookPath("git")))))
	// A copy by another process is not held open by our own forks, so it can be started at once.
	p.sh("cd " + standin.Quote(bin) + "; mkdir x; cp git x; chmod +x x/git")
	cmd := exec.Command(must(os.Executable()))
	cmd.Dir, cmd.Env = p.main, append(slices.Clone(p.env), "PATH="+bin+"/x:"+os.Getenv("PATH"),
		"LOG="+filepath.Join(bin, "log"), "MOMENT="+moment, "PLAN_TEST_STEP="+step, "PLAN_TEST_GATE="+gate)
	out, err := cmd.CombinedOutput()
	if killed = cmd.ProcessState.ExitCode() == -1; err != nil && !killed {
		p.t.Fatalf("%v\n%s", err, out)
	}
	return strings.Split(strings.TrimSpace(read(p.t, bin, "log")), "\n"), killed
}

// killEverywhere kills a step before each call of git, and after each that
// changes a ref, an index or a file. After any other, all is as it was before it.
func killEverywhere(t *testing.T, step string, prepare func(*testing.T) *project, repair func(*project)) {
	var calls []string
	t.Run("count", func(t *testing.T) {
		t.Run("calls", func(t *testing.T) { calls, _ = prepare(t).runKilled(step, "", "true") })
	})
	if len(calls) < 8 {
		t.Fatalf("saw only %q", calls)
	}
	for i, call := range calls {
		verb, _, _ := strings.Cut(call, " ")
		moments := []string{"before"}
		if call != "worktree list" && slices.Contains([]string{"branch", "worktree", "switch", "merge", "update-index", "update-ref", "add", "commit"}, verb) {
			moments = append(moments, "after")
		}
		for _, when := range moments {
			t.Run(fmt.Sprint(when, " ", i+1, " ", verb), func(t *testing.T) {
				p := prepare(t)
				if _, killed := p.runKilled(step, fmt.Sprint(when, " ", i+1), "true"); !killed {
					t.Fatal("it was not killed")
				}
				repair(p)
			})
		}
	}
}

func TestAKilledSpawnIsFinished(t *testing.T) {
	proptest.Sweep(t)
	killEverywhere(t, "spawn", func(t *testing.T) *project { return newProject(t, "") }, func(p *project) {
		must(p.Spawn(p.t.Context(), "a"))
		equal(p.t, twoOpen, read(p.t, p.worker, planA))
		equal(p.t, "a\n## worker/a\n?? "+planA, p.sh(`cd "$W"; cat .harness/active-plan; git status --porcelain -b -uall`))
	})
}

// The layout takes every step: progress.md is tracked, and the worker commits a plan that main has not.
func TestAKilledIntegrationIsFinished(t *testing.T) {
	proptest.Sweep(t)
	killEverywhere(t, "integrate", func(t *testing.T) *project {
		p := newProject(t, "echo log > .harness/progress.md")
		p.work("code added " + planA)
		put(t, p.main, "notes.local", "mine")
		return p
	}, func(p *project) {
		equal(p.t, true, must(p.integrate("true")).Removed)
		p.wantMerged()
		equal(p.t, "mine", read(p.t, p.main, "notes.local"))
	})
}

func TestAKillDuringTheGateMergesNothingUnchecked(t *testing.T) {
	p := newProject(t, "echo .harness/ >> .gitignore")
	p.work("-A")
	_, killed := p.runKilled("integrate", "", "kill -9 $PPID")
	equal(t, true, killed)
	equal(t, plan.WorktreeActive, p.state())
	equal(t, plan.OutcomeGateFailed, must(p.integrate("false")).Outcome)
	equal(t, "old\nworker/a", p.sh(`cat code; git -C "$W" branch --show-current`))
	must(p.integrate("true"))
	p.wantMerged()
}

func TestASpawnThatGitLeftHalfDoneIsFinished(t *testing.T) {
	p := newProject(t, "")
	p.runKilled("spawn", "after 7", "")
	p.sh(`rm "$W/code" .git/worktrees/a/index; echo mine > "$W/other"; echo initializing > .git/worktrees/a/locked`)
	must(p.Spawn(t.Context(), "a"))
	equal(t, "old\nmine\n M other", p.sh(`cd "$W"; cat code other; git status --porcelain; test ! -e "$M/.git/worktrees/a/locked"`))
}
