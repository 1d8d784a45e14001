//go:build unix

package loop_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/loop"
	"github.com/agentsmode/agents-mode/resolve/provider"
	"github.com/agentsmode/agents-mode/resolve/review"
)

func (w *world) sh(script string) string {
	w.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = w.Dir, append(slices.Clone(w.Project.Options.Env), "PATH="+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Errorf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w *world) followsRemedies(r loop.Result) {
	for _, warning := range r.Warnings.Filter(diag.SeverityWarning) {
		if warning.Code == diag.CodeUnsafe {
			w.sh(strings.Split(warning.Remedy, "`")[1])
		}
	}
}

func (w *world) does(script string) reply {
	return reply{Answer: "Done.\nGATE: PASS", Do: func(provider.Job) { w.sh(script) }}
}

func (w *world) gatedBy(command string) {
	w.opts.Steps.Gate, w.opts.Gate = nil, []string{"sh", "-c", command}
	w.opts.Dispatch.Provider.Env = append(slices.Clone(w.opts.Dispatch.Provider.Env), "PATH="+os.Getenv("PATH"))
}

func TestWhatIsSavedWhileTheGateRunsIsChecked(t *testing.T) {
	const check = "! grep -r bad code README.md new 2>/dev/null | grep -q . && "
	for gate, want := range map[string]string{
		"echo bad >README.md":   "REVISE max-rounds 1",
		"echo bad >new":         "REVISE max-rounds 1",
		"echo formatted >code":  "PASS 1",
		"echo more >>README.md": "BLOCKED moved 1",
		"echo more >>code":      "BLOCKED moved 1",
		"echo more >>gate.log":  "PASS 1",
		"mktemp out.XXXXXX":     "PASS 1",
		"git switch -qc other":  "BLOCKED moved 1",
	} {
		t.Run(gate, func(t *testing.T) {
			w := newWorld(t)
			w.gatedBy(check + gate)
			w.opts.Rounds = 1
			w.Script(worker, writes("good"))
			w.Always(reviewer, pass)
			r := w.ends(want)
			equal(t, strings.Contains(gate, "gate.log") || strings.Contains(gate, "out."), strings.Contains(r.Warnings.Text(), "its output"))
		})
	}
}

func TestEachFileThatTheGateNamesIsWatched(t *testing.T) {
	const stop, warn = "BLOCKED gate-edited 1", "PASS 1"
	for gate, want := range map[string]string{
		"nice ci/run": stop, "bash -euo pipefail ci/hashbang": stop, "timeout 1h sh ci/hashbang": stop, "sh ci/plain": stop, "sh ignored": stop,
		`S=ci/run; "$S"`: stop, `cd ci && env A=1 nice "$PWD"/run`: stop, "for f in ci/r*; do nice $f; done": stop, `sh -c 'nice sh "ci/hashbang"'`: stop,
		"cat ci/plain": warn, "true --config=ci/plain": warn, "true ci/plain::test_a": warn,
	} {
		t.Run(gate, func(t *testing.T) {
			w := newWorld(t)
			w.sh("mkdir ci; echo false | tee ci/run ci/plain >ignored; printf '#!/bin/sh\nfalse\n' >ci/hashbang; chmod +x ci/run; echo ignored >.gitignore")
			w.gatedBy(gate)
			w.Script(worker, w.does("echo true | tee ci/* >ignored"))
			w.Always(reviewer, pass)
			r := w.ends(want)
			w.told(0, gate)
			if want == warn {
				equal(t, true, strings.Contains(r.Warnings.Text(), "ci/plain"))
				w.told(1, "The worker changed ci/plain")
			}
		})
	}
}

func TestNamingAProgramInTheTaskAllowsItsEdit(t *testing.T) {
	w := newWorld(t)
	w.sh("echo false >tool; chmod +x tool")
	w.gatedBy("nice ./tool")
	w.opts.Review = nil
	w.Script(worker, w.does("echo : >tool"), w.does("echo true >tool"))
	equal(t, true, strings.Contains(w.ends("BLOCKED gate-edited 1").Detail, "Naming that file"))
	w.task.Prompt = "Mend `./tool`."
	w.ends("PASS 1")
}

func TestAGateThatCannotRunIsRefusedBeforeATurn(t *testing.T) {
	w := newWorld(t)
	w.opts.Review = nil
	for gate, isRefused := range map[string]bool{
		"no-such-program -v && true": true, "A=1 no-such-program": true, "cd .": false, "no-such-program || true": false, "./made-by-the-task": false,
	} {
		w.gatedBy(gate)
		if !isRefused {
			w.Script(worker, w.does("echo true >made-by-the-task; chmod +x made-by-the-task; echo more >>code"))
		}
		_, err := loop.Run(t.Context(), w.Config, w.task, w.opts)
		equal(t, isRefused, errors.Is(err, diag.CodeNotFound))
	}
	w.opts.Gate = []string{"no-such-shell", "-c", "true"}
	_, err := loop.Run(t.Context(), w.Config, w.task, w.opts)
	equal(t, true, errors.Is(err, diag.CodeNotFound))
}

func TestTheBaseStaysPinnedUntilTheWorkHasPassed(t *testing.T) {
	w := newWorld(t)
	w.sh("git switch -q main; git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main")
	w.opts.Rounds = 1
	w.Script(worker, w.does("echo pushed >code; git add code; git commit -qm mine; git push -q origin main; echo left >over"), writes("next"), writes("last"))
	w.Script(reviewer, revise, pass, pass)
	equal(t, "origin/main", w.ends("REVISE max-rounds 1").Rounds[0].Review.Base)
	w.told(1, "+pushed")
	w.Git("switch", "--create", "later")
	w.ends("PASS 1")
	w.told(3, "new file mode", "+next")
	w.ends("PASS 1")
	w.told(5, "-pushed")
}

func TestARepositoryThatTheWorkerMakesStopsIt(t *testing.T) {
	for _, then := range []string{"", "git -C lib add .; git -C lib commit -qm first; git add -A; git commit -qm mine"} {
		t.Run(then, func(t *testing.T) {
			w := newWorld(t)
			w.Script(worker, w.does("git init -q lib; echo unseen >lib/code; "+then))
			equal(t, true, strings.Contains(w.ends("BLOCKED blocked 1").Detail, "repository in lib"))
			w.ends("BLOCKED blocked 0")
		})
	}
}

func TestWorkInASubmoduleIsWork(t *testing.T) {
	w := newWorld(t)
	w.sh("git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib")
	w.Script(worker, w.does("echo new >lib/README.md"))
	w.Script(reviewer, pass)
	equal(t, "[{lib submodule}]", fmt.Sprint(w.ends("PASS 1").Rounds[0].Review.Unseen))
}

func TestAFolderThatIsNoRepositoryHasSnapshotsToo(t *testing.T) {
	w := newWorld(t)
	w.sh("rm -rf .git")
	w.opts.Review = nil
	w.gatedBy("! grep bad code && echo bad >code")
	w.Script(worker, writes("good"), reply{Answer: "Done."})
	w.ends("REVISE no-change 2")
}

func TestWhatAPersonHadComesBackByThePrintedCommand(t *testing.T) {
	const state = "git rev-parse HEAD; cat README.md change.txt 'my notes' .env; git show :change.txt; ls; git stash list --format=%H | tail -n 1"
	for _, harm := range []string{
		"git checkout -q README.md", "rm 'my notes' .env", "git stash -qu", "git reset -q --hard HEAD~", "git commit -q --amend -m Mine",
		"echo other >README.md", "git reset -q", "git checkout -q HEAD gone", "git clean -fq", "git stash clear",
	} {
		t.Run(harm, func(t *testing.T) {
			w := newWorld(t)
			w.opts.Review = nil
			w.Commit("removed", "by the last commit\n")
			w.Git("rm", "removed")
			w.Commit("gone", "deleted\n")
			w.sh(`echo stashed >README.md; git stash -q; echo x >"$(printf 'tab\t%%and\351')"`)
			w.sh("rm gone; echo edit >>README.md; echo staged >change.txt; git add change.txt; echo later >change.txt; echo x | tee .env >'my notes'")
			before := w.sh(state)
			w.Script(worker, w.does(harm+"; echo good >code"))
			for _, warning := range w.ends("PASS 1").Warnings {
				if command := regexp.MustCompile("run `(.*)`").FindStringSubmatch(warning.Remedy); command != nil {
					w.sh("cd /; " + command[1])
				}
			}
			equal(t, before, w.sh("rm code; "+state))
		})
	}
}

func TestSavedWorkIsPrunedAndNeverPushed(t *testing.T) {
	w := newWorld(t)
	w.opts.Review = nil
	w.sh("echo edit >>README.md; git update-ref refs/agentsmode-saved/20200101-000000-aaaa HEAD")
	w.Script(worker, w.does("echo more >>README.md"))
	equal(t, false, strings.Contains(w.ends("PASS 1").Warnings.Text(), "undone"))
	ref := w.sh("git for-each-ref --format='%(refname)' refs/agentsmode-saved")
	equal(t, false, strings.Contains(ref, "20200101"))
	w.Git("branch", "recovered", ref)
	for source, isKept := range map[string]bool{ref: true, "recovered": true, "topic": false} {
		_, err := review.CheckPush(t.Context(), w.Project.Options, review.Push{Remote: "origin", Refs: []review.PushedRef{{Source: source}}})
		equal(t, isKept, errors.Is(err, diag.CodeUnsafe))
	}
}

func TestWhatCannotBeLookedAtNeverPasses(t *testing.T) {
	w := newWorld(t)
	w.opts.Review = nil
	w.Script(worker, w.does("echo good >code; echo damaged >.git/index"))
	r, err := loop.Run(t.Context(), w.Config, w.task, w.opts)
	equal(t, true, r.Gate == "BLOCKED" && strings.Contains(err.Error(), "cannot look"))
}

func TestProseThatSoundsLikeAFailureIsAskedAbout(t *testing.T) {
	const hints, counts = "Fixed the TypeError (cannot read properties of undefined). All tests pass.", "Baseline: 3 failed, 40 passed. Now all 43 pass."
	for want, c := range map[string][]string{
		"PASS 1":              {hints, "Yes.\nGATE: PASS"},
		"PASS 1 ":             {counts, "GATE: PASS"},
		"PASS 1   ":           {"Done. Earlier it said GATE: BLOCKED but now it works.", "GATE: PASS"},
		"PASS 1  ":            {"GATE: PASS\n\n" + counts},
		"REVISE max-rounds 1": {hints, "No.\nGATE: REVISE"},
		"BLOCKED question 1":  {hints, "Hard to say."},
		"BLOCKED question 1 ": {"I cannot finish this. Which table is meant?"},
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t)
			w.opts.Review, w.opts.Rounds, w.opts.Dispatch.WorkItem = nil, 1, t.TempDir()
			w.Script(worker, reply{Answer: c[0], Files: map[string]string{"code": "good"}})
			for _, answer := range c[1:] {
				w.Script(worker, reply{Answer: answer})
			}
			w.ends(strings.TrimSpace(want))
			equal(t, len(c), len(w.Jobs()))
			equal(t, len(c) == 2, w.Jobs()[len(c)-1].Route.ReadOnly)
			if len(c) == 2 {
				equal(t, strings.HasPrefix(want, "PASS"), w.closes())
			}
		})
	}
}

