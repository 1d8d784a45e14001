package dispatch_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func read(t testing.TB, text string) ([]dispatch.Item, error) {
	path := filepath.Join(t.TempDir(), "brigade.yaml")
	must(t, os.WriteFile(path, []byte(text), 0o666))
	return dispatch.ReadBrigade(path)
}

func reviews(n int) []dispatch.Item {
	items := make([]dispatch.Item, n)
	for i := range items {
		items[i] = dispatch.Item{ID: fmt.Sprint(i), Request: resolve.Request{Lane: review, Provider: "codex"}, Prompt: "Look."}
	}
	return items
}

func TestWavesKeepWritersApart(t *testing.T) {
	items, err := read(t, `
- {id: api, role: backend-engineer, prompt: p, scope: api}
- {id: web, role: frontend-engineer, prompt: p, scope: [web]}
- {id: look, role: qa-engineer, prompt: p, scope: [api]}
- {id: anywhere, role: backend-engineer, prompt: p}
- {id: last, role: qa-engineer, prompt: p, dependsOn: anywhere}
`)
	must(t, err)
	s, err := dispatch.PlanBrigade(t.Context(), config(t), items, resolve.Facts{}, dispatch.Options{})
	must(t, err)
	if diff := cmp.Diff([][]string{{"api", "web", "look"}, {"anywhere"}, {"last"}}, s.Waves); diff != "" {
		t.Error(diff)
	}
}

func TestConcurrency(t *testing.T) {
	for _, c := range []struct {
		mode  string
		asked int
		want  int
	}{{"auto", 0, 4}, {"auto", 2, 2}, {"manual", 0, 1}, {"manual", 3, 3}} {
		synctest.Test(t, func(t *testing.T) {
			const items = 24
			cfg := config(t, "parallelMode: "+c.mode)
			opts := passing(t, cfg, replies{anyJob: {Answer: pass.Answer, Delay: time.Minute}}).Options()
			opts.Concurrency = c.asked
			began := time.Now()
			r, err := dispatch.Brigade(t.Context(), cfg, reviews(items), resolve.Facts{}, opts)
			if rounds := int(time.Since(began).Minutes()); err != nil || r.Gate != "PASS" || rounds*c.want != items {
				t.Errorf("%+v: %d rounds, %s, %v", c, rounds, r.Gate, err)
			}
		})
	}
}

func TestAnItemsGateNeedsAVerdict(t *testing.T) {
	items, err := read(t, "- {id: a, role: backend-engineer, prompt: p, scope: api, artifact: a patch, gate: the tests pass}\n- {id: b, role: qa-engineer, prompt: p, dependsOn: a}")
	must(t, err)
	cfg := config(t)
	agents := dispatchtest.New(t, cfg)
	agents.Script(dispatchtest.Match{Item: "a"}, says("Done."))
	r, err := dispatch.Brigade(t.Context(), cfg, items, resolve.Facts{}, agents.Options())
	if err != nil || r.Gate != "BLOCKED" || !r.Outage || r.Items[1].Reason != dispatch.ReasonDependency {
		t.Fatalf("%v\n%s", err, r.Markdown())
	}
	for _, want := range []string{": api\n", ": a patch\n", ": the tests pass\n"} {
		if !strings.Contains(agents.Jobs()[0].Prompt, want) {
			t.Errorf("no %q in\n%s", want, agents.Jobs()[0].Prompt)
		}
	}
}

func TestACancelledBrigadeCannotClose(t *testing.T) {
	cfg, dir := config(t), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	agents := dispatchtest.New(t, cfg)
	agents.Script(anyJob, reply{Answer: pass.Answer, Do: func(provider.Job) { cancel() }})
	opts := recordedIn(dir, agents)
	opts.Concurrency = 1
	r, err := dispatch.Brigade(ctx, cfg, reviews(3), resolve.Facts{}, opts)
	report, _ := ledger.Check(dir)
	if !errors.Is(err, context.Canceled) || r.Gate != "BLOCKED" || r.Outage || r.Items[2].Reason != dispatch.ReasonNotStarted || report.OK || len(events(t, dir)) != 8 {
		t.Errorf("%v, %+v\n%s", err, report, r.Markdown())
	}
}

