package contracttest_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contracttest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func TestAnEffortThatOpenCodeDropsIsADeviation(t *testing.T) {
	t.Parallel()
	w := contracttest.New(t, contracttest.Always(contracttest.Reply{Text: passes}))
	route := resolve.Route{Provider: openCode, Model: "mock/model", Effort: agentsmode.EffortXHigh, ReadOnly: true}
	record := start(t, w, provider.Job{Route: route, Prompt: "Review it."})
	if got := w.Last(t, contracttest.APIOpenCode).Effort; got != "" {
		t.Errorf("the mock saw the effort %q", got)
	}
	wantAll(t, strings.Join(record.Deviations, "\n"), "does not list the effort xhigh")
}

func TestAChartersEffortReachesBothAPIs(t *testing.T) {
	t.Parallel()
	for name, args := range map[string][]string{
		"run":     {"run", "review.pre-pr", "--agent", "Scout", "--opinions", "2", "--prompt-file", "prompt.md"},
		"brigade": {"brigade", "brigade.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := contracttest.New(t, contracttest.Always(contracttest.Reply{Text: passes}))
			for path, text := range map[string]string{
				".squad/agents/scout/charter.md": "# Scout\n\n## Model\n\n- **Preferred:** auto\n- **Reasoning Effort:** low\n",
				"prompt.md":                      "Look it over.\n",
				"brigade.yaml": "- {id: a, lane: review.pre-pr, provider: codex, agent: scout, prompt: Look it over.}\n" +
					"- {id: b, lane: review.pre-pr, provider: claude, agent: scout, prompt: Look it over.}\n",
			} {
				contracttest.Write(t, filepath.Join(w.Project, path), text)
			}
			if out, exit := w.Run(t, contracttest.Build(t), args...); exit != 0 {
				t.Fatalf("exit %d:\n%s", exit, out)
			}
			for _, p := range hosts {
				api := apis[p]
				if got := w.Last(t, api).Effort; got != "low" {
					t.Errorf("%s was asked for the effort %q", api, got)
				}
			}
		})
	}
}