func TestWhatARunThatWasCutOffStoredStillOpens(t *testing.T) {
	w := newWorld(t)
	w.sh("echo false >check")
	w.gatedBy("sh check")
	w.opts.Review, w.opts.Rounds = nil, 1
	w.Script(worker, writes("good"))
	w.ends("REVISE max-rounds 1")
	stored := must(filepath.Glob(filepath.Join(w.Config.Location().State, "loops", "*.json")))
	equal(t, nil, os.WriteFile(stored[0], must(os.ReadFile("testdata/cut-off-1.json")), 0o600))
	w.sh("echo true >check; git update-ref refs/agentsmode-saved/20261231-040000-abcd HEAD")
	first, second := w.ends("BLOCKED gate-edited 0").Warnings.Text(), w.ends("BLOCKED gate-edited 0").Warnings.Text()
	for _, told := range []string{"20261231-040000-abcd", "undone notes.txt", "stash 0123456789ab"} {
		equal(t, "true false", fmt.Sprint(strings.Contains(first, told), strings.Contains(second, told)))
	}
}

func TestFinishedWorkPassesOnTheNextRun(t *testing.T) {
	w := newWorld(t)
	w.opts.Review, w.opts.Rounds = nil, 1
	w.gatedBy("test -e ../up")
	w.Script(worker, w.does("true"), writes("good"), w.does("true"), w.does("true"))
	w.ends("REVISE no-change 1")
	w.ends("REVISE max-rounds 1")
	w.sh("git add code; git commit -qm mine; touch ../up")
	w.ends("PASS 1")
	w.ends("REVISE no-change 1")
}

