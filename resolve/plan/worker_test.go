package plan_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/resolve/plan"
)

func TestThePlanComesBackWhoeverCommitsIt(t *testing.T) {
	proptest.Sweep(t)
	const commitPlan = "git add .harness; git commit -qm plan"
	for name, c := range map[string]struct{ before, add, after string }{
		"nobody":          {"", "code added", ""},
		"the worker":      {"", "-A", ""},
		"main, before":    {commitPlan, "-A", ""},
		"main, later":     {"", "code added", commitPlan},
		"both":            {"", "-A", commitPlan},
		"staged in main":  {"git add .harness", "-A", ""},
		"edited in main":  {"cp " + planA + " ../p; echo draft > " + planA + "; " + commitPlan + "; cp ../p " + planA, "-A", ""},
		"gone from main":  {"", "code added", "rm " + planA},
		"ignored, forced": {"echo .harness/ >> .gitignore; git commit -qam ignore", "-f code added " + planA, ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "")
			p.sh(c.before)
			p.work(c.add)
			p.sh(c.after)
			if result := must(p.integrate("grep -q new code")); !result.Removed {
				t.Fatalf("%+v", result)
			}
			p.wantMerged()
		})
	}
}

func TestEditsOfAnUncommittedPlanAreKept(t *testing.T) {
	for name, c := range map[string]struct {
		edit, want string
		removed    bool
	}{
		"in main":       {`echo mine >> "$M/$P"`, oneDone + "mine\n", true},
		"in the worker": {`echo theirs >> "$W/$P"`, oneDone + "theirs\n", true},
		"in both":       {`echo mine >> "$M/$P"; echo theirs >> "$W/$P"`, oneDone + "mine\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "echo .harness/ >> .gitignore")
			p.work("-A")
			p.sh("P=" + planA + "; " + c.edit)
			equal(t, c.removed, must(p.Integrate(t.Context(), "a", plan.IntegrateOptions{NoGate: true, Prune: true})).Removed)
			if equal(t, c.want, read(t, p.main, planA)); !c.removed {
				equal(t, oneDone+"theirs\n", read(t, p.worker, planA))
			}
		})
	}
}

// Each case saves "mine" in a file, before the integration or from its gate.
func TestNoFileIsLost(t *testing.T) {
	proptest.Sweep(t)
	const ignoreAdded = `echo added >> .git/info/exclude`
	for name, c := range map[string]struct {
		setUp, file  string
		before, gate plan.Outcome // "" for a refusal
	}{
		"main, edited":               {"", "$M/code", plan.OutcomeBlocked, plan.OutcomeBlocked},
		"main, edited elsewhere":     {"", "$M/other", plan.OutcomeMerged, plan.OutcomeMerged},
		"main, untracked":            {"", "$M/added", plan.OutcomeBlocked, plan.OutcomeBlocked},
		"main, ignored":              {ignoreAdded, "$M/added", plan.OutcomeBlocked, plan.OutcomeBlocked},
		"main, in an ignored folder": {ignoreAdded + "; mkdir added", "$M/added/f", plan.OutcomeBlocked, plan.OutcomeBlocked},
		"main, assumed unchanged":    {"git update-index --assume-unchanged code", "$M/code", plan.OutcomeBlocked, plan.OutcomeBlocked},
		"main, the plan":             {"", "$M/" + planA, plan.OutcomeBlocked, plan.OutcomeBlocked},
		"worker, edited":             {"", "$W/code", "", plan.OutcomeBlocked},
		"worker, edited, main too":   {"echo x > other; git commit -qam x", "$W/other", "", ""},
		"worker, untracked":          {"", "$W/notes", "", plan.OutcomeMerged},
		"worker, in .harness":        {"echo /.harness/notes >> .git/info/exclude", "$W/.harness/notes", plan.OutcomeMerged, plan.OutcomeMerged},
		"worker, ignored":            {"", "$W/env.local", plan.OutcomeMerged, plan.OutcomeMerged},
		"worker, ignored, in main":   {"echo x > x.local; git add -f x.local; git commit -qm x", "$W/x.local", plan.OutcomeBlocked, ""},
		"worker, ignored, deleted":   {"git rm -q other; git commit -qm x; echo other >> .git/info/exclude", "$W/other", "", ""},
		"worker, assumed unchanged":  {`git -C "$W" update-index --assume-unchanged other`, "$W/other", "", plan.OutcomeBlocked},
		"worker, skipped":            {`git -C "$W" update-index --skip-worktree other`, "$W/other", "", plan.OutcomeBlocked},
	} {
		for when, want := range map[string]plan.Outcome{"before": c.before, "gate": c.gate} {
			t.Run(name+"/"+when, func(t *testing.T) {
				p := newProject(t, "")
				p.work("-A")
				save := map[string]string{"before": "true", "gate": "true"}
				save[when] = `echo mine > "` + c.file + `"`
				const look = "git rev-parse HEAD; git ls-files --stage"
				main := p.sh(c.setUp + "\n" + save["before"] + "\n" + look)
				result, err := p.integrate(save["gate"])
				if result.Outcome != want || want == "" && !errors.Is(err, diag.CodeUnsafe) {
					t.Errorf("%+v, %v", result, err)
				}
				equal(t, "mine", p.sh(`cat "`+c.file+`"`))
				if want != plan.OutcomeMerged {
					equal(t, main, p.sh(look))
				}
			})
		}
	}
}

