package loop_test

import (
	"fmt"
	"testing"

	"github.com/agentsmode/agents-mode/internal/snapshot"
	"github.com/agentsmode/agents-mode/resolve/loop"
)

func TestTheWorkersPromptsAreAsTheyWere(t *testing.T) {
	w := newWorld(t)
	w.Script(worker, writes("bad"), writes("leaky"), writes("good"))
	w.Script(reviewer, revise, pass)
	w.ends("PASS 3")
	for name, job := range map[string]int{"task": 0, "red-gate": 1, "findings": 3} {
		snapshot.Golden(t, "testdata/golden/"+name+".md", w.Jobs()[job].Prompt)
	}
}

func TestTheAuthorIsNotItsOwnFirstReviewer(t *testing.T) {
	const order = "externalPriorityProfiles: {balanced: {worker.default-implementation: [%[1]s], review.pre-pr: [%[1]s, %[2]s]}}"
	for author, other := range map[string]string{"codex": "claude", "claude": "codex"} {
		for _, start := range []loop.Step{loop.StepWork, loop.StepGate} {
			t.Run(author+" from "+string(start), func(t *testing.T) {
				w := newWorld(t, fmt.Sprintf(order, author, other))
				w.task.Start = start
				w.Always(worker, writes("good"))
				w.Script(reviewer, pass)
				r := must(loop.Run(t.Context(), w.Config, w.task, w.opts))
				equal(t, other, string(r.Rounds[0].Review.Lanes[0].Runs[0].Candidate))
			})
		}
	}
}