func TestAnEditOfTheGateStopsEachRunUntilItIsAccepted(t *testing.T) {
	for _, then := range []string{"", "git commit -qam edit", "git switch -qc other", "git rm -q --cached check; echo check >.gitignore"} {
		t.Run(then, func(t *testing.T) {
			w := newWorld(t)
			w.Commit("check", "false\n")
			w.opts.Review = nil
			w.gatedBy("sh check")
			w.Script(worker, w.does("echo true >check; "+then), writes("good"))
			w.ends("BLOCKED gate-edited 1")
			w.task.Prompt = "Another task."
			w.sh("git commit -qm unrelated --allow-empty")
			remedy := strings.Split(w.ends("BLOCKED gate-edited 0").Detail+"`git commit -qam accepted`", "`")[1]
			w.sh(remedy)
			w.ends("PASS 1")
		})
	}
}

func TestADeletedBranchAndWhatTheGateDeletesComeBack(t *testing.T) {
	for want, harm := range map[string][2]string{
		"BLOCKED moved 1": {"git switch -q main; git branch -qD topic", "true"},
		"PASS 1":          {"echo good >README.md", "git clean -fq"},
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t)
			w.opts.Review = nil
			before := w.sh("echo mine >notes; git rev-parse topic; cat notes")
			w.gatedBy(harm[1])
			w.Script(worker, w.does(harm[0]))
			w.sh(strings.Split(w.ends(want).Warnings.Text(), "`")[1])
			equal(t, before, w.sh("git rev-parse topic; cat notes"))
		})
	}
}

