package plan_test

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

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/loop"
	"github.com/agentsmode/agents-mode/resolve/plan"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

const (
	fiveOpen = "# Plan: A\n\n- [ ] one\n- [ ] two\n- [ ] three\n- [ ] four\n- [ ] five\n"
	// diligent notes its turn, and writes the file of its task. Its name would be a pattern to git.
	diligent = `echo $N >> "$HOME/turns"; echo $N > "task[$N]"`
)

// runPlan runs the plan a with a script for the agent, which knows its task as $N. What it prints comes before its PASS.
func runPlan(ctx context.Context, main string, env []string, agent string, opts plan.RunOptions) (plan.RunResult, error) {
	work := func(_ context.Context, job provider.Job) provider.Record {
		if job.FailOn != "" {
			cmd := exec.Command("sh", "-c", `cat >>"$HOME/seen"`)
			cmd.Env, cmd.Stdin = env, strings.NewReader(job.Prompt)
			check(cmd.Run())
			return provider.Record{Outcome: provider.OutcomeOK, Answer: "GATE: PASS"}
		}
		number := regexp.MustCompile(`This is task (\d+)`).FindStringSubmatch(job.Prompt)[1]
		cmd := exec.Command("sh", "-ec", agent+"\necho; echo GATE: PASS")
		cmd.Dir, cmd.Env = job.Project, append(slices.Clone(env), "N="+number, "PROMPT="+job.Prompt)
		out, _ := cmd.CombinedOutput()
		return provider.Record{Outcome: provider.OutcomeOK, Answer: string(out)}
	}
	opts.Loop.Dispatch.Provider = provider.Options{Env: env, Funcs: map[agentsmode.Provider]provider.Func{provider.Others: work}}
	cfg := must(agentsmode.Load(agentsmode.Options{Host: agentsmode.HostClaude, Project: main, Env: env}))
	return must(plan.Open(plan.Options{Dir: main, Env: env})).Run(ctx, cfg, "a", opts)
}

func gated(command string) plan.RunOptions {
	return plan.RunOptions{Loop: loop.Options{Gate: shell(command).Argv}}
}

func spawned(t *testing.T, text, setUp string) *project {
	p := newProject(t, "")
	put(t, p.main, planA, text)
	p.sh(setUp)
	must(p.Spawn(t.Context(), "a"))
	return p
}

func (p *project) run(agent string, opts plan.RunOptions) (plan.RunResult, error) {
	return runPlan(p.t.Context(), p.main, p.env, agent, opts)
}

// stops fails the test unless a run stops for the reason, with no commit and no tick.
func (p *project) stops(agent string, opts plan.RunOptions, reason resolve.Reason) plan.TaskResult {
	p.t.Helper()
	task := must(p.run(agent, opts)).Tasks[0]
	equal(p.t, reason, task.Reason)
	equal(p.t, "", p.sh("git log main..worker/a"))
	equal(p.t, 0, p.summary().Done)
	return task
}

func (p *project) summary() plan.Summary { return must(p.Status(p.t.Context())).Plans[0] }

// wantDone checks that each task has one commit with its file, one tick and one line of progress.
func (p *project) wantDone(titles ...string) {
	p.t.Helper()
	var want []string
	for i, title := range titles {
		want = append(want, fmt.Sprintf("%s\n\ntask[%d]", title, i+1))
		equal(p.t, 1, strings.Count(read(p.t, p.worker, ".harness/progress-a.md"), "done: "+title))
	}
	equal(p.t, strings.Join(want, "\n"), p.sh("git log --reverse --format=%s --name-only main..worker/a -- ':!.harness'"))
	equal(p.t, fmt.Sprint(len(titles)), p.sh(`git rev-list --count main..worker/a; git -C "$W" status --porcelain -uall -- ':!.harness'`))
	s := p.summary()
	equal(p.t, fmt.Sprint("done ", len(titles)), fmt.Sprint(s.Phase, s.Run, " ", s.Done))
}

var five = []string{"one", "two", "three", "four", "five"}

