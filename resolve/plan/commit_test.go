package plan_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/resolve/loop"
	"github.com/agentsmode/agents-mode/resolve/plan"
	"github.com/agentsmode/agents-mode/resolve/review"
)

const oneOpen = "- [ ] one\n"

func reviewed(gate string) plan.RunOptions {
	opts := gated(gate)
	opts.Loop.Review = &review.Options{}
	return opts
}

func (p *project) hook(name, script string) {
	put(p.t, p.root, name, "#!/bin/sh\n"+script+"\n")
	p.sh("mkdir -p .git/hooks; cp ../" + name + " .git/hooks; chmod +x .git/hooks/*")
}

func (p *project) config(dir string) *agentsmode.Config {
	return must(agentsmode.Load(agentsmode.Options{Host: agentsmode.HostClaude, Project: dir, Env: p.env}))
}

func (p *project) committed() string {
	return strings.Join(strings.Fields(p.sh("git diff --name-status main worker/a -- ':!.harness'")), " ")
}

func TestFoldingKeepsWhatTheAgentToldGit(t *testing.T) {
	p := spawned(t, oneOpen, "echo secret >.env; git add .env; git commit -qm env")
	must(p.run("git rm -q --cached .env; echo x >forced.local; git add -f forced.local; git commit -qm mine", gated("true")))
	equal(t, "D .env A forced.local", p.committed())
	equal(t, "one\nsecret", p.sh(`git log --format=%s main..worker/a; cat "$W/.env"`))
}

func TestAPersonsCommitAfterAKillStays(t *testing.T) {
	p := spawned(t, oneOpen, "")
	p.env = append(p.env, "PLAN_TEST_AGENT=echo half >half; kill -9 $RUNNER")
	p.runKilled("run", "", "true")
	p.sh(`cd "$W"; echo mine >mine; git add mine; git commit -qm 'My own' --author 'Other <other@example.com>'`)
	must(p.run(diligent, gated("true")))
	equal(t, "Test: one\nOther: My own", p.sh("git log --format='%an: %s' main..worker/a"))
}

func TestATaskThatPassedBeforeAKillMeetsTheNewGate(t *testing.T) {
	p := spawned(t, oneOpen, "")
	p.hook("pre-commit", `kill -9 "$RUNNER"; exit 1`)
	p.env = append(p.env, "PLAN_TEST_AGENT="+diligent)
	_, killed := p.runKilled("run", "", "true")
	equal(t, true, killed)
	p.hook("pre-commit", "true")
	p.stops("true", gated("false"), loop.ReasonNoChange)
	equal(t, "", read(t, p.worker, ".harness/progress-a.md"))
}

func TestCommitHooksAreHeard(t *testing.T) {
	const mends = `case "$PROMPT" in *"Use tabs"*) echo tabs >code;; *) echo spaces >code;; esac`
	for hook, want := range map[string]string{
		"grep -q tabs code || { echo Use tabs; exit 1; }":   "PASS tabs",
		"echo tabs >code; git add code":                     "PASS tabs",
		"echo tabs >code":                                   "PASS tabs",
		"grep -q tabs code || { echo tabs >code; exit 1; }": "PASS tabs",
		"echo bad >code; git add code":                      "REVISE old",
		"echo old >code; git add code":                      "REVISE old",
		"echo more >>code; git add code":                    "BLOCKED old",
	} {
		t.Run(hook, func(t *testing.T) {
			p := spawned(t, oneOpen, "git add .harness; git commit -qm plan")
			p.hook("pre-commit", hook)
			result := must(p.run(mends, gated("! grep bad code")))
			equal(t, want, fmt.Sprint(result.Gate, " ", p.sh("git show worker/a:code")))
			equal(t, result.Gate == "PASS", p.summary().Done == 1)
		})
	}
}

