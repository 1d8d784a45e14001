package agentfile

import (
	"encoding/json"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
)

func FuzzDefinition(f *testing.F) {
	for _, head := range []string{
		"name: a\ndescription: b: c\n  d\ntools: Read, Bash (git log:*)", "name: researcher\ntools: *",
		"tools: [Edit]\nreadOnly: yes\nfamily: reviewer\nlane: review.security\neffort: max\nx: {y: 1}",
	} {
		f.Add([]byte("---\n" + head + "\n---\nText.\n"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		d := parseDefinition("a.md", data, []agentsmode.Lane{agentsmode.LaneSecurityReview})
		if err := d.Validate(); d.Err == nil && (err != nil || d.ReadOnly == d.Writes()) {
			t.Errorf("accepted %+v: %v", d.Role, err)
		}
		for _, problem := range d.Diagnostics {
			if problem.Path != "a.md" || problem.Remedy == "" {
				t.Errorf("no place or no remedy: %+v", problem)
			}
		}
		if _, err := json.Marshal(d); err != nil {
			t.Error(err)
		}
	})
}