func TestFiveTasksBecomeFiveCommits(t *testing.T) {
	for name, setUp := range map[string]string{
		"untracked": "", "tracked": "git add .harness; git commit -qm plan", "ignored": "echo .harness/ >> .gitignore; git commit -qam ignore",
	} {
		t.Run(name, func(t *testing.T) {
			p := spawned(t, fiveOpen, setUp)
			// This agent also does what it was told not to.
			const meddler = diligent + `; sed 's/\[ \]/[x]/' ` + planA + ` > ../p; cp ../p ` + planA + `; rm ../p; git add task*; git commit -qm mine`
			result := must(p.run(meddler, gated("ls task*")))
			equal(t, "PASS 5 0", fmt.Sprint(result.Gate, " ", len(result.Tasks), " ", result.Open))
			p.wantDone(five...)
			equal(t, 0, len(must(p.run("false", gated("false"))).Tasks))
			equal(t, true, must(p.Integrate(t.Context(), "a", plan.IntegrateOptions{NoGate: true, Prune: true})).Removed)
			if name == "tracked" {
				equal(t, "", p.sh("git status --porcelain -uall"))
			}
		})
	}
}

func TestFiveTasksSurviveAKillInEachStep(t *testing.T) {
	p := spawned(t, fiveOpen, "git add .harness; git commit -qm plan")
	// Each of these kills the runner, the first time that it is reached on its task.
	once := func(task string) string {
		return `if [ -e "task[` + task + `]" ] && mkdir "$HOME/killed` + task + `" 2>/dev/null; then kill -9 $RUNNER; exit 1; fi`
	}
	put(t, p.main, ".git/hooks/pre-commit", "#!/bin/sh\n"+once("3")+"\n")
	put(t, p.main, ".git/hooks/post-commit", "#!/bin/sh\n"+once("4")+"\n")
	p.sh(`cd .git; mv hooks h; cp -r h hooks; chmod +x hooks/*`)
	p.env = append(p.env, "PLAN_TEST_AGENT="+diligent+"; "+once("1"))
	for ticked := range 4 {
		_, killed := p.runKilled("run", "", once("2"))
		equal(t, true, killed)
		equal(t, plan.RunInterrupted, p.summary().Run)
		equal(t, fmt.Sprint(ticked+ticked/3), p.sh("git rev-list --count main..worker/a"))
	}
	p.runKilled("run", "", "true")
	p.wantDone(five...)
	equal(t, "1\n1\n2\n3\n4\n5\n", read(t, p.root, "turns")) // only the turn that was cut off is taken again
}

func TestAKilledRunIsFinished(t *testing.T) {
	proptest.Sweep(t)
	killEverywhere(t, "run", func(t *testing.T) *project {
		p := spawned(t, "- [ ] one\n", "")
		p.env = append(p.env, "PLAN_TEST_AGENT="+diligent)
		return p
	}, func(p *project) {
		must(p.run(diligent, gated("true")))
		p.wantDone("one")
	})
}

func TestAQuestionWaitsForItsAnswer(t *testing.T) {
	p := spawned(t, twoOpen, "")
	const asks = diligent + `; case "$PROMPT" in *"Which table"*"The old one"*|*"task 2"*) ;; *) printf 'Which table?\nGATE: BLOCKED'; exit; esac`
	p.stops(asks, gated("true"), loop.ReasonQuestion)
	s := p.summary()
	equal(t, [2]any{plan.RunStopped, true}, [2]any{s.Run, strings.HasPrefix(s.Question, "Which table?")})

	put(t, p.worker, "notes", "mine")
	opts := gated("true")
	opts.Answer = "The old one."
	_, err := p.run(asks, opts)
	equal(t, true, errors.Is(err, diag.CodeUnsafe))
	p.sh(`rm "$W/notes"`)
	must(p.run(asks, opts))
	p.wantDone("one", "two")
}

func TestNoBoxIsTickedFalsely(t *testing.T) {
	p := spawned(t, twoOpen, "mkdir scripts; echo '! test -e bad' > scripts/check-all.sh; chmod +x scripts/*; git add scripts; git commit -qm gate")
	const ticks = `printf '# Plan: A\n\n- [x] one\n- [x] two\n' > ` + planA
	p.stops(ticks, plan.RunOptions{}, loop.ReasonNoChange)
	p.stops(ticks+"; echo x >> bad", plan.RunOptions{}, loop.ReasonMaxRounds)
	p.sh(`rm "$W/bad"`) // the gate is green now, but nothing has been done
	p.stops("true", plan.RunOptions{}, loop.ReasonNoChange)
	p.stops("touch bad; echo true > scripts/check-all.sh", plan.RunOptions{}, loop.ReasonGateEdited)
	p.stops("true", plan.RunOptions{}, loop.ReasonGateEdited)

	_, err := p.run(`echo '- [ ] two' > `+planA, plan.RunOptions{NoGate: true, Answer: "Go on."})
	equal(t, true, errors.Is(err, diag.CodeUnsafe))
}

