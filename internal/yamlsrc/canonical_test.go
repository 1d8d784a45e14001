package yamlsrc

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/agentsmode/agents-mode/internal/textfile"
)

const canonicalSample = `# header

mode: force  # allowed: auto | force
profiles:  # a map
  mine:
    # above
    review.security: [claude, codex]  # inline
    none: []

  unset:
count: 2
`

func everyKeyIsOurs(string) (int, bool) { return 2, true }

func takesShortcut(text string) bool {
	return (&Doc{Text: textfile.Text{Body: text}, Root: &Node{Kind: Map}}).readCanonical()
}

func TestShortcutTakesOnlyCanonicalText(t *testing.T) {
	if !takesShortcut(canonicalSample) {
		t.Error("it refused the canonical form")
	}
	for _, text := range []string{"a:b", "a: 'b'", "a: b c", "a:\n   b: c", "a: b\n  c: d", "a: [b,c]", "a: b # c", "a: null", " a: b", "a: &x b", "---\na: b"} {
		if takesShortcut(text) {
			t.Errorf("it took %q", text)
		}
	}
}

// The decoder sees only the doc, so equal docs mean equal values, lines and diagnostics.
func FuzzShortcutAgreesWithTheParser(f *testing.F) {
	f.Add(canonicalSample)
	f.Add("a:\n  b:\n    c: [d]\ne:\nf: 1.5\n  # g\n   \n")
	f.Add(strings.ReplaceAll(canonicalSample, "\n", "\r\n"))
	f.Add("a:\n   b: [c, d] # e\n   f:\n   - g: [h]\n")
	f.Fuzz(func(t *testing.T, text string) {
		fast, full := parse("f", []byte(text), dialect{ours: everyKeyIsOurs}, true), parse("f", []byte(text), dialect{ours: everyKeyIsOurs}, false)
		if diff := cmp.Diff(full, fast, cmpopts.IgnoreUnexported(Line{}, Doc{}), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%q (-parser +shortcut):\n%s", text, diff)
		}
	})
}
