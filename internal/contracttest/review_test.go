package contracttest_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/internal/contracttest"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

func TestTwoOpinionsOnADiffLeaveAWholeLedger(t *testing.T) {
	t.Parallel()
	const (
		faulty  = "mean = lambda xs: sum(xs) / len(xs)\n"
		mended  = "mean = lambda xs: sum(xs) / max(len(xs), 1)\n"
		objects = "mean.py:1 divides by zero.\n\nGATE: REVISE"
	)
	w := contracttest.New(t, func(req contracttest.Request) contracttest.Reply {
		if req.API == contracttest.APIResponses && strings.Contains(req.Text, "+"+faulty) {
			return contracttest.Reply{Text: objects}
		}
		return contracttest.Reply{Text: passes}
	})
	command, item := contracttest.Build(t), filepath.Join(w.Project, "work", "mean")
	w.Git(t, "switch", "--create", "topic")

	for _, round := range []struct {
		code, gate, codexSays string
		exit                  int
	}{{faulty, "REVISE", objects, 1}, {mended, "PASS", passes, 0}} {
		w.Commit(t, "mean.py", round.code)
		out, exit := w.Run(t, command, "run", "review.pre-pr", "--base", "main", "--opinions", "2", "--work-item", item, "--json")
		var result dispatch.Result
		if err := json.Unmarshal([]byte(out), &result); err != nil || exit != round.exit || string(result.Gate) != round.gate {
			t.Fatalf("want %s and exit %d, got exit %d (%v):\n%s", round.gate, round.exit, exit, err, out)
		}

		saved := map[string]string{}
		for _, attempt := range result.Runs {
			saved[string(attempt.Candidate)] = strings.TrimSpace(read(t, filepath.Join(item, attempt.Artifact)))
		}
		if diff := cmp.Diff(map[string]string{"codex": round.codexSays, "claude": passes}, saved); diff != "" {
			t.Errorf("saved answers (-want +got):\n%s", diff)
		}
		for _, p := range hosts {
			api := apis[p]
			if text := w.Last(t, api).Text; !strings.Contains(text, "+"+round.code) || strings.Contains(text, "divides by zero") {
				t.Errorf("%s should get the diff, and no other opinion", api)
			}
		}
		if out, exit := w.Run(t, command, "ledger", "check", item); exit != round.exit {
			t.Errorf("after %s, ledger check exited with %d:\n%s", round.gate, exit, out)
		}
	}
}