func TestOnlyAReviewEndsAPinnedBase(t *testing.T) {
	w := newWorld(t)
	w.sh("git switch -q main")
	fix := w.task
	fix.Prompt, fix.Start = "", loop.StepReview
	_, err := loop.Run(t.Context(), w.Config, fix, w.opts)
	equal(t, true, err != nil && strings.Contains(diag.From(err).Text(), "--base"))

	w.opts.Rounds = 1
	w.Script(worker, w.does("echo rejected >code; git add code; git commit -qm mine"), w.does("echo more >other"))
	w.Script(reviewer, revise, pass)
	w.ends("REVISE max-rounds 1")
	reviews := w.opts.Review
	w.opts.Review = nil
	w.ends("PASS 1")
	w.opts.Review, w.task = reviews, fix
	w.ends("PASS 0")
	w.told(3, "+rejected")
}

func TestWhatAMendOrTheGateWipesIsWarnedOf(t *testing.T) {
	w := newWorld(t)
	w.sh("printf 'leaky\\nprecious\\n' >>change.txt; echo edit >>README.md")
	w.task.Start = loop.StepReview
	w.gatedBy("git checkout -q README.md")
	w.Script(worker, w.does("git checkout -q change.txt; echo good >>change.txt"))
	w.Script(reviewer, revise, pass)
	told := w.ends("PASS 1").Warnings.Text()
	equal(t, true, regexp.MustCompile(`(?s)agent has undone.*: change.txt.*check command has undone.*: README.md`).MatchString(told))
}

func TestARoundStartsFewGitProcesses(t *testing.T) {
	w := newWorld(t)
	w.Commit("earlier", "work\n")
	trace := filepath.Join(t.TempDir(), "trace")
	w.gatedBy("true")
	w.opts.Dispatch.Provider.Env = append(w.opts.Dispatch.Provider.Env, "GIT_TRACE="+trace)
	w.Script(worker, writes("good"))
	w.Always(reviewer, pass)
	w.ends("PASS 1")
	started := strings.Count(string(must(os.ReadFile(trace))), "built-in: git ")
	if started == 0 || started > 34 {
		t.Errorf("one round started %d", started)
	}
}

func TestTheReviewIsOfTheSnapshotThatWasChecked(t *testing.T) {
	w := newWorld(t)
	w.Script(worker, w.does("echo good >code; echo hidden >.env"))
	w.Always(reviewer, pass)
	w.opts.Notify = func(_ int, step loop.Step) {
		if step == loop.StepReview {
			w.sh("echo late >code")
		}
	}
	r := w.ends("BLOCKED moved 1")
	w.told(1, "+good")
	equal(t, "[{.env secret}]", fmt.Sprint(r.Rounds[0].Review.Unseen))
}

