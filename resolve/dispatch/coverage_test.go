package dispatch_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// workItem is a branch with some commits, and a folder for its ledger.
type workItem struct {
	*dispatchtest.Project
	t   *testing.T
	dir string
}

func newWorkItem(t *testing.T) workItem {
	project := dispatchtest.NewProject(t, agentsmode.HostClaude)
	project.Commit("risky.go", "package risky\n")
	project.Commit("notes.md", "Notes.\n")
	return workItem{project, t, filepath.Join(project.Dir, "work")}
}

func (w workItem) run(lane agentsmode.Lane, opinions int, task dispatch.Task, answer reply) dispatch.Result {
	w.t.Helper()
	opts := recordedIn(w.dir, passing(w.t, w.Config, replies{anyJob: answer}))
	opts.AllowOutage = true
	r, err := dispatch.Run(w.t.Context(), w.Config, decide(w.t, w.Config, lane, opinions), task, opts)
	must(w.t, err)
	return r
}

func (w workItem) review(opinions int, task dispatch.Task, answer reply) dispatch.Result {
	return w.run(review, opinions, task, answer)
}

func mayClose(t *testing.T, dir string) bool {
	report, err := ledger.Check(dir)
	must(t, err)
	return report.OK
}

var branch = dispatch.Task{Base: "main"}

func TestWhichPassClosesAnObjection(t *testing.T) {
	proptest.Sweep(t)
	t.Parallel()
	for name, c := range map[string]struct {
		objected dispatch.Task
		between  func(workItem)
		passed   dispatch.Task
		opinions int
		closes   bool
	}{
		"the mended branch":     {branch, func(w workItem) { w.Write("risky.go", "package safe\n") }, branch, 2, true},
		"more opinions":         {branch, nil, branch, 3, true},
		"fewer opinions":        {branch, nil, branch, 1, false},
		"only the last commit":  {branch, nil, dispatch.Task{Commit: "HEAD"}, 2, false},
		"a later base":          {branch, nil, dispatch.Task{Base: "HEAD~"}, 2, false},
		"no diff":               {branch, nil, ask, 2, false},
		"the file is taken out": {branch, func(w workItem) { w.Git("rm", "risky.go") }, branch, 2, true},
		"the file is renamed":   {branch, func(w workItem) { w.Git("mv", "risky.go", "other.go") }, branch, 2, true},
		"the file turns binary": {branch, func(w workItem) { w.Write("risky.go", strings.Repeat("\x00\x01\x02", 99)) }, branch, 2, false},
		"its list is lost":      {branch, func(w workItem) { w.Write("b.go", "b\n"); w.loseLists() }, branch, 2, false},
		"a rename, and a later base": {branch, func(w workItem) {
			w.Git("mv", "risky.go", "other.go")
			w.Commit("c", "c")
			w.Write("notes.md", "New.\n")
		}, dispatch.Task{Base: "HEAD"}, 2, false},
		"an older commit":               {dispatch.Task{Commit: "HEAD"}, func(w workItem) { w.Commit("notes.md", "2\n"); w.Commit("notes.md", "3\n") }, dispatch.Task{Commit: "HEAD~"}, 2, false},
		"the mending commit":            {dispatch.Task{Commit: "HEAD"}, func(w workItem) { w.Commit("notes.md", "2\n") }, dispatch.Task{Commit: "HEAD"}, 2, true},
		"another branch":                {branch, func(w workItem) { w.Git("switch", "-c", "other", "main"); w.Write("b.go", "b\n") }, branch, 2, false},
		"a commit, then another branch": {dispatch.Task{Commit: "HEAD"}, func(w workItem) { w.Git("switch", "-c", "other", "main"); w.Commit("b.go", "b\n") }, branch, 2, false},
		"an amended commit":             {dispatch.Task{Commit: "HEAD"}, func(w workItem) { w.Write("notes.md", "2\n"); w.Git("commit", "-a", "--amend", "-m", "2") }, dispatch.Task{Commit: "HEAD"}, 2, true},
		"a commit that only renames":    {dispatch.Task{Commit: "HEAD"}, func(w workItem) { w.Git("mv", "notes.md", "n.md"); w.Git("commit", "-m", "2") }, dispatch.Task{Commit: "HEAD"}, 2, false},
		"a branch that lives on a remote": {branch, func(w workItem) {
			w.Git("update-ref", "refs/remotes/origin/old", "HEAD")
			w.Git("branch", "-m", "old")
			w.Git("switch", "-c", "other", "main")
			w.Git("branch", "-D", "old")
			w.Write("b.go", "b\n")
		}, branch, 2, false},
		"a renamed branch": {branch, func(w workItem) { w.Git("branch", "-m", "new"); w.Git("rm", "risky.go") }, branch, 2, true},
		"a renamed branch, then another": {branch, func(w workItem) {
			w.Git("branch", "-m", "new")
			w.Git("switch", "-c", "other", "main")
			w.Write("b.go", "b\n")
		}, branch, 2, false},
		"a branch that goes on": {branch, func(w workItem) { w.Git("switch", "-c", "next"); w.Write("b.go", "b\n") }, branch, 2, true},
		"a commit, then all":    {dispatch.Task{Commit: "HEAD~"}, nil, branch, 2, true},
		"no subject":            {ask, nil, dispatch.Task{Prompt: "And this?"}, 2, true},
		"another subject":       {dispatch.Task{Prompt: "?", Subject: "plan"}, nil, ask, 2, false},
		"a diff for a question": {ask, nil, branch, 2, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkItem(t)
			w.review(2, c.objected, revise)
			if c.between != nil {
				c.between(w)
			}
			if r := w.review(c.opinions, c.passed, pass); r.Gate != "PASS" || mayClose(t, w.dir) != c.closes {
				t.Errorf("after %s, want closing to be %t", r.Gate, c.closes)
			}
		})
	}
}