func TestTwoHundredItemsLeaveAWholeLedger(t *testing.T) {
	t.Parallel()
	bin, dir, items := standin.New(t), t.TempDir(), reviews(200)
	bin.Script("codex", "case $(grep -x -e crash -e object \"$stdin\") in\ncrash) "+standin.CodexFails("broken")+"\n;;\nobject) "+
		standin.CodexAnswers("GATE: REVISE")+"\n;;\n*) "+standin.CodexAnswers("GATE: PASS")+"\n;;\nesac")
	for i := 0; i < len(items); i += 10 {
		items[i].Prompt, items[i+1].Prompt = "crash", "object"
		items[i+2].DependsOn, items[i+4].DependsOn = []string{items[i].ID}, []string{items[i+3].ID}
	}
	r, err := dispatch.Brigade(t.Context(), config(t), items, resolve.Facts{}, dispatch.Options{Provider: provider.Options{Env: bin.Env()}, WorkItem: dir})
	must(t, err)
	got := map[string]int{}
	for _, item := range r.Items {
		got["item "+string(item.Gate)]++
	}
	for _, e := range events(t, dir) {
		if e.Provider == "" {
			got["gate "+string(e.Gate)]++
		} else {
			got["run "+string(e.Status)]++
		}
	}
	want := map[string]int{
		"item PASS": 140, "item REVISE": 20, "item BLOCKED": 40, "gate none": 200, "gate PASS": 140, "gate REVISE": 20, "gate BLOCKED:dependency": 40,
		"run running": 180, "run completed": 140, "run revise": 20, "run blocked": 20,
	}
	if diff := cmp.Diff(want, got); diff != "" || r.Gate != "BLOCKED" || r.Outage {
		t.Errorf("%s, outage %t\n%s", r.Gate, r.Outage, diff)
	}
	if report, err := ledger.Check(dir); err != nil || report.OK || report.Events != 760 {
		t.Errorf("%v, ok %t, %d events", err, report.OK, report.Events)
	}
}

var brigadeForms = map[string]string{
	"yaml":                   "items:\n  - id: 1\n    lane: review.security\n    opinions: 2\n    standalone: true\n    scope: [a, b]\n    dependsOn: [x]\n",
	"as typed":               "\uFEFF# audit\r\n---\r\n- ID: '1'\r\n  lane: review.security\r\n  opinions: \"2\"\r\n  standalone: Yes\r\n  scope:\r\n  - a\r\n  - b\r\n  depends_on: x\r\n  gate:\r\n",
	"odd spaces":             "- id:\u00a01\n  lane:\u00a0review.security\u00a0\n  opinions: 2\u00a0# two\n  standalone: true\n  scope:\u00a0[a,\u00a0b]\n  dependsOn: [x]\n",
	"odd spaces under items": "items:\u00a0\n-\u00a0{id:\u00a01, lane:\u00a0review.security, opinions: 2, standalone: true, scope: [a, b], dependsOn: x}\n",
	"a comment after":        "[{id: 1, lane: review.security, opinions: 2, standalone: true, scope: [a, b], dependsOn: x}] # see [1]\n# [2]\n",
	"json":                   `{"items":[{"id":"1","lane":"review.security","opinions":2,"standalone":true,"scope":["a","b"],"dependsOn":["x"]}]}`,
	"a json list":            "[\n\t{\"id\": 1, \"lane\": \"review.security\", \"opinions\": 2,\n\t\"standalone\": true, \"scope\": [\"a\", \"b\"], \"dependsOn\": [\"x\"]}\n]\n",
}