func TestPruneTakesOnlyIgnoredFiles(t *testing.T) {
	p := newProject(t, "")
	p.work("-A")
	put(t, p.worker, "deps.local/lib", "x")
	equal(t, []string{"notes", "deps.local/"}, must(p.integrate("test -f deps.local/lib && echo mine > notes")).Kept)
	equal(t, plan.WorktreeMerged, p.state())
	prune := plan.IntegrateOptions{Prune: true}
	equal(t, []string{"notes"}, must(p.Integrate(t.Context(), "a", prune)).Kept)
	p.sh(`rm "$W/notes"`)
	equal(t, true, must(p.Integrate(t.Context(), "a", prune)).Removed)
	p.wantMerged()
}

func TestCommitsMadeDuringTheGateAreKept(t *testing.T) {
	p := newProject(t, "")
	p.work("-A")
	equal(t, plan.OutcomeBlocked, must(p.integrate(`git -C "$M" commit -q --allow-empty -m mine`)).Outcome)
	equal(t, "mine", p.sh("git log -1 --format=%s"))
	for range 2 {
		_, err := p.integrate("git commit -q --allow-empty -m detached")
		equal(t, true, errors.Is(err, diag.CodeUnsafe))
		equal(t, "detached\nMerge branch 'worker/a'", p.sh(`git -C "$W" log -2 --first-parent --format=%s`))
	}
}

func TestATimeOutOrACancelLeavesMainAndKeepsTheWorker(t *testing.T) {
	p := newProject(t, "")
	p.work("-A")
	gate := shell("sleep 60")
	gate.Timeout = 50 * time.Millisecond
	equal(t, "it did not finish within 50ms", must(p.Integrate(t.Context(), "a", plan.IntegrateOptions{Gate: gate})).Gate.Failure)
	ctx, cancel := context.WithCancel(t.Context())
	gate.Timeout, gate.Started = 0, cancel
	_, err := p.Integrate(ctx, "a", plan.IntegrateOptions{Gate: gate})
	equal(t, true, errors.Is(err, context.Canceled))
	equal(t, "old\nworker/a", p.sh(`cat code; git -C "$W" branch --show-current`))
}

func TestIntegrationsNeverOverlap(t *testing.T) {
	p := newProject(t, "")
	p.work("-A")
	must(p.New(t.Context(), "b", plan.NewOptions{}))
	var second error
	gate := shell("true")
	gate.Started = func() {
		must(p.Spawn(t.Context(), "b"))
		p.sh(`git -C "$W/../b" commit -q --allow-empty -m b`)
		_, second = p.Integrate(t.Context(), "b", plan.IntegrateOptions{NoGate: true})
	}
	equal(t, true, must(p.Integrate(t.Context(), "a", plan.IntegrateOptions{Gate: gate})).Removed)
	equal(t, true, errors.Is(second, diag.CodeLocked))
	equal(t, true, must(p.Integrate(t.Context(), "b", plan.IntegrateOptions{NoGate: true})).Removed)
}

func TestARefusalChangesNothing(t *testing.T) {
	const commit = `git -C "$W" commit -q --allow-empty -m work; `
	for name, c := range map[string]struct {
		spawned, integrate bool
		setUp              string
		code               diag.Code
	}{
		"no plan":        {false, false, "rm " + planA, diag.CodeNotFound},
		"a staged plan":  {false, false, "mkdir .harness/queued-plans; mv " + planA + " .harness/queued-plans", diag.CodeNotFound},
		"a taken branch": {false, false, "git branch worker/a", diag.CodeExists},
		"a taken folder": {false, false, `mkdir -p "$W"`, diag.CodeExists},
		"no commit":      {false, false, "git switch -q --orphan empty", diag.CodeNotFound},
		"no repository":  {false, false, "mv .git ../away", diag.CodeNotFound},
		"a second":       {true, false, "", diag.CodeExists},
		"an eleventh":    {false, false, fmt.Sprintf(`for i in $(seq %d); do git worktree add -qb worker/w$i "$M.worktrees/w$i"; done`, 10), diag.CodeLimit},
		"no worker":      {false, true, "", diag.CodeNotFound},
		"a fresh worker": {true, true, "git commit -q --allow-empty -m more", diag.CodeBadRequest},
		"no gate":        {true, true, commit, diag.CodeNotFound},
		"a dirty worker": {true, true, commit + `echo x > "$W/code"`, diag.CodeUnsafe},
		"off its branch": {true, true, commit + `git -C "$W" switch -qc side`, diag.CodeUnsafe},
		"main detached":  {true, true, commit + "git switch -q --detach", diag.CodeBadRequest},
		"an orphan":      {true, true, commit + `rm -r "$W"`, diag.CodeNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "")
			if c.spawned {
				must(p.Spawn(t.Context(), "a"))
			}
			p.sh(c.setUp)
			before := snapshot(t, p.root)
			var err error
			if c.integrate {
				_, err = p.Integrate(t.Context(), "a", plan.IntegrateOptions{})
			} else {
				_, err = p.Spawn(t.Context(), "a")
			}
			if !errors.Is(err, c.code) || diag.From(err)[0].Remedy == "" {
				t.Errorf("got %v", err)
			}
			equal(t, before, snapshot(t, p.root))
		})
	}
}

