//go:build unix

package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestUsageFitsEightyColumns(t *testing.T) {
	t.Parallel()
	const form = `{"version":1,"time":"2020-01-01T00:00:00Z","project":"/src/%s","lane":"worker.default-implementation",` +
		`"provider":"a\u001b[2Jb","outcome":%q,"durationNs":4000000000000,"tokens":{"input":987654321,"output":99950},"costUsd":%d}` + "\n"
	var lines strings.Builder
	for i, outcome := range []string{"ok", "not-installed", "not-authenticated", "rate-limited", "timeout", "no-verdict", "failed"} {
		lines.WriteString(strings.Repeat(fmt.Sprintf(form, strings.Repeat("long/", 20), outcome, i), 300))
	}
	state := t.TempDir()
	dir := filepath.Join(state, "agentsmode", "history")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "attempts.jsonl"), []byte(lines.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, by := range []string{"provider", "lane", "project"} {
		shown := onTerminal(t, t.TempDir(), "", []string{"NO_COLOR=1", "XDG_STATE_HOME=" + state}, "usage", "--since", "all", "--by", by)
		if !strings.Contains(shown, "█░░░░░░░░░  2100   1h07m    1h07m  2.1T  210M  ≥$6300.00") || strings.Contains(shown, "\x1b") {
			t.Errorf("by %s:\n%s", by, shown)
		}
		for line := range strings.Lines(shown) {
			if utf8.RuneCountInString(strings.TrimRight(line, "\r\n")) > 80 {
				t.Errorf("by %s, too long: %s", by, line)
			}
		}
	}
}