func TestWhatStopsARunBeforeItsCommit(t *testing.T) {
	const others = `git clone -q . ../remote; git -C ../remote commit -q --allow-empty -m theirs; git remote add origin "$HOME/remote"; git fetch -q origin;` +
		`git switch -qc side; echo side >other; git commit -qam side; git switch -q main;` +
		`git -c protocol.file.allow=always submodule -q add "$HOME/remote" lib; git commit -qm lib`
	for agent, want := range map[string]string{
		"git merge -q --no-commit side":                                           "middle of a merge",
		"GIT_REFLOG_ACTION='agentsmode agent' git merge -q --no-edit origin/main": "merged another",
		"echo key >id_rsa":               "may hold secrets",
		"git init -q sub; echo x >sub/x": "repository in sub",
		"git -c protocol.file.allow=always submodule -q update --init; echo x >lib/code": "in the submodule lib",
	} {
		t.Run(want, func(t *testing.T) {
			p := spawned(t, oneOpen, others)
			for _, agent := range []string{diligent + ";" + agent, "true"} { // and so does the next run
				result, err := p.run(agent, gated("true"))
				said := diag.From(err).Text()
				if err == nil {
					said = result.Tasks[0].Detail
				}
				if !strings.Contains(said, want) || p.summary().Done > 0 {
					t.Errorf("after %s, got %q", agent, said)
				}
			}
		})
	}
}

func TestTheGatesOutputIsNotCommitted(t *testing.T) {
	p := spawned(t, twoOpen, "")
	must(p.run(diligent, gated("echo run >>gate.log")))
	equal(t, "A task[1] A task[2]", p.committed())
	equal(t, 0, len(must(p.run("false", gated("true"))).Tasks))
}

func TestAReviewedRunPassesTheCheck(t *testing.T) {
	const rule = `echo 'externalRequirements: {review.pre-pr: {paths: ["**"]}}' >.agents-mode.yaml; git add .agents-mode.yaml;`
	for name, setUp := range map[string]string{"untracked": "git commit -qm rule", "tracked": "git add .harness; git commit -qm plan"} {
		t.Run(name, func(t *testing.T) {
			p := spawned(t, fiveOpen, rule+setUp)
			p.hook("pre-commit", `for f in $(git ls-files '.harness/progress*'); do sed 's/^- /* /' $f >../new; mv ../new $f; git add $f; done`)
			var sent []int
			for _, task := range must(p.run(`yes "line $N" | head -n 1000 >"task[$N]"; git add -A; git add -f .harness`, reviewed("true"))).Tasks {
				sent = append(sent, task.Rounds[0].Review.Lanes[0].Sends[0].Bytes)
			}
			equal(t, "", p.sh("git ls-tree worker/a .harness/active-plan"))
			if sent[4] > sent[0]*11/10 {
				t.Errorf("the reviews have grown: %v", sent)
			}
			for _, head := range []string{"", "HEAD"} {
				opts := review.Options{Head: head}
				opts.Dispatch.Provider.Env = p.env
				equal(t, true, must(review.Check(t.Context(), p.config(p.worker), opts)).Passed())
			}
			opts := plan.IntegrateOptions{Gate: shell("false"), Config: p.config(p.main)}
			equal(t, "", must(p.Integrate(t.Context(), "a", opts)).Warnings.Text())
			p.sh(`cd "$W"; echo 'Also this.' >>` + planA + `; git add ` + planA + `; git commit -qm reworded`)
			equal(t, true, strings.Contains(must(p.Integrate(t.Context(), "a", opts)).Warnings.Text(), "needs review.pre-pr"))
		})
	}
}

func TestBoxesOutsideTheTasksAreForAPerson(t *testing.T) {
	p := spawned(t, "# Plan\n\nKeep the old column.\n\n- [ ] ask\n\n### Task 1: A\n\n- [ ] one\n\n#### More\n\n- [ ] two\n\n## After\n\n- [ ] try it on staging\n", "")
	result := must(p.run(`case "$PROMPT" in *"Keep the old column"*"must pass"*true*) `+diligent+`; esac`, gated("true")))
	equal(t, "PASS 2 A task[2] A task[3]", fmt.Sprint(result.Gate, " ", result.Open, " ", p.committed()))
}

