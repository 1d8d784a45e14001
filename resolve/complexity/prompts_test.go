package complexity

import (
	"os"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
)

// Prompt is a model-labelled task, for the trainer and the external tests alike.
type Prompt struct {
	Tier agentsmode.Tier
	Text string
}

func ReadPrompts(t *testing.T, path string) []Prompt {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var prompts []Prompt
	for i, line := range strings.Split(string(data), "\n") {
		if strings.TrimSpace(line) == "" || line[0] == '#' {
			continue
		}
		label, text, _ := strings.Cut(line, "\t")
		tier, err := ParseTier(label)
		if err != nil || text == "" {
			t.Fatalf("%s:%d: want a tier, a tab and a prompt", path, i+1)
		}
		prompts = append(prompts, Prompt{tier, strings.ReplaceAll(text, `\n`, "\n")})
	}
	return prompts
}
