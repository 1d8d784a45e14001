//go:build unix

package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/internal/standin"
)

func TestProgressIsLiveOnATerminal(t *testing.T) {
	bin, project := standin.New(t), t.TempDir()
	bin.Script("codex", standin.CodexAnswers("GATE: PASS"))
	if err := os.WriteFile(filepath.Join(project, "ask.md"), []byte("Look.\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	shown := onTerminal(t, project, "", bin.Env(), "run", "review.pre-pr", "--provider", "codex", "--prompt-file", "ask.md")
	for _, want := range []string{"\r\x1b[Krunning codex 0s", " | codex: GATE: PASS", "\r\x1b[Kcodex: PASS after", "**Gate: PASS**"} {
		if !strings.Contains(shown, want) {
			t.Errorf("no %q in %q", want, shown)
		}
	}
}