// Each line of a file is a number that no other has. The gate is red while one ends in an exclamation mark.
func TestNothingUnseenPassesAndNothingIsLost(t *testing.T) {
	proptest.Sweep(t)
	t.Parallel()
	const gate = "! grep -rs '!$' src"
	proptest.Few(t, 6, func(rt *rapid.T) {
		p := newSerialProject(t, "mkdir src; echo 0 >src/a")
		if rapid.Bool().Draw(rt, "tracked") {
			p.sh("git add .harness; git commit -qm plan")
		}
		must(p.Spawn(t.Context(), "a"))
		lines := 0
		deeds := func(who string, choices ...string) string {
			var script strings.Builder
			for _, deed := range rapid.SliceOfN(rapid.SampledFrom(choices), 1, 3).Draw(rt, who) {
				lines++
				file := "src/" + rapid.SampledFrom([]string{"a", "b", "c.local"}).Draw(rt, "file")
				fmt.Fprintf(&script, "{ mkdir -p src; %s; } >/dev/null 2>&1 || :\n", strings.NewReplacer("FILE", file, "LINE", fmt.Sprint(lines)).Replace(deed))
			}
			return script.String()
		}
		for range 5 {
			agent := `git grep -h --untracked . src >>"$HOME/had" || :` + "\n" + deeds("agent",
				"echo LINE >>FILE", "echo LINE >>FILE", "echo LINE >FILE", "echo LINE! >>FILE", "sed -i.local '/!/d' src/a src/b", "rm FILE", "git add -f FILE",
				"git rm --cached FILE", "git add -A; git commit -m mine", "git checkout .", "git stash -u", "git reset --hard", "git clean -fd src",
				"git update-index --assume-unchanged FILE; echo LINE >>FILE", "kill -9 $RUNNER")
			meanwhile := `if mkdir "$HOME/once` + fmt.Sprint(lines) + `" 2>/dev/null; then ` +
				deeds("during the gate", ":", ":", "echo LINE >>FILE", "echo LINE! >>src/a", "kill -9 $RUNNER") + "fi"
			p.env = append(p.env, "PLAN_TEST_AGENT="+agent, "PLAN_TEST_REVIEW=1")
			moment := fmt.Sprint("after ", rapid.IntRange(8, 400).Draw(rt, "kill"))
			p.runKilled("run", moment, gate+" && { "+meanwhile+"; }")
			if p.sh(`test -e "$HOME/passed" && echo yes || :`) == "yes" {
				break
			}
			p.sh(`cd "$W";` + deeds("person", ":", "echo LINE >>FILE", "echo LINE >>FILE; git add -A src; git commit -m person", "git add -A src; git commit -m person"))
		}
		stored := strings.Fields(p.sh(`git log --all --format=%H | while read -r commit; do git grep -h . "$commit" -- src || :; done`))
		for line := range strings.FieldsSeq(p.sh(`cat "$HOME/had" 2>/dev/null || :`)) {
			if !slices.Contains(stored, line) {
				rt.Fatalf("the line %s cannot be brought back", line)
			}
		}
		if p.sh(`test -e "$HOME/passed" && echo yes || :`) != "yes" {
			return
		}
		seen := strings.Fields(p.sh(`cat "$HOME/seen"; echo +0`))
		for line := range strings.FieldsSeq(p.sh("git grep -h . worker/a -- src || :")) {
			if strings.HasSuffix(line, "!") || !slices.Contains(seen, "+"+line) {
				rt.Fatalf("the line %s is committed, although it is red or unseen", line)
			}
		}
	})
}

func TestAFrozenRunOfNamedStatesGoesOn(t *testing.T) {
	p := spawned(t, twoOpen, "")
	frozen := strings.ReplaceAll(read(t, "testdata/run-v1-states.json"), "BASE", p.sh("git rev-parse main"))
	put(t, p.main, ".git/worktrees/a/agentsmode/run.json", frozen)
	put(t, p.worker, "task[1]", "1\n")
	put(t, p.worker, "notes", "mine")
	_, err := p.run(diligent, gated("true"))
	equal(t, true, errors.Is(err, diag.CodeUnsafe))
	p.sh(`rm "$W/notes"`)
	must(p.run(diligent, gated("true")))
	p.wantDone("one", "two")
	equal(t, "2\n", read(t, p.root, "turns"))
}

func TestAnAgentCannotResetAwayACommitThatAPersonMadeInItsTurn(t *testing.T) {
	p := spawned(t, oneOpen, "")
	p.env = append(p.env, `PLAN_TEST_AGENT=echo mine >mine; echo mine >code; git add mine code; env -u GIT_REFLOG_ACTION git commit -qm 'My own';`+
		`GIT_REFLOG_ACTION='agentsmode agent' git reset -q --hard HEAD~; echo half | tee mine >>code; kill -9 $RUNNER`)
	p.runKilled("run", "", "true")
	_, err := p.run(diligent, gated("true"))
	p.sh(`cd "$W"; ` + strings.Split(diag.From(err)[0].Remedy, "`")[1])
	must(p.run(diligent, gated("true")))
	equal(t, "one\nMy own", p.sh("git log --format=%s main..worker/a"))
}

