package dispatch_test

import (
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func workerSays(t *testing.T, record provider.Record) dispatch.Result {
	t.Helper()
	cfg, f := config(t), fake{records: map[string]provider.Record{"codex": record}}
	r, err := dispatch.Run(t.Context(), cfg, decide(t, cfg, "worker.default-implementation", 1), dispatch.Task{Prompt: "Do it."}, dispatch.Options{Launch: f.launch})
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
	got := workerSays(t, provider.Record{Outcome: provider.OutcomeFailed, Executable: "codex", Remedy: "run `codex login`, or set API_KEY, not <b>"}).Markdown()
	for _, want := range []string{"run `codex login`, or set API_KEY, not ", "may have left changes"} {
		if !strings.Contains(got, want) || strings.Contains(got, " <b>") {
			t.Errorf("want %q, and no HTML, in:\n%s", want, got)
		}
	}
}