func TestAFailedSpawnLeavesNothing(t *testing.T) {
	for name, setUp := range map[string]string{
		"a hook fails":      `mkdir .git/hooks; ln -s "$(command -v sh)" .git/hooks/post-checkout`,
		"a branch is above": "git commit -q --allow-empty -m x; git branch worker",
		"the marker shows":  "echo '!/.harness/*' >> .gitignore",
		"a link leads out":  `mv .harness ../shared; ln -s "$HOME/shared" .harness`,
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "mkdir .git/info; echo x > .git/info/exclude; "+setUp)
			const look = `git branch; git worktree list; ls "$HOME" .git .harness/; cat .git/info/exclude`
			before := p.sh(look)
			if _, err := p.Spawn(t.Context(), "a"); err == nil {
				t.Error("it spawned")
			}
			equal(t, before, p.sh(look))
		})
	}
}

func TestStatusTellsTheStatesApartAndWritesNothing(t *testing.T) {
	p := newProject(t, "")
	want := map[string]plan.WorktreeState{
		"fresh": plan.WorktreeActive, "caught-up": plan.WorktreeActive, "busy": plan.WorktreeActive,
		"merged": plan.WorktreeMerged, "forwarded": plan.WorktreeMerged, "gone": plan.WorktreeOrphaned,
		"unmarked": plan.WorktreeDangling, "planless": plan.WorktreeDangling,
	}
	for slug := range maps.Keys(want) {
		must(p.New(t.Context(), slug, plan.NewOptions{}))
		must(p.Spawn(t.Context(), slug))
	}
	want["a"] = plan.WorktreeNone
	p.sh(`for w in busy merged forwarded; do git -C "$M.worktrees/$w" commit -q --allow-empty -m $w; done
		git merge -q --ff-only worker/forwarded; git merge -q --no-ff -m merge worker/merged; rm .harness/PLAN-planless.md
		cd "$M.worktrees"; git -C caught-up merge -q --ff-only main; rm -r gone unmarked/.harness/active-plan`)
	check(os.Chtimes(p.main+"/code", time.Time{}, time.Unix(1, 0))) // git would like to refresh its index
	before, got := snapshot(t, p.root), map[string]plan.WorktreeState{}
	for _, s := range must(p.Status(t.Context())).Plans {
		got[s.Slug] = s.Worktree
	}
	equal(t, want, got)
	equal(t, before, snapshot(t, p.root))
}

func TestAWorkerThatStaysCanBeIntegratedAgain(t *testing.T) {
	p := newProject(t, "echo .harness/ >> .gitignore")
	p.work("-A")
	equal(t, false, must(p.integrate("touch cache.local")).Removed)
	must(must(plan.Open(plan.Options{Dir: p.worker})).Done(t.Context(), 2, plan.DoneOptions{}))
	p.sh(`git -C "$W" commit -q --allow-empty -m more`)
	equal(t, true, must(p.integrate("rm cache.local")).Removed)
	equal(t, 2, strings.Count(read(t, p.main, ".harness/progress.md"), " done: "))
	s := must(p.Status(t.Context())).Plans[0]
	equal(t, true, s.Done == 2 && strings.HasSuffix(s.LastProgress, "task 2 done: two"))
}

func TestARemedyFitsTheStateThatItMeets(t *testing.T) {
	p := newProject(t, "")
	advises := func(err error, words string) {
		t.Helper()
		if err == nil || !strings.Contains(diag.From(err)[0].Remedy, words) {
			t.Errorf("want a remedy with %q, got %v", words, err)
		}
	}
	_, err := p.Activate(t.Context(), "a")
	advises(err, "plan next --plan a")
	must(p.Spawn(t.Context(), "a"))
	_, err = p.integrate("true")
	advises(err, "git worktree remove")
	p.sh(`rm -r "$W"`)
	_, err = p.Spawn(t.Context(), "a")
	advises(err, "`git worktree add` with the path "+p.worker)
	_, err = p.integrate("true")
	advises(err, "`git worktree prune` and `git branch -d worker/a`")
	p.sh("git worktree prune; git branch -d worker/a")
	must(p.Spawn(t.Context(), "a"))
}
