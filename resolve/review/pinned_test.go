package review_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/snapshot"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/provider"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// Every stored verdict is found by the digest, so its format can never change.
func TestTheDigestKeepsItsFormat(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Git("rm", "README.md")
	w.Write("sub/new.txt", "new\n")
	equal(t, "sha256:85fa054de53ed1fc5dfd7959810a036fcfd0e05571e223df4afa8d6de0b00636", w.checked(review.Options{}).Change.Digest)
}

// A stored verdict holds only for the same brief, so to reword its start voids them all.
func TestThePromptsAreAsTheyWere(t *testing.T) {
	t.Parallel()
	w := newWorld(t, guarded)
	opts := review.Options{Note: "Mind the imports.", Material: "It is a first draft."}
	w.run(opts, replies{"": revise}, "REVISE", 1)
	snapshot.Golden(t, "testdata/golden/first.md", w.jobs[0].Prompt)

	w.Write("change.txt", "Another change.\n")
	w.run(review.Options{}, replies{"": pass}, "PASS", 1)
	snapshot.Golden(t, "testdata/golden/second.md", w.jobs[0].Prompt)

	w.Write("auth/key", "k\n")
	w.run(review.Options{OnlyRequired: true}, replies{"": pass}, "PASS", 2)
	snapshot.Golden(t, "testdata/golden/security.md", w.jobs[0].Prompt)
}

func TestAllLanesShareOneLimit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var running, overlaps atomic.Int32
	slow := pass
	slow.Do = func(provider.Job) {
		if running.Add(1) > 1 {
			overlaps.Add(1)
		}
		time.Sleep(100 * time.Millisecond)
		running.Add(-1)
	}
	opts := review.Options{Lanes: []agentsmode.Lane{"review.security", "review.performance-architecture"}}
	opts.Dispatch.Concurrency = 1
	w.run(opts, replies{"": slow}, "PASS", 3)
	equal(t, 0, overlaps.Load())
}

// Across lanes a REVISE comes first, since it can be acted on. Within one, a BLOCKED does.
func TestTheOrderOfVerdicts(t *testing.T) {
	t.Parallel()
	blocked := dispatchtest.Findings("BLOCKED")
	for _, answers := range [][2]reply{{revise, blocked}, {blocked, revise}, {revise, broken}, {broken, revise}} {
		w := newWorld(t)
		providers := dispatchtest.New(t, w.Config)
		providers.Always(dispatchtest.Match{Lane: "review.pre-pr"}, answers[0])
		providers.Always(dispatchtest.Match{}, answers[1])
		opts := review.Options{Lanes: []agentsmode.Lane{"review.security"}, Dispatch: providers.Options()}
		r := must(review.Run(t.Context(), w.Config, opts))
		equal(t, "REVISE", r.Gate)
		equal(t, false, r.Outage)
		equal(t, "REVISE", w.checked(opts).Gate)
	}
	w := newWorld(t, "externalOpinionCounts: {review.pre-pr: 2}")
	w.run(review.Options{}, replies{"claude": revise, "codex": blocked}, "BLOCKED", 2)
}
