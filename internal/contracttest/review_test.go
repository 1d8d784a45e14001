package contracttest_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/internal/contracttest"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	reviews "github.com/agentsmode/agents-mode/resolve/review"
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

// findingsAs returns the reply by which each CLI's model gives an object.
func findingsAs(req contracttest.Request, object string) contracttest.Reply {
	switch {
	case req.API == contracttest.APIResponses:
		return contracttest.Reply{Text: object}
	case len(req.ToolResults) == 0:
		return contracttest.Reply{Call: &contracttest.ToolCall{Name: "StructuredOutput", Input: object}}
	default:
		return contracttest.Reply{Text: "That is my review."}
	}
}

func reportOf(verdict, title string) string {
	findings := ""
	if title != "" {
		findings = `{"severity":"high","file":"mean.py","line":1,"endLine":null,"title":"` + title + `","body":"Guard the length."}`
	}
	return `{"verdict":"` + verdict + `","summary":"I read it.","findings":[` + findings + `]}`
}

func reviewed(t *testing.T, w *contracttest.World, args ...string) (result reviews.Result, exit int) {
	w.Git(t, "switch", "--force-create", "topic")
	contracttest.Write(t, filepath.Join(w.Project, "mean.py"), "mean = lambda xs: sum(xs) / len(xs)\n")
	out, exit := w.Run(t, contracttest.Build(t), append([]string{"review", "--json", "--opinions", "2"}, args...)...)
	if err := json.Unmarshal([]byte(out), &result); err != nil || len(result.Lanes) != 1 {
		t.Fatalf("exit %d (%v):\n%s", exit, err, out)
	}
	return result, exit
}

func TestFindingsOfBothComeBackMerged(t *testing.T) {
	t.Parallel()
	titles := map[contracttest.API]string{
		contracttest.APIResponses: "Division by zero on an empty list", contracttest.APIMessages: "An empty list divides by zero",
	}
	w := contracttest.New(t, func(req contracttest.Request) contracttest.Reply {
		if strings.Contains(req.Text, "Be lenient.") {
			return findingsAs(req, reportOf("PASS", ""))
		}
		return findingsAs(req, reportOf("REVISE", titles[req.API]))
	})
	result, exit := reviewed(t, w)
	if exit != 1 || len(result.Findings) != 1 || len(result.Findings[0].Notes) != 2 || result.Findings[0].Misplaced {
		t.Fatalf("exit %d:\n%s", exit, result.Markdown())
	}
	for api, place := range map[contracttest.API]string{contracttest.APIResponses: `"json_schema"`, contracttest.APIMessages: `"StructuredOutput"`} {
		if body := string(w.Last(t, api).Body); !strings.Contains(body, place) || !strings.Contains(body, `"enum":["critical","high","medium","low"]`) {
			t.Errorf("the schema did not reach %s", api)
		}
	}
	if result, exit := reviewed(t, w, "--task", "Be lenient."); exit != 0 || len(result.Lanes[0].Runs) != 2 {
		t.Errorf("exit %d:\n%+v", exit, result.Lanes[0].Runs)
	}
}

func TestWhatIsNoWholeObjectNeverPassesUnread(t *testing.T) {
	t.Parallel()
	good := reportOf("PASS", "")
	for name, c := range map[string]struct {
		reply contracttest.Reply
		exit  int
	}{
		"prose":        {contracttest.Reply{Text: "It looks fine to me."}, 3},
		"invalid JSON": {contracttest.Reply{Text: strings.Replace(good, "[]", "[{,]", 1)}, 3},
		"cut off":      {contracttest.Reply{Text: good[:len(good)-2], CutOff: true}, 3},
		"an objection that misses the schema": {
			contracttest.Reply{Text: `{"verdict":"REVISE"}`, Call: &contracttest.ToolCall{Name: "StructuredOutput", Input: `{"verdict":"REVISE"}`}}, 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := contracttest.New(t, func(req contracttest.Request) contracttest.Reply {
				reply := c.reply
				if req.API == contracttest.APIResponses {
					reply.Call = nil
				} else if reply.Call != nil {
					reply.Text = ""
				}
				return reply
			})
			result, exit := reviewed(t, w)
			if exit != c.exit {
				t.Errorf("exit %d:\n%s", exit, result.Markdown())
			}
			for _, run := range result.Lanes[0].Runs {
				if run.Verdict == "PASS" || c.exit == 1 && run.Verdict != "REVISE" {
					t.Errorf("got %+v", run)
				}
			}
		})
	}
}
