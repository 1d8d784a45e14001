package yamlsrc_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// agreed holds files that both parsers must accept, and read alike.
var agreed = []string{
	"a: 1 # one\n# two\nb:\n  - x#y\n  -\n  - db:5432\nc: 'it''s # here'\n",
	"a: |\n  # text\n  \tx\ty\n\n# comment\nb: >+\n  one\n  two\n\n   three\n\nc: |2-\n   x\n",
	"a: \"x\ty \\\n  z\\n\\u00e9 # text\n\n  w\" # comment\nb: one\n  two\n\n  three\n",
	"a: &x {b: [1, 2], 'c': \"d\", e}\nf: *x\ng: [\n  1, # one\n  {h: i},\n]\n",
	"? a\n: - b\n  - c: d\n    e: !!str\nf: !t g\nh: &y\ni:\n- j\n",
	"---\n  a: ~\n  b: http://x/y?z#w\n...\n",
	"a:\n &x\n- b\nc: *x\nd:\n- e: &y # one\n\n   !!seq\n  - f\ng:\n &z\nh:\n-\n  &w\n- i\n",
}

func TestAgreesWithAnotherParser(t *testing.T) {
	for _, text := range agreed {
		if !compare(t, text) {
			t.Errorf("%q is refused: %v", text, parse(text).Diags)
		}
	}
}

// olderFlowRules finds where yaml.v3 reads a ? or : in brackets as YAML 1.1 did.
var olderFlowRules = regexp.MustCompile(`(?s)[\[{].*(\?|:[,\[\]{}])|[\[{,]\s*:`)

// olderProperties finds a bare tag, which yaml.v3 overlooks, and an anchor's name that it cuts short.
var olderProperties = regexp.MustCompile(`![\s,\]}]|[&*][\w-]*[^\w\s,\]}-]`)

func FuzzAgainstAnotherParser(f *testing.F) {
	for _, text := range agreed {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// A final newline is always assumed, and yaml.v3 keeps YAML 1.1's extra line ends.
		if !strings.ContainsAny(text, "\u0085\u2028\u2029\uFEFF") && !olderFlowRules.MatchString(text) && !olderProperties.MatchString(text+"\n") {
			compare(t, text+"\n")
		}
	})
}

// compare reports whether both parsers accept a file, and fails the test if they then disagree.
func compare(t *testing.T, text string) bool {
	t.Helper()
	doc := parse(text)
	if len(doc.Diags) > 0 {
		return false
	}
	want, ok := oracle(text)
	for _, line := range doc.Lines {
		// A repair changes the reading on purpose.
		ok = ok && strings.Trim(line.Text, " \t-.") == strings.Trim(line.Raw, " \t-.")
	}
	if !ok {
		return false
	}
	if diff := cmp.Diff(any(want), tree(doc.Root)); diff != "" {
		t.Fatalf("%q is misread:\n%s", text, diff)
	}
	checkComments(t, doc, want)
	checkBlocks(t, doc)
	return true
}
