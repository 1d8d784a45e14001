package mcpserver_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/ledger"
)

const (
	run    = "coding_agent_run"
	work   = `{"task": "Add a cache."}`
	look   = `{"lane": "review.pre-pr", "base": "main", "workItem": "items/7"}`
	reused = "was not started again"
)

// bubble runs a test on a clock of its own.
func bubble(t *testing.T, name string, test func(*world), layers ...agentsmode.Layer) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		synctest.Test(t, func(t *testing.T) { test(newWorld(t, layers...)) })
	})
}

func writes(name string, takes time.Duration) dispatchtest.Reply {
	return dispatchtest.Reply{Answer: "Wrote " + name, Files: map[string]string{name: "New.\n"}, Delay: takes}
}

func says(answer string, takes time.Duration) dispatchtest.Reply {
	return dispatchtest.Reply{Answer: answer + "\nGATE: PASS", Delay: takes}
}

func TestRunTakesADiffAndAWorkItem(t *testing.T) {
	w := newWorld(t)
	w.Always(anyJob, dispatchtest.Pass())
	w.expect(run, look, false, `"gate":"PASS"`, `"digest":"sha256:`)
	if prompt := w.Jobs()[0].Prompt; !strings.Contains(prompt, "+A change to review.") {
		t.Errorf("the prompt lacks the diff:\n%s", prompt)
	}
	if status, err := ledger.Status(filepath.Join(w.Dir, "items", "7")); err != nil || !status.Closable {
		t.Errorf("the ledger says %+v, %v", status, err)
	}
	w.expect(run, `{"role": "qa-engineer", "commit": "HEAD"}`, false, `"commit":"`+w.Git("rev-parse", "HEAD"))
	w.expect(run, `{"lane": "review.pre-pr", "base": "main", "commit": "HEAD"}`, true, "both a base and a commit")
	w.expect(run, `{"base": "main"}`, true, "the prompt is empty")
	w.expect(run, `{"task": "Look.", "workItem": "README.md"}`, true, "cannot write to the work item")
}

func TestACancelledWriter(t *testing.T) {
	bubble(t, "goes on when the call is repeated", func(w *world) {
		w.Script(anyJob, writes("half.go", time.Hour), writes("rest.go", 0), writes("other.go", 0))
		w.giveUp(run, work, time.Minute)
		w.expect(run, work, false, `"changed":["half.go","rest.go"]`, "was cancelled, and had changed half.go")
		w.expect(run, work, false, `"changed":["other.go"]`, `"warnings":[]`)
		for i, job := range w.Jobs() {
			if told := strings.Contains(job.Prompt, "half-done work"); told != (i == 1) {
				w.t.Errorf("prompt %d is:\n%s", i+1, job.Prompt)
			}
		}
	})
	bubble(t, "goes on when the repeat overtakes the cancel", func(w *world) {
		w.Script(anyJob, writes("half.go", time.Hour), writes("rest.go", 0))
		var repeat sync.WaitGroup
		repeat.Go(func() {
			time.Sleep(time.Minute - time.Millisecond)
			w.expect(run, work, false, `"changed":["half.go","rest.go"]`)
		})
		w.giveUp(run, work, time.Minute)
		repeat.Wait()
	})
	bubble(t, "is reported by the next result", func(w *world) {
		w.Script(anyJob, writes("half.go", time.Hour))
		w.giveUp(run, work, time.Minute)
		w.expect("review_check", `{}`, false, "Add a cache.", "had changed half.go")
	})
}