func TestATaskKeepsItsBaseWhileOthersRun(t *testing.T) {
	w := newWorld(t)
	w.sh("git switch -q main")
	w.opts.Rounds = 1
	commits := func(name string) reply {
		return w.does("echo " + name + " >" + name + "; git add .; git commit -qm mine")
	}
	w.Script(worker, commits("rejected"), commits("other"), commits("more"), commits("last"))
	w.Script(reviewer, revise, pass, pass, pass)
	first := w.task.Prompt
	w.ends("REVISE max-rounds 1")
	w.task.Prompt = "Another task."
	other := w.ends("PASS 1")
	equal(t, true, strings.Contains(other.Warnings.Text(), "an earlier task here did not pass"))
	second := other.Rounds[0].Review.Change.Base
	w.task.Prompt = first
	equal(t, w.sh("git rev-parse "+second+"^"), w.ends("PASS 1").Rounds[0].Review.Change.Base)
	w.told(5, "+rejected")
	equal(t, w.sh("git rev-parse HEAD"), w.ends("PASS 1").Rounds[0].Review.Change.Base)
}

func TestWhatATurnTookBeforeAKillComesBack(t *testing.T) {
	for _, harm := range []string{"git checkout -q .; git clean -fq", "git reset -q --hard HEAD^"} {
		t.Run(harm, func(t *testing.T) {
			w := newWorld(t)
			w.opts.Review = nil
			w.gatedBy("true")
			w.Commit("mine", "committed\n")
			const state = "git rev-parse HEAD; cat mine notes README.md"
			before := w.sh("echo mine >notes; echo edited >>README.md; " + state)
			loops := filepath.Join(w.Config.Location().State, "loops")
			w.Script(worker, w.does(harm+"; cp -r "+loops+" ../as-killed"), writes("good"))
			_, _ = loop.Run(t.Context(), w.Config, w.task, w.opts)
			w.sh("cp ../as-killed/* " + loops)
			for _, warning := range w.ends("PASS 1").Warnings {
				if warning.Severity == diag.SeverityWarning {
					w.sh(strings.Split(warning.Remedy, "`")[1])
					equal(t, true, strings.Contains(warning.Remedy, "keeps them"))
				}
			}
			equal(t, before, w.sh(state))
		})
	}
}

func TestAnEditThatVoidsAReviewIsNoOutage(t *testing.T) {
	w := newWorld(t)
	w.Script(worker, writes("good"))
	w.Always(reviewer, reply{Outcome: provider.OutcomeFailed, Do: func(provider.Job) { w.sh("echo late >code") }})
	w.Always(worker, reply{Outcome: provider.OutcomeFailed})
	equal(t, false, w.ends("BLOCKED moved 0").Outage)
}

func TestARunWithNoReviewLeavesItsBaseForOneWith(t *testing.T) {
	w := newWorld(t)
	w.sh("git switch -q main")
	reviews := w.opts.Review
	w.opts.Review, w.opts.Rounds = nil, 1
	w.gatedBy("test -e more")
	w.Script(worker, w.does("echo unreviewed >code; git add .; git commit -qm mine"), w.does("echo more >more"))
	w.Always(reviewer, pass)
	w.ends("REVISE max-rounds 1")
	w.opts.Review = reviews
	w.ends("PASS 1")
	w.told(2, "+unreviewed")
}

func TestEachKindOfEditIsMissedWhenItIsUndone(t *testing.T) {
	for _, edit := range []string{`printf 'a\nc\n' >f`, `printf 'a\nb\n' >f`, `printf 'b\nc\na\n' >f`, `printf 'a\n b\nc\n' >f`, "chmod +x f", ": >f"} {
		for turn, isLost := range map[string]bool{"git checkout -q f; echo new >>f": true, "echo new >>f": false} {
			t.Run(edit+"; "+turn, func(t *testing.T) {
				w := newWorld(t)
				w.opts.Review = nil
				w.gatedBy("true")
				w.Commit("f", "a\nb\nc\n")
				w.sh(edit)
				w.Script(worker, w.does(turn))
				equal(t, isLost, strings.Contains(w.ends("PASS 1").Warnings.Text(), "has undone"))
			})
		}
	}
}

