package adapter_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/internal/adapter"
)

func TestCodexIsDistrustedUnderEachKeyThatItLooksUp(t *testing.T) {
	for _, c := range []struct {
		goos        string
		paths, want []string
	}{
		{"linux", []string{"/src/App", "/src/App"}, []string{"/src/App"}},
		{"linux", []string{"/mnt/c/App"}, []string{"/mnt/c/App", "/mnt/c/app"}},
		{"darwin", []string{"/users/me/app", "/Users/me/App"}, []string{"/Users/me/App", "/users/me/app"}},
		{"windows", []string{`C:\Été\App`}, []string{`C:\Été\App`, `\\?\c:\Été\app`, `c:\Été\app`}},
		{"windows", []string{`n:\app`, `\\Host\Share\App`}, []string{
			`\\?\n:\app`, `\\?\unc\host\share\app`, `\\Host\Share\App`, `\\host\share\app`, `n:\app`,
		}},
	} {
		if got := adapter.CodexKeys(c.goos, c.paths...); !slices.Equal(got, c.want) {
			t.Errorf("on %s: got %q, want %q", c.goos, got, c.want)
		}
	}
}

func TestOnlyCodexOnWindowsHasAHintOnWriting(t *testing.T) {
	if hint := adapter.WriteHint("windows", "codex"); !strings.Contains(hint, "[windows]") {
		t.Errorf("the hint is %q", hint)
	}
	if hint := adapter.WriteHint("linux", "codex") + adapter.WriteHint("windows", "claude"); hint != "" {
		t.Errorf("the hint is %q", hint)
	}
}