func TestOtherWorkClosesNoObjection(t *testing.T) {
	t.Parallel()
	t.Run("with no branch", func(t *testing.T) {
		w := newWorkItem(t)
		name := strings.TrimSpace(w.Git("branch", "--show-current"))
		w.Git("switch", "--detach")
		w.Git("branch", "-D", name)
		w.review(1, branch, revise)
		files := strings.Fields(w.Git("diff", "--name-only", "main"))
		w.Git("switch", "--detach", "main")
		w.Write("risky.go", "package safe\n")
		if w.review(1, branch, pass); mayClose(t, w.dir) {
			t.Error("a pass on some of its files closes it")
		}
		for _, name := range files {
			w.Write(name, "Mended.\n")
		}
		if w.review(1, branch, pass); !mayClose(t, w.dir) {
			t.Error("a pass on all of its files does not")
		}
	})
	t.Run("to a file that was only named", func(t *testing.T) {
		w := newWorkItem(t)
		w.Commit("data.db", strings.Repeat("\x00\x01\x02", 99))
		w.review(1, dispatch.Task{Commit: "HEAD"}, revise)
		w.Commit("notes.md", "2\n")
		if w.review(1, dispatch.Task{Commit: "HEAD"}, pass); mayClose(t, w.dir) {
			t.Error("a pass on another file closes it")
		}
		if w.review(1, branch, pass); !mayClose(t, w.dir) {
			t.Error("a pass that was told of the file does not")
		}
	})
	t.Run("in another worktree", func(t *testing.T) {
		w := newWorkItem(t)
		w.Write("draft.go", "package draft\n")
		w.review(1, branch, revise)
		other := filepath.Join(t.TempDir(), "other")
		w.Git("worktree", "add", "-b", "other", other)
		if w.review(1, dispatch.Task{Base: "main", Dir: other}, pass); mayClose(t, w.dir) {
			t.Error("a pass that never saw the draft closes it")
		}
	})
}

func (w workItem) loseLists() {
	lists, _ := filepath.Glob(filepath.Join(w.dir, "agent-runs", "*.files.json"))
	must(w.t, os.Remove(lists[0]))
}

func TestAPassThatBeganEarlierClosesNothing(t *testing.T) {
	t.Parallel()
	w := newWorkItem(t)
	w.review(1, branch, reply{Answer: pass.Answer, Do: func(provider.Job) {
		time.Sleep(2 * time.Millisecond)
		w.review(1, branch, revise)
	}})
	if mayClose(t, w.dir) {
		t.Error("the objection is lost")
	}
	w.review(1, branch, pass)
	if !mayClose(t, w.dir) {
		t.Error("a later pass does not close it")
	}
}

// The sample stands for work items that users have. Never edit it.
func TestAFrozenObjectionIsCovered(t *testing.T) {
	t.Parallel()
	w := newWorkItem(t)
	must(t, os.CopyFS(w.dir, os.DirFS("testdata/objection")))
	if w.review(1, branch, pass); mayClose(t, w.dir) {
		t.Error("one opinion closes the objection of two")
	}
	w.Write("notes.md", "Other notes.\n")
	if w.review(2, branch, pass); !mayClose(t, w.dir) {
		t.Error("two opinions on its files do not close it")
	}
}