func TestFormsOfAFileReadAlike(t *testing.T) {
	want := []dispatch.Item{{ID: "1", Request: resolve.Request{Lane: review, Opinions: 2, Standalone: true}, Scope: []string{"a", "b"}, DependsOn: []string{"x"}}}
	for name, text := range brigadeForms {
		got, err := read(t, text)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(dispatch.Item{})); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestErrorsNameTheLineAndTheField(t *testing.T) {
	const item = "- id: a\n  role: qa-engineer\n  prompt: p\n"
	cfg := config(t)
	agents := dispatchtest.New(t, cfg) // any job fails the test
	for _, c := range []struct {
		text string
		line int
		want string
	}{
		{"", 0, "no list of items"},
		{"items: [a]", 1, "item 1 is"},
		{item + "role: x", 4, "not part of the list"},
		{item + "  scoep: x", 4, `did you mean "scope"`},
		{"items:\n" + item + "  opinions: many", 5, "opinions of item 1"},
		{item + "  scope: a, b", 4, "write a list"},
		{item + "  prompt: q", 4, "prompt is set twice"},
		{item + "  lane: review.secure", 4, `item "a": unknown lane`},
		{item + "  dependsOn: [b]", 4, `unknown item "b"`},
		{item + "  dependsOn: [a]", 0, "a -> a"},
		{item + item, 4, "an earlier item"},
		{item + "- role: analyst\n  prompt: p", 4, "item 2 has no id"},
		{item + "- id: b\n  role: analyst", 4, "prompt is empty"},
	} {
		items, err := read(t, c.text)
		if err == nil {
			_, err = dispatch.Brigade(t.Context(), cfg, items, resolve.Facts{}, agents.Options())
		}
		if d := diag.From(err); len(d) != 1 || d[0].Line != c.line || d[0].Path == "" || !strings.Contains(d[0].Error(), c.want) {
			t.Errorf("%q: %v", c.text, err)
		}
	}
}

func TestACommentThatCutsAPromptShort(t *testing.T) {
	cfg := config(t)
	for _, c := range []struct {
		typed, sent string
		warns       bool
	}{
		{"Fix issue #42 and leave billing alone", "Fix issue", true},
		{"Fix issue # 42", "Fix issue", true},
		{"Fix\n    issue  #42", "Fix issue", true},
		{"Fix issue\n    #42", "Fix issue", true},
		{"#42 is back", "", true},
		{"Fix it  # soon", "Fix it", false},
		{"Fix it\n  #gate: later", "Fix it", false},
		{"'Fix issue #42' # soon", "Fix issue #42", false},
		{"|-\n    Fix issue #42", "Fix issue #42", false},
		{"Note:\u00a0fix C# in issue\u00a0#42", "Note:\u00a0fix C# in issue\u00a0#42", false},
	} {
		items, err := read(t, "- id: a\n  role: qa-engineer\n  prompt: "+c.typed+"\n")
		must(t, err)
		if items[0].Prompt != c.sent {
			t.Errorf("%q reads as %q", c.typed, items[0].Prompt)
		}
		items[0].Prompt += "."
		s, err := dispatch.PlanBrigade(t.Context(), cfg, items, resolve.Facts{}, dispatch.Options{})
		must(t, err)
		warnings := s.Decisions["a"].Warnings
		warns := len(warnings) == 1 && warnings[0].Line == 3 && strings.Contains(warnings[0].Remedy, "quotes")
		if warns != c.warns || len(warnings) > 0 && !c.warns {
			t.Errorf("%q: %v", c.typed, warnings)
		}
	}
}

func FuzzReadBrigade(f *testing.F) {
	for _, text := range brigadeForms {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		items, err := read(t, text)
		if (err == nil) == (len(items) == 0) {
			t.Errorf("%d items, and the error %v", len(items), err)
		}
	})
}

func TestAWriterAfterAReviewMovesIt(t *testing.T) {
	t.Parallel()
	w := newWorkItem(t)
	items, err := read(t, `
- {id: early, lane: review.pre-pr, base: main}
- {id: writer, role: backend-engineer, prompt: p, dependsOn: early}
- {id: late, lane: review.pre-pr, base: main, dependsOn: writer}
`)
	must(t, err)
	launch := func(_ context.Context, job provider.Job) provider.Record {
		if !job.Route.ReadOnly {
			w.Write("late.go", "package late\n")
		}
		return provider.Record{Outcome: provider.OutcomeOK, Answer: "GATE: PASS"}
	}
	r, err := dispatch.Brigade(t.Context(), w.Config, items, resolve.Facts{}, dispatch.Options{Launch: launch})
	must(t, err)
	if early, late := r.Items[0], r.Items[2]; !early.Change.Moved || len(early.Warnings) != 1 || late.Change.Moved {
		t.Errorf("early: %+v %v, late: %+v", early.Change, early.Warnings, late.Change)
	}
}