func TestAPinnedBaseOutlastsAnAmendedRootAndAPassElsewhere(t *testing.T) {
	for name, between := range map[string]func(*world){
		"git commit -q --amend --no-edit": func(*world) {},
		"git commit -qm mine": func(w *world) {
			w.sh("git switch -qc other HEAD^")
			w.Script(worker, writes("elsewhere"))
			w.ends("PASS 1")
			w.sh("git clean -fq; git switch -q main")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.sh("git switch -q main")
			w.opts.Rounds = 1
			w.gatedBy("test -e code")
			w.Always(reviewer, pass)
			w.Script(worker, w.does("echo rejected >early; git add .; "+name))
			w.ends("REVISE max-rounds 1")
			between(w)
			w.Script(worker, writes("good"))
			equal(t, "[code early]", fmt.Sprint(w.ends("PASS 1").Rounds[0].Review.Parts[0].Files))
		})
	}
}

func TestTheSameNameIsNoOtherBase(t *testing.T) {
	w := newWorld(t)
	w.sh("git switch -q main")
	w.opts.Rounds, w.opts.Review = 1, &review.Options{Base: "main"}
	w.Script(worker, w.does("echo rejected >early; git add .; git commit -qm mine"), writes("one"), writes("two"))
	w.Script(reviewer, revise, revise, pass)
	w.ends("REVISE max-rounds 1")
	equal(t, "[code early]", fmt.Sprint(w.ends("REVISE max-rounds 1").Rounds[0].Review.Parts[0].Files))
	w.opts.Review.Base = w.sh("git rev-parse HEAD")
	equal(t, "[code]", fmt.Sprint(w.ends("PASS 1").Rounds[0].Review.Parts[0].Files))
}

func TestAProjectInASubfolderComesBack(t *testing.T) {
	for _, harm := range []string{"rm -r sub", "git clean -fq; git mv sub moved", "rm -r sub; echo >sub", "rm sub/notes; git init -q sub"} {
		t.Run(harm, func(t *testing.T) {
			w := newWorld(t)
			w.Commit("sub/file", "kept\n")
			w.sh("echo mine | tee outside >sub/notes")
			w.task.Dir, w.opts.Review = filepath.Join(w.Dir, "sub"), nil
			w.gatedBy("true")
			w.Script(worker, w.does(harm))
			_, err := loop.Run(t.Context(), w.Config, w.task, w.opts)
			told := diag.From(err).Text()
			if strings.Contains(harm, "init") {
				_, err = loop.Run(t.Context(), w.Config, w.task, w.opts)
				equal(t, true, errors.Is(err, diag.CodeUnsafe))
				w.sh("rm -rf sub/.git")
				w.Script(worker, w.does("echo more >sub/more"))
				told = w.ends("PASS 1").Warnings.Filter(diag.SeverityWarning).Text()
			}
			w.sh(strings.Split(told, "`")[1])
			equal(t, "kept\nmine\nmine", w.sh("cat sub/file sub/notes outside"))
		})
	}
}

func TestAnEditOfTheGateOutlastsARunWithAnotherGate(t *testing.T) {
	for _, isKilled := range []bool{false, true} {
		t.Run(fmt.Sprint(isKilled), func(t *testing.T) {
			w := newWorld(t)
			w.Commit("check", "false\n")
			w.opts.Review = nil
			w.gatedBy("sh check")
			loops := filepath.Join(w.Config.Location().State, "loops")
			w.Script(worker, w.does("echo true >check; cp -r "+loops+" ../as-killed"), writes("other"), writes("good"))
			w.ends("BLOCKED gate-edited 1")
			if isKilled {
				w.sh("cp ../as-killed/* " + loops)
			}
			w.gatedBy("true")
			w.ends("PASS 1")
			w.gatedBy("sh check")
			w.ends("BLOCKED gate-edited 0")
			w.sh("git commit -qam accepted")
			w.ends("PASS 1")
		})
	}
}

func TestWhatWasSavedDuringATurnComesBackIfTheNextWipesIt(t *testing.T) {
	w := newWorld(t)
	w.opts.Review = nil
	w.gatedBy("test -e good")
	w.Script(worker, w.does("echo bad >code; echo mine >notes"), w.does("git clean -fq; echo >good"))
	w.sh(strings.Split(w.ends("PASS 2").Warnings.Text(), "`")[1])
	equal(t, "mine", w.sh("cat notes"))
}

