package review_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/provider"
	"github.com/agentsmode/agents-mode/resolve/review"
)

func TestEachReviewerMustPassEveryPart(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "externalOpinionCounts: {review.pre-pr: 2}")
	w.Write("huge.txt", strings.Repeat("a line of text\n", 110_000))
	w.Write("last.txt", "the end\n")
	var running, most atomic.Int32
	counted := pass
	counted.Do = func(provider.Job) {
		most.Store(max(most.Load(), running.Add(1)))
		time.Sleep(20 * time.Millisecond)
		running.Add(-1)
	}
	opts := review.Options{}
	opts.Dispatch.Concurrency = 1
	run := func(codex ...reply) review.Result {
		providers := dispatchtest.New(t, w.Config)
		providers.Script(dispatchtest.Match{Candidate: "codex"}, codex...)
		providers.Always(dispatchtest.Match{Candidate: "claude"}, counted)
		providers.Always(dispatchtest.Match{Candidate: "reserve"}, broken)
		opts.Dispatch.Provider = providers.Options().Provider
		defer func() { w.jobs = providers.Jobs() }()
		return must(review.Run(t.Context(), w.Config, opts))
	}
	r := run(pass, pass, broken, pass)
	equal(t, [3]any{4, true, int32(1)}, [3]any{len(r.Parts), r.Outage, most.Load()})
	for _, job := range w.jobs {
		equal(t, true, strings.Contains(job.Prompt, "change.txt\nhuge.txt\nlast.txt") && strings.Contains(job.Prompt, fmt.Sprint("part ", job.Part, " of 4")))
	}
	w.check(opts, "not-reviewed")
	equal(t, "PASS", run(pass).Gate)
	equal(t, [2]int{1, 3}, [2]int{len(w.jobs), w.jobs[0].Part})
	w.check(opts, "PASS")
	opts.Again = true
	equal(t, "REVISE", run(revise, pass, pass, pass).Gate)
}

func TestTooManyPartsAreRefused(t *testing.T) {
	t.Parallel()
	for name, files := range map[string]int{"too many bytes": 1, "parts that are half full": 31} {
		w := newWorld(t)
		for i := range files {
			w.Write(fmt.Sprint("data", i), strings.Repeat(strings.Repeat("x", 999)+"\n", max(270, 16_000/files/files)))
		}
		_, err := w.try(t.Context(), w.Config, review.Options{}, nil)
		if !errors.Is(err, diag.CodeLimit) || !strings.Contains(err.Error(), "largest files are data") || !strings.Contains(err.Error(), "--exclude") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestNoEditLeavesAReceiptValid(t *testing.T) {
	proptest.Sweep(t)
	t.Parallel()
	w := newWorld(t)
	files := map[string]string{"a.go": "package a\n\nfunc A() {}\n", "go.sum": "one\n", "skip.md": "text\n", "logo.png": "\x00\x01\x02\x03\x00"}
	for name, text := range files {
		w.Write(name, text)
	}
	w.Commit("a.go", files["a.go"])
	w.Git("update-index", "--assume-unchanged", "a.go")
	opts := review.Options{Exclude: []string{"*.md"}}
	w.run(opts, replies{"": pass}, "PASS", 1)
	proptest.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"a.go", "go.sum", "skip.md", "logo.png"}).Draw(t, "file")
		path, text := filepath.Join(w.Dir, name), files[name]
		stamp := must(os.Stat(path)).ModTime()
		at := rapid.IntRange(0, len(text)-1).Draw(t, "at")
		switch rapid.IntRange(0, 4).Draw(t, "edit") {
		case 0: // the same size and time
			w.Write(name, text[:at]+"#"+text[at+1:])
			must(0, os.Chtimes(path, stamp, stamp))
		case 1:
			w.Write(name, text[:at]+rapid.SampledFrom([]string{" ", "\n", "\r", "\u200b"}).Draw(t, "space")+text[at:])
		case 2:
			w.Write(name, text[:at])
		case 3:
			must(0, os.Remove(path))
		case 4:
			must(0, os.Rename(path, path+".x"))
			defer func() { _ = os.Remove(path + ".x") }()
		}
		defer w.Write(name, text)
		if w.checked(opts).Gate.Clears() {
			t.Fatal("the receipt holds")
		}
	})
	w.check(opts, "PASS")
}

// BenchmarkThreeLanes compares three lanes of two opinions with one opinion, on stand-ins that take a second.
func BenchmarkThreeLanes(b *testing.B) {
	w, bin := newWorld(b), standin.New(b)
	bin.Script("codex", "sleep 1\n"+standin.CodexAnswers(pass.Answer))
	bin.Script("claude", "sleep 1\n"+standin.ClaudeAnswers(pass.Answer))
	opts := review.Options{Again: true}
	opts.Dispatch.Provider.Env = bin.Env()
	three := opts
	three.Lanes, three.Request.Opinions = []agentsmode.Lane{"review.security", "review.performance-architecture"}, 2
	var all, one, attempt time.Duration
	for b.Loop() {
		start := time.Now()
		r := must(review.Run(b.Context(), w.Config, three))
		all += time.Since(start)
		equal(b, [2]any{"PASS", 2}, [2]any{string(r.Gate), len(r.Lanes[2].Runs)})
		start = time.Now()
		attempt += must(review.Run(b.Context(), w.Config, opts)).Lanes[0].Runs[0].Duration
		one += time.Since(start)
	}
	b.ReportMetric(float64(all)/float64(one), "×one-review")
	b.ReportMetric(float64(all)/float64(attempt), "×stand-in")
}

// BenchmarkCheck compares the whole command with git status and git diff, on 10,000 files of which 20 have changed.
func BenchmarkCheck(b *testing.B) {
	w := newWorld(b, guarded)
	command := buildCommand(b)
	w.Git("switch", "main")
	name := func(i int) string { return fmt.Sprintf("pkg%d/file%d.go", i%200, i) }
	for i := range 10_000 {
		w.Write(name(i), strings.Repeat(fmt.Sprintln("line of", i), 50))
	}
	w.Git("add", ".")
	w.Git("commit", "-m", "All")
	w.Git("switch", "-c", "small")
	for i := range 10 {
		w.Commit(name(i), "committed\n")
		w.Write(name(i+10), "edited\n")
	}
	time.Sleep(time.Second) // or git distrusts the times of all the files
	w.Git("status")
	w.Options.State = filepath.Join(w.Options.State, "agentsmode")
	w.passes(1)
	var ours, gits time.Duration
	for b.Loop() {
		ours += w.timed(command, "review", "--check")
		gits += w.timed("git", "status") + w.timed("git", "diff", "main")
	}
	b.ReportMetric(float64(ours)/float64(gits), "×git")
}

func buildCommand(b *testing.B) string {
	command := filepath.Join(b.TempDir(), "agentsmode")
	build := exec.Command("go", "build", "-o", command, "../../cmd/agentsmode")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	must(build.Output())
	return command
}

func (w *world) timed(argv ...string) time.Duration {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = w.Dir, standin.New(w.t).Env("HOME="+w.Options.Home, "XDG_STATE_HOME="+filepath.Dir(w.Options.State))
	start := time.Now()
	must(cmd.Output())
	return time.Since(start)
}
