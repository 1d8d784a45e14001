package normalize_test

import (
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/normalize"
)

func TestUnusualLinesUnderAnUnknownKeyAreKept(t *testing.T) {
	for _, entry := range []string{
		"extra:\n &a\n- x\nagain: *a\n",
		"extra:\n  k: &a # why\n\n   !!seq\n  - x\n",
		"extra: |\n  a\n\t\n  b\n",
		"extra: |\n\t\n",
		"extra: >-\n  a\n\n \t\n",
		"extra: |+\n  a\n\t\n\n",
		"extra:\n  k: |\n    a\n  \t\n  j: 1\n",
	} {
		out, _, err := normalize.Source([]byte(entry+"mcpMode: force\n"), normalize.Options{Sparse: true})
		if _, got, _ := strings.Cut(string(out), "\n"); err != nil || got != entry {
			t.Errorf("%q became %q: %v", entry, out, err)
		}
	}
}