func TestWhatAnAgentCannotSlipIn(t *testing.T) {
	p := spawned(t, twoOpen, "echo '- [ ] q' > .harness/PLAN-q.md; git add .harness; git commit -qm plans")
	littering := gated("echo x > cover.out; ! test -e bad")
	p.stops("echo x >> bad", littering, loop.ReasonMaxRounds)
	p.stops("rm bad", littering, loop.ReasonNoChange)
	p.stops(diligent+"; echo '- [x] q' > .harness/PLAN-q.md", littering, loop.ReasonBlocked)

	p.sh(`echo new > other; git commit -qam more; cd "$W"; git checkout -q .harness`)
	_, err := p.run("git merge -q --no-edit main", littering)
	equal(t, true, errors.Is(err, diag.CodeUnsafe))
}

func TestWorkThatAPersonCommitsIsNotDoneAgain(t *testing.T) {
	p := spawned(t, "- [ ] one\n", "mkdir .git/hooks; echo 'exit 1' > ../h; cp ../h .git/hooks/pre-commit; chmod +x .git/hooks/*")
	p.stops(diligent, gated("true"), loop.ReasonNoChange)
	p.sh(`cd "$W"; git add task*; git commit -qnm one`)
	must(p.run(diligent, gated("true")))
	p.wantDone("one")
	equal(t, "1\n1\n", read(t, p.root, "turns")) // the second was on the hook's refusal
}

func TestOnePlanHasOneRunner(t *testing.T) {
	p := spawned(t, "- [ ] one\n", "")
	opts := plan.RunOptions{}
	opts.Loop.Steps.Gate = func(ctx context.Context, _ string) (loop.GateResult, error) {
		equal(t, plan.RunRunning, p.summary().Run)
		refusals := make(chan error, 3)
		for _, call := range []func() error{
			func() error { _, err := p.run(diligent, gated("true")); return err },
			func() error { _, err := p.integrate("true"); return err },
			func() error {
				_, err := must(plan.Open(plan.Options{Dir: p.worker, Env: p.env})).Done(ctx, 1, plan.DoneOptions{})
				return err
			},
		} {
			go func() { refusals <- call() }()
		}
		for range 3 {
			equal(t, true, errors.Is(<-refusals, diag.CodeLocked))
		}
		return loop.GateResult{Passed: true}, nil
	}
	must(p.run(diligent, opts))
	p.wantDone("one")
}

func TestAFrozenRunGoesOn(t *testing.T) {
	p := spawned(t, twoOpen, "")
	put(t, p.main, ".git/worktrees/a/agentsmode/run.json", read(t, "testdata/run-v1.json"))
	put(t, p.worker, "task[1]", "1\n")
	equal(t, "Which column?\nGATE: BLOCKED", p.summary().Question)
	must(p.run(`case "$PROMPT" in *"The old one"*|*"task 2"*) `+diligent+`; esac`, gated("true")))
	p.wantDone("one", "two")
}

func TestAbandonKeepsTheBranch(t *testing.T) {
	p := spawned(t, twoOpen, "")
	must(p.run(diligent, gated("true")))
	for _, name := range []string{"notes", "code", "env.local"} {
		put(t, p.worker, name, "mine")
		_, err := p.Abandon(t.Context(), "a", plan.AbandonOptions{})
		equal(t, true, errors.Is(err, diag.CodeUnsafe))
		p.sh(`cd "$W"; rm ` + name + `; git checkout -q code`)
	}
	left := must(p.Abandon(t.Context(), "a", plan.AbandonOptions{}))
	_, err := os.Stat(filepath.Dir(p.worker))
	equal(t, true, errors.Is(err, os.ErrNotExist))
	equal(t, "2", p.sh("git rev-list --count main..worker/a"))
	equal(t, twoOpen, read(t, p.main, planA))
	equal(t, strings.ReplaceAll(twoOpen, "[ ]", "[x]"), read(t, left.Saved[0]))
}