func TestIntegrateWarnsOfARunThatWasCutOff(t *testing.T) {
	p := spawned(t, oneOpen, "")
	p.env = append(p.env, "PLAN_TEST_AGENT=echo half >half; git add half; git commit -qm half; kill -9 $RUNNER")
	p.runKilled("run", "", "true")
	merged := must(p.Integrate(t.Context(), "a", plan.IntegrateOptions{NoGate: true}))
	equal(t, true, strings.Contains(merged.Warnings.Text(), "cut off in task 1"))
}

func TestARunTellsOfATaskThatDoesNotCount(t *testing.T) {
	p := spawned(t, "### 1. One\n- **Status:** [ ]\n### 2. Two\n", "")
	result := must(p.run("git update-index --assume-unchanged code; echo new >code", gated("true")))
	equal(t, "M code", p.committed())
	equal(t, true, strings.Contains(result.Warnings.Text(), "has no box"))
}

func TestWhatAPersonWroteAfterAKillIsMissed(t *testing.T) {
	p := spawned(t, oneOpen, "")
	p.env = append(p.env, "PLAN_TEST_AGENT=kill -9 $RUNNER")
	p.runKilled("run", "", "true")
	p.sh(`echo mine >"$W/mine"`)
	warnings := must(p.run("rm mine;"+diligent, gated("true"))).Tasks[0].Warnings.Text()
	equal(t, true, strings.Contains(warnings, "before it: mine"))
}

func TestAVersionThatAPersonHasOnlyStagedIsNotWiped(t *testing.T) {
	p := spawned(t, oneOpen, "")
	p.sh(`cd "$W"; echo mine >staged; git add staged; rm staged`)
	p.stops(diligent, gated("true"), loop.ReasonBlocked)
	equal(t, "mine", p.sh(`git -C "$W" show :staged; git -C "$W" reset -q`))
	equal(t, 0, must(p.run("true", gated("true"))).Open)
}

func TestTheWayBackFromAnAmendKeepsAnUntrackedPlan(t *testing.T) {
	p := spawned(t, oneOpen, "")
	_, err := p.run("echo x >code; git add -A; git add -f .harness/PLAN-a.md; git commit -q --amend --no-edit", gated("true"))
	p.sh(strings.Split(diag.From(err)[0].Remedy, "`")[1])
	equal(t, oneOpen, read(t, p.worker, ".harness/PLAN-a.md"))
	equal(t, 0, must(p.run(diligent, gated("true"))).Open)
}

func TestAnAgentsRepositoryIsItsWorkOnceItsGitIsDeleted(t *testing.T) {
	p := spawned(t, oneOpen, "")
	p.stops("git init -q lib; echo x >lib/code", gated("true"), loop.ReasonBlocked)
	p.sh(`rm -rf "$W/lib/.git"`)
	must(p.run("true", gated("true")))
	equal(t, "A lib/code", p.committed())
}

func TestAWorkerWhoseLinkIsReplacedSaysHowToRepairIt(t *testing.T) {
	p := spawned(t, oneOpen, "")
	p.sh(`cd "$W"; rm .git; git init -q; git commit -q --allow-empty -m new`)
	_, err := p.run(diligent, gated("true"))
	p.sh(`rm -rf "$W/.git"; ` + strings.Split(diag.From(err)[0].Remedy, "`")[1])
	equal(t, 0, must(p.run(diligent, gated("true"))).Open)
}

func TestAKillInALaterTaskLosesNoWarning(t *testing.T) {
	p := spawned(t, "- [ ] one\n- [ ] two\n", "echo old >mine; git add mine; git commit -qm mine; echo new >mine; git stash -q")
	p.env = append(p.env, "PLAN_TEST_AGENT=if test -e first; then kill -9 $RUNNER; else git stash drop -q; echo x >first; fi")
	p.runKilled("run", "", "true")
	equal(t, true, strings.Contains(must(p.run(diligent, gated("true"))).Warnings.Text(), "dropped the stash"))
	equal(t, "", must(p.run(diligent, gated("true"))).Warnings.Text())
}
