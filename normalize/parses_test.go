package normalize

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
)

func TestOneSetParsesEachFileOnceAndItsResultOnce(t *testing.T) {
	// The stack keeps what it has parsed, so its count is the whole, if nothing here parses past it.
	sources, _ := filepath.Glob("*.go")
	for _, name := range sources {
		text, _ := os.ReadFile(name)
		if call := regexp.MustCompile(`(yamlsrc\.Parse|agentsmode\.(Load|New))\(`).Find(text); call != nil && !strings.HasSuffix(name, "_test.go") {
			t.Errorf("%s calls %s", name, call)
		}
	}
	for _, c := range []struct {
		local, key, value string
		results           int
	}{
		{"mcp_mode: Auto\n", "mcpMode", "force", 1},
		{"mcp_mode: Auto\n", "externalProvider", "mine", 1},
		{"mcp_mode: Auto\n", "tool.rounds", "5", 1},
		{sparseMarker + "\ntool:\n  rounds: 4\n", "tool.rounds", "5", 1},
		{sparseMarker + "\ntool:\n\trounds: 4\n", "tool.rounds", "5", 2}, // a splice needs the text tidied first
	} {
		opts := agentsmode.Options{Host: "claude", Project: t.TempDir(), Home: t.TempDir(), Env: []string{}}
		files := map[string]string{
			filepath.Join(opts.Project, ".claude"): c.local,
			opts.Project:                           "tool: {rounds: 3}\n",
			opts.Home:                              "adapters: {mine: {command: [x]}}\n",
		}
		for dir, text := range files {
			_ = os.MkdirAll(dir, 0o777) // the write reports it
			if err := os.WriteFile(filepath.Join(dir, ".agents-mode.yaml"), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		f, err := EditOptions{Options: opts}.file()
		if err != nil {
			t.Fatal(err)
		}
		report, err := f.set(t.Context(), c.key, c.value)
		if err != nil || !report.Written || len(f.stack.Docs) != len(files)+c.results {
			t.Errorf("%+v: %d parses, written %v, error %v", c, len(f.stack.Docs), report.Written, err)
		}
	}
}
