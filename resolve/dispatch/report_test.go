package dispatch_test

import (
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func workerSays(t *testing.T, answer reply) dispatch.Result {
	t.Helper()
	cfg := config(t)
	agents := dispatchtest.New(t, cfg)
	agents.Script(codex, answer)
	r, err := dispatch.Run(t.Context(), cfg, agentsmodetest.Worker(t), dispatch.Task{Prompt: "Do it."}, agents.Options())
	must(t, err)
	return r
}

func TestAWorkerThatAdmitsFailureDoesNotPass(t *testing.T) {
	for answer, want := range map[string]resolve.Verdict{
		"The tests still fail.\nGATE: FAIL": "REVISE",
		"**Verdict:** not passed":           "REVISE",
		"Done.\n> GATE: FAIL":               "PASS",
		"Verdict: failover works":           "PASS",
		"GATE: FAIL\nMended.\nGATE: PASS":   "REVISE",
	} {
		if got := workerSays(t, says(answer)).Gate; got != want {
			t.Errorf("%q: got %s, want %s", answer, got, want)
		}
	}
}

func TestTheReportOfAFailedWorker(t *testing.T) {
	r := workerSays(t, fails(provider.OutcomeFailed))
	r.Runs[0].Executable = "codex"
	r.Runs[0].Remedy = "run `codex login`, or set API_KEY, not <b>"
	got := r.Markdown()
	for _, want := range []string{"run `codex login`, or set API_KEY, not ", "may have left changes"} {
		if !strings.Contains(got, want) || strings.Contains(got, " <b>") {
			t.Errorf("want %q, and no HTML, in:\n%s", want, got)
		}
	}
}
