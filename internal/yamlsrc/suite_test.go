package yamlsrc_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	openingMarker = regexp.MustCompile(`(?m)\A((?:[ \t]*(?:#.*)?\n)*)(?:%YAML.*\n)?---(?:[ \t]|$)`)
	anyMarker     = regexp.MustCompile(`(?m)^(?:(?:---|\.\.\.)(?:\s|$)|%)`)
)

// nest indents a document under a key, between two others. A stream with markers in it cannot be nested.
func nest(document string) (string, bool) {
	document = strings.TrimSuffix(openingMarker.ReplaceAllString(document, "$1"), "...\n")
	text := "before: 1\nunknown:\n"
	for line := range strings.Lines(document) {
		if line = strings.TrimSuffix(line, "\n"); line != "" {
			line = "  " + line
		}
		text += line + "\n"
	}
	return text + "after: 2\n", !anyMarker.MatchString(document)
}

func TestConformanceSuite(t *testing.T) {
	data, err := os.ReadFile("../../../shared/data/yaml-suite/cases.jsonl")
	if err != nil {
		t.Skipf("the YAML test suite is not beside this checkout: %v", err)
	}
	var valid, loaded int
	for line := range strings.Lines(string(data)) {
		var c struct {
			ID, YAML, JSON string
			Valid          bool
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.ID, func(t *testing.T) {
			var want any
			hasValue := c.Valid && json.Unmarshal([]byte(c.JSON), &want) == nil
			checkValue := func(got json.RawMessage) {
				var value any
				if err := json.Unmarshal(got, &value); err != nil || !cmp.Equal(want, value) {
					t.Errorf("%q is misread:\n%s", c.YAML, cmp.Diff(want, value))
				}
			}
			if doc := parse(c.YAML); hasValue && want != nil && len(doc.Diags) == 0 {
				checkValue(doc.Root.JSON())
			}
			text, nested := nest(c.YAML)
			doc := parse(text)
			if !c.Valid || !nested {
				return
			}
			if valid++; len(doc.Diags) > 0 {
				t.Logf("refused %q: %v", text, doc.Diags)
				return
			}
			if loaded++; len(doc.Root.Pairs) != 3 {
				t.Fatalf("%q has the keys of %s", text, doc.Root.Flow())
			}
			checkBlocks(t, doc)
			other, ok := oracle(text)
			if ok {
				checkComments(t, doc, other)
			}
			// Nesting moves what an indent indicator at the root counts from; then the other parser decides.
			if agreed := ok && cmp.Equal(tree(doc.Root), any(other)); hasValue && (!agreed || !rootIndicator.MatchString(text)) {
				checkValue(doc.Root.Pairs[1].Value.JSON())
			} else if ok && !agreed && !olderFlowRules.MatchString(text) {
				t.Errorf("%q is misread:\n%s", text, cmp.Diff(any(other), tree(doc.Root)))
			}
		})
	}
	t.Logf("%d of %d valid cases load", loaded, valid)
	if loaded*100 < valid*93 {
		t.Errorf("only %d of %d valid cases load", loaded, valid)
	}
}

var rootIndicator = regexp.MustCompile(`(?m)^ *[|>][+-]?[1-9]`)
