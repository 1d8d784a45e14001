package agentfile_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
)

var spellOut = strings.NewReplacer("DEFAULT", `"defaultReasoningEffort"`, "AGENTS", `"agentReasoningEffortOverrides"`).Replace

// edited returns a file's text after setting an effort, or clearing it if value is "clear".
func edited(t *testing.T, text, agent string, value agentsmode.Effort) (string, error) {
	t.Helper()
	at := agentsmode.Location{Project: squadProject(t, "config.json", text), State: t.TempDir()}
	var (
		edit agentfile.EffortEdit
		err  error
	)
	if value == "clear" {
		edit, err = agentfile.ClearEffort(t.Context(), at, agent)
	} else {
		edit, err = agentfile.SetEffort(t.Context(), at, agent, value)
	}
	data, _ := os.ReadFile(filepath.Join(at.Project, ".squad/config.json"))
	wantEqual(t, text+" is written", string(data) != text, edit.Written)
	return string(data), err
}

func TestEditsKeepTheRest(t *testing.T) {
	for _, c := range [][4]string{
		{"{\n    \"z\": 1.0,\n    \"a\": [\"\\u00e9\"]\n}\n", "", "Max", "{\n    \"z\": 1.0,\n    \"a\": [\"\\u00e9\"],\n    DEFAULT: \"xhigh\"\n}\n"},
		{"\uFEFF{\r\n\t\"z\": 1\r\n}", `R&D "x"`, "low", "\uFEFF{\r\n\t\"z\": 1,\r\n\tAGENTS: {\r\n\t\t\"R&D \\\"x\\\"\": \"low\"\r\n\t}\r\n}"},
		{`{"z":1}`, "a", "auto", `{"z":1,AGENTS:{"a":"auto"}}`},
		{`{"z": 1}`, "", "low", `{"z": 1, DEFAULT: "low"}`},
		{`{}`, "a", "low", "{\n  AGENTS: {\n    \"a\": \"low\"\n  }\n}"},
		{`{ AGENTS: { "b": 7 } , "z": 1 }`, "a", "low", `{ AGENTS: { "b": 7, "a": "low" } , "z": 1 }`},
	} {
		before, agent, value, after := spellOut(c[0]), c[1], agentsmode.Effort(c[2]), spellOut(c[3])
		got, err := edited(t, before, agent, value)
		wantEqual(t, before, []any{after, nil}, []any{got, err})
		got, err = edited(t, after, strings.ToUpper(agent), "clear")
		wantEqual(t, after, []any{before, nil}, []any{got, err})
	}
}

func TestEditsOfWhatIsThere(t *testing.T) {
	for _, c := range [][4]string{
		{`{DEFAULT : 3, "z": {DEFAULT: "x"}}`, "", "low", `{DEFAULT : "low", "z": {DEFAULT: "x"}}`},
		{`{"default_reasoning_effort": "max"}`, "", "low", `{DEFAULT: "low"}`},
		{`{DEFAULT: "low"}`, "", "low", `{DEFAULT: "low"}`},
		{`{DEFAULT: "low", "z": 1, DEFAULT: "max"}`, "", "clear", `{"z": 1}`},
		{`{AGENTS: {"QA": "max", "b": "max"}}`, " qa ", "low", `{AGENTS: {"QA": "low", "b": "max"}}`},
		{`{AGENTS: null}`, "a", "low", `{AGENTS: {"a": "low"}}`},
		{`{AGENTS: {}}`, "a", "clear", `{AGENTS: {}}`},
		{`{AGENTS: {"a": "max"}, AGENTS: {"a": "low"}}`, "a", "clear", `{AGENTS: {"a": "max"}, AGENTS: {}}`},
	} {
		got, err := edited(t, spellOut(c[0]), c[1], agentsmode.Effort(c[2]))
		wantEqual(t, c[0], []any{spellOut(c[3]), nil}, []any{got, err})
	}
}

func TestARefusedEditChangesNothing(t *testing.T) {
	for _, c := range [][3]string{
		{"", "", "low"}, {"[]", "", "low"}, {"null", "", "clear"}, {`{"a": 1,}`, "", "low"}, {"{} {}", "a", "clear"}, {"{\"a\": \"\xe9\"}", "", "low"},
		{`{AGENTS: ["a"]}`, "a", "low"}, {`{DEFAULT: "low"}`, "", "huge"}, {`{DEFAULT: "low"}`, "", ""},
		{`{DEFAULT: "low"}`, " ", "high"}, {`{DEFAULT: "low"}`, " ", "clear"}, {"{}", "a\nb", "low"},
	} {
		got, err := edited(t, spellOut(c[0]), c[1], agentsmode.Effort(c[2]))
		if got != spellOut(c[0]) || err == nil || diag.From(err)[0].Remedy == "" {
			t.Errorf("%q left %q, with the error %v", c, got, err)
		}
	}
}

func TestNoEditLeavesTheProject(t *testing.T) {
	elsewhere, at := squadProject(t, "config.json", "{}"), agentsmode.Location{Project: t.TempDir(), State: t.TempDir()}
	if err := os.Symlink(filepath.Join(elsewhere, ".squad"), filepath.Join(at.Project, ".squad")); err != nil {
		t.Skipf("cannot make links here: %v", err)
	}
	_, err := agentfile.SetEffort(t.Context(), at, "", "low")
	data, _ := os.ReadFile(filepath.Join(elsewhere, ".squad/config.json"))
	wantEqual(t, "refused", []any{true, "{}"}, []any{errors.Is(err, diag.CodeUnwritable), string(data)})
}

func TestConcurrentEditsLoseNothing(t *testing.T) {
	const writers = 12
	at := agentsmode.Location{Project: t.TempDir(), State: t.TempDir()}
	var wg sync.WaitGroup
	for i := range writers {
		wg.Go(func() {
			if _, err := agentfile.SetEffort(t.Context(), at, fmt.Sprint("agent", i), "low"); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	cfg, err := agentsmode.Load(agentsmode.Options{Project: at.Project, Env: []string{}})
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "overrides", writers, len(cfg.Settings().AgentReasoningEffortOverrides))
}
