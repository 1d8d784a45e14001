package squad_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/internal/squad"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// others returns the source text of every value but the two effort keys'.
func others(t *testing.T, data []byte) map[string]json.RawMessage {
	t.Helper()
	text, _ := textfile.Decode("", data)
	var values map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text.Body), &values); err != nil {
		t.Fatalf("%q: %v", data, err)
	}
	for key := range values {
		if _, ours := suggest.Match(key, []string{squad.Effort.Default, squad.Effort.Overrides}); ours {
			delete(values, key)
		}
	}
	return values
}

func FuzzEdit(f *testing.F) {
	for _, text := range []string{
		squad.Blank, "{ }", "[", "\uFEFF{\r\n\t\"a,\\\"\" : [1, {}] ,\"defaultReasoningEffort\":2 }\r\n",
		`{"agentReasoningEffortOverrides": {"A": "max", "b": null}, "agent_reasoning_effort_overrides": {"a": 1}}`,
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := squad.Parse("", data)
		if err != nil {
			return
		}
		want := others(t, data)
		for _, edit := range [][2]string{{"a", "low"}, {"", "high"}, {"a", ""}, {"", ""}} {
			after, err := file.Edit(squad.Effort, edit[0], edit[1])
			if err != nil || after == nil {
				continue
			}
			if diff := cmp.Diff(want, others(t, after)); diff != "" {
				t.Fatalf("%q changed other keys:\n%s", edit, diff)
			}
			if file, err = squad.Parse("", after); err != nil {
				t.Skip("the edit took the file past its limit")
			}
			got := ""
			_ = file.Each(squad.Effort, func(v squad.Value) error {
				if strings.EqualFold(strings.TrimSpace(v.Agent), edit[0]) {
					got = v.Text
				}
				return nil
			})
			if got != edit[1] {
				t.Fatalf("%q reads back as %q from %q", edit, got, after)
			}
		}
	})
}