func TestAnotherAgentsCommitAcceptsNoEditOfTheGate(t *testing.T) {
	w := newWorld(t)
	w.Commit("check", "false\n")
	w.opts.Review = nil
	w.gatedBy("sh check")
	w.Script(worker, w.does("echo true >check"), w.does("echo x >code; git add .; git commit -qm mine"), writes("good"))
	w.ends("BLOCKED gate-edited 1")
	w.gatedBy("true")
	w.ends("PASS 1")
	w.gatedBy("sh check")
	w.sh(strings.Split(w.ends("BLOCKED gate-edited 0").Detail, "`")[1])
	w.ends("PASS 1")
}

func TestAPersonsTickComesBack(t *testing.T) {
	for then, harm := range map[string]string{"true": "git checkout -q .", "git commit -qam tick": "git reset -q --hard HEAD^"} {
		t.Run(harm, func(t *testing.T) {
			w := newWorld(t)
			w.opts.Review = nil
			w.gatedBy("true")
			w.Commit(".harness/PLAN.md", "- [ ] one\n")
			w.sh("echo '- [x] one' >.harness/PLAN.md; " + then)
			w.Script(worker, w.does(harm+"; echo x >code"))
			w.sh(strings.Split(w.ends("PASS 1").Warnings.Text(), "`")[1])
			equal(t, "- [x] one", w.sh("cat .harness/PLAN.md"))
		})
	}
}

func TestAReplacedRepositoryIsNamedAsTheCause(t *testing.T) {
	w := newWorld(t)
	w.Script(worker, w.does("rm -rf .git; git init -q; echo x >code"))
	_, err := loop.Run(t.Context(), w.Config, w.task, w.opts)
	equal(t, true, strings.Contains(diag.From(err).Text(), "replaced .git"))
}

func TestWhatTheGateOrAReviewerTakesComesBack(t *testing.T) {
	t.Run("a cancel in the gate", func(t *testing.T) {
		w := newWorld(t)
		w.sh("echo mine >notes")
		ctx, cancel := context.WithCancel(t.Context())
		w.opts.Review = nil
		w.opts.Steps.Gate = func(context.Context, string) (loop.GateResult, error) {
			w.sh("rm notes")
			cancel()
			return loop.GateResult{}, ctx.Err()
		}
		w.Script(worker, writes("one"), writes("two"))
		_, _ = loop.Run(ctx, w.Config, w.task, w.opts)
		w.gatedBy("true")
		w.followsRemedies(w.ends("PASS 1"))
		equal(t, "mine", w.sh("cat notes"))
	})
	t.Run("a reviewer", func(t *testing.T) {
		w := newWorld(t)
		w.sh("echo mine >notes")
		w.Script(worker, writes("good"))
		w.Always(reviewer, w.does("rm -f notes"))
		w.sh(strings.Split(w.ends("BLOCKED moved 1").Warnings.Text(), "`")[1])
		equal(t, "mine", w.sh("cat notes"))
	})
}

func TestAResetToBeforeTheBaseIsReviewed(t *testing.T) {
	w := newWorld(t)
	w.sh("git switch -q main")
	w.Commit("fix", "needed\n")
	w.Script(worker, w.does("git reset -q --hard HEAD^; echo x >code"))
	w.Always(reviewer, pass)
	w.ends("PASS 1")
	w.told(1, "-needed")
}

func TestAProjectThatGitIgnoresIsRefusedBeforeATurn(t *testing.T) {
	w := newWorld(t)
	w.sh("mkdir sub; echo sub >.gitignore")
	w.task.Dir = filepath.Join(w.Dir, "sub")
	_, err := loop.Run(t.Context(), w.Config, w.task, w.opts)
	equal(t, true, strings.Contains(diag.From(err).Text(), "ignores it"))
}

func TestTheRemediesOfSeveralTurnsWorkInTheirOrder(t *testing.T) {
	w := newWorld(t)
	w.opts.Review = nil
	w.gatedBy("test -e good")
	w.sh("echo mine >README.md")
	w.Script(worker, w.does("echo attempt >README.md; git commit -qam mine"), w.does("git reset -q --hard HEAD^; echo >good"))
	w.followsRemedies(w.ends("PASS 2"))
	equal(t, "mine", w.sh("cat README.md"))
}