func TestARepeatAfterACancelReusesOpinions(t *testing.T) {
	two := policy("externalOpinionCounts: {review.pre-pr: 2}")
	quick := dispatchtest.Match{Candidate: "codex"}
	start := func(w *world, tool, args string) {
		w.Script(quick, says("First.", time.Second))
		w.Script(anyJob, says("Slow.", time.Hour))
		w.Always(anyJob, says("Later.", 0))
		w.giveUp(tool, args, time.Minute)
	}
	for tool, args := range map[string]string{run: look, "review": `{}`} {
		bubble(t, tool, func(w *world) {
			start(w, tool, args)
			w.expect(tool, args, false, `"gate":"PASS"`, "First.", "Later.")
			w.expectJobs(3)
		}, two)
	}
	const prose = `{"lane": "review.pre-pr", "task": "Read README.md."}`
	for name, change := range map[string]func(*world){
		"an edit":   func(w *world) { w.Write("README.md", "Edited.\n") },
		"a commit":  func(w *world) { w.Git("commit", "--allow-empty", "--message", "More") },
		"two hours": func(*world) { time.Sleep(2 * time.Hour) },
	} {
		bubble(t, "but not after "+name, func(w *world) {
			start(w, run, prose)
			change(w)
			w.expect(run, prose, false, `"gate":"PASS"`)
			w.expectJobs(4)
		}, two)
	}
}

// asOlderClient connects as one that may give up on a call, and not cancel it.
func (w *world) asOlderClient(name string) {
	w.client, w.revision = name, "2025-06-18"
	w.connect(true)
}

func TestARepeatAfterASilentTimeOut(t *testing.T) {
	for tool, args := range map[string]string{run: work, "review": `{}`} {
		bubble(t, "waits for the running "+tool, func(w *world) {
			w.asOlderClient("codex-mcp-client")
			w.Script(anyJob, says("Done.", 10*time.Second))
			var first sync.WaitGroup
			first.Go(func() { w.expect(tool, args, false) })
			time.Sleep(5 * time.Second)
			w.expect(tool, args, false, "Done.")
			first.Wait()
			w.expectJobs(1)
		})
	}
	bubble(t, "gets finished work once", func(w *world) {
		w.asOlderClient("codex-mcp-client")
		w.Script(anyJob, writes("cache.go", 6*time.Minute), writes("more.go", 0))
		w.expect(run, work, false)
		w.Write("README.md", "The host has gone on with something else.\n")
		w.expect(run, work, false, `"changed":["cache.go"]`, reused)
		w.expect(run, work, false, `"changed":["more.go"]`)
	})
	bubble(t, "does work again that was undone", func(w *world) {
		w.asOlderClient("codex-mcp-client")
		w.Script(anyJob, writes("cache.go", 6*time.Minute), writes("cache.go", 0))
		w.expect(run, work, false)
		if err := os.Remove(filepath.Join(w.Dir, "cache.go")); err != nil {
			w.t.Fatal(err)
		}
		w.expect(run, work, false, `"changed":["cache.go"]`)
	})
}

func TestADeliberateSecondCallRuns(t *testing.T) {
	bubble(t, "after a quick one", func(w *world) {
		w.asOlderClient("codex-mcp-client")
		w.Script(anyJob, says("One.", 30*time.Second), says("Two.", 0))
		w.expect(run, look, false, "One.")
		w.expect(run, look, false, "Two.")
	})
	bubble(t, "if it says so", func(w *world) {
		w.asOlderClient("codex-mcp-client")
		w.Script(anyJob, says("One.", 6*time.Minute), says("Two.", 0))
		w.expect(run, work, false, "One.")
		w.expect(run, `{"task": "Add a cache.", "again": true}`, false, "Two.")
	})
	bubble(t, "from a host that would have cancelled", func(w *world) {
		w.asOlderClient("claude-code")
		w.Script(anyJob, says("One.", 6*time.Minute), says("Two.", 0))
		w.expect(run, work, false, "One.")
		w.expect(run, work, false, "Two.")
	})
	bubble(t, "in the latest revision, even beside the first", func(w *world) {
		w.Script(anyJob, says("One.", 6*time.Minute), says("Two.", 6*time.Minute), says("Three.", 0))
		var first sync.WaitGroup
		first.Go(func() { w.expect(run, work, false, "One.") })
		time.Sleep(time.Second)
		w.expect(run, work, false, "Two.")
		first.Wait()
		w.expect(run, work, false, "Three.")
	})
}