func TestAChangeThatMovesIsNamed(t *testing.T) {
	t.Parallel()
	w := newWorkItem(t)
	w.Write("logo.png", strings.Repeat("\x00\x01\x02", 99))
	moved := func() string {
		return dispatch.StaleReviews(t.Context(), "", recordedIn(w.dir, dispatchtest.New(t, w.Config))).Error()
	}
	r := w.review(1, branch, pass)
	w.Git("add", ".")
	w.Git("commit", "-m", "All, with the records")
	if r.Change.Moved || r.Change.Base != w.Git("rev-parse", "main") || moved() != "" {
		t.Errorf("nothing moved, but: %+v, %s", r.Change, moved())
	}
	if diff := cmp.Diff([]dispatch.Unseen{{Path: "logo.png", Reason: dispatch.UnseenBinary}}, r.Unseen); diff != "" || !strings.Contains(r.Markdown(), "- logo.png (binary)") {
		t.Error(diff, r.Markdown())
	}
	r = w.review(1, branch, reply{Answer: pass.Answer, Do: func(provider.Job) {
		w.Write("risky.go", "package riskier\n")
	}})
	if !r.Change.Moved || !errors.Is(r.Warnings, diag.CodeMoved) || !strings.Contains(moved(), "has moved since") {
		t.Errorf("it moved, but: %+v, %s", r.Change, moved())
	}
}

func TestACommittedFileThatTheTreeUndoesIsUnseen(t *testing.T) {
	t.Parallel()
	w := newWorkItem(t)
	must(t, os.Remove(filepath.Join(w.Dir, "risky.go")))
	w.Write("README.md", "staged\n")
	w.Git("add", "README.md")
	w.Write("README.md", "A project.\n")
	want := []dispatch.Unseen{
		{Path: "risky.go", Reason: dispatch.UnseenUndone}, {Path: "README.md", Reason: dispatch.UnseenUndone},
	}
	if diff := cmp.Diff(want, w.review(1, branch, pass).Unseen); diff != "" {
		t.Error(diff)
	}
}

func TestAWritersChangesAreListed(t *testing.T) {
	t.Parallel()
	w := newWorkItem(t)
	w.Write(".gitignore", "*.o\n")
	r := w.run(work, 1, ask, reply{
		Answer: "Done.", DeniedWrite: true,
		Files: map[string]string{"risky.o": "built", "new/[a].go": "package new\n"},
		Do:    func(provider.Job) { w.Git("rm", "notes.md") },
	})
	if diff := cmp.Diff([]string{"new/[a].go", "notes.md"}, r.Changed); diff != "" || r.Gate != "PASS" {
		t.Error(diff, r.Markdown())
	}
	r = w.run(work, 1, ask, reply{Outcome: provider.OutcomeTimeout, Files: map[string]string{"half.go": "package"}})
	if !r.Outage || r.OutageAllowed || len(r.Changed) != 1 {
		t.Error(r.Markdown())
	}
	r = w.run(work, 1, ask, says("Done."))
	if r.Gate != "PASS" || !strings.Contains(fmt.Sprint(r.Runs[0].Deviations), "changed no file") {
		t.Error(r.Markdown())
	}
}

func TestAWriterWithNoProjectIsRefused(t *testing.T) {
	cfg := agentsmodetest.Config(t, "claude")
	_, err := dispatch.Run(t.Context(), cfg, decide(t, cfg, work, 1), ask, dispatch.Options{Provider: provider.Options{Env: []string{}}})
	if !errors.Is(err, diag.CodeBadRequest) {
		t.Error(err)
	}
}

func TestABrigadeKilledBetweenItemsCannotClose(t *testing.T) {
	cfg, dir, killed := config(t), t.TempDir(), t.TempDir()
	opts := recordedIn(dir, passing(t, cfg, nil))
	opts.Concurrency = 1
	_, err := dispatch.Brigade(t.Context(), cfg, reviews(2), resolve.Facts{}, opts)
	must(t, err)
	must(t, os.CopyFS(killed, os.DirFS(dir)))
	whole, err := os.ReadFile(filepath.Join(dir, ledger.FileName))
	must(t, err)
	lines := strings.SplitAfter(string(whole), "\n")
	// Two plans, and the first item's start, end and gate.
	must(t, os.WriteFile(filepath.Join(killed, ledger.FileName), []byte(strings.Join(lines[:5], "")), 0o666))
	if !mayClose(t, dir) || mayClose(t, killed) {
		t.Fatal("only the whole brigade may close")
	}
	opts.WorkItem = killed
	_, err = dispatch.Brigade(t.Context(), cfg, reviews(2), resolve.Facts{}, opts)
	if err != nil || !mayClose(t, killed) {
		t.Errorf("running it again does not settle it: %v", err)
	}
}
