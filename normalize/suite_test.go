package normalize_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/normalize"
)

var suiteOpening = regexp.MustCompile(`(?m)\A((?:[ \t]*(?:#.*)?\n)*)(?:%YAML.*\n)?---(?:[ \t]|$)`)

// underUnknownKey indents a document below a key that has to move past one of ours.
func underUnknownKey(document string) string {
	var text strings.Builder
	text.WriteString("unknown:\n")
	for line := range strings.Lines(document) {
		if line = strings.TrimSuffix(line, "\n"); line != "" {
			text.WriteString("  " + line)
		}
		text.WriteString("\n")
	}
	return text.String() + "mcpMode: force\n"
}

// misreadByV3 spells out the cases that yaml.v3 reads by the older rules for ? and : in braces.
var misreadByV3 = map[string]string{
	"4ABK": `{unquoted: separate, "http://foo.com": null, "omitted value": null}`,
	"652Z": `{"?foo": bar, bar: 42}`,
}

// unknownTrees returns each unknown key and its value as yaml.v3 reads them, with their types.
// It works on the syntax tree, since a Go map cannot have a list for a key.
func unknownTrees(data []byte) (trees []string, ok bool) {
	var doc yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&doc); err != nil && !errors.Is(err, io.EOF) {
		return nil, false
	}
	if !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) || doc.Kind != 0 && doc.Content[0].Kind != yaml.MappingNode {
		return nil, false
	}
	var spell func(n *yaml.Node) string
	spell = func(n *yaml.Node) string {
		switch {
		case n.Alias != nil:
			return spell(n.Alias)
		case n.ShortTag() == "!!null":
			return "null"
		}
		text := n.ShortTag() + strconv.Quote(n.Value) + "("
		for _, child := range n.Content {
			text += spell(child) + " "
		}
		return text + ")"
	}
	for _, root := range doc.Content {
		for pair := range slices.Chunk(root.Content, 2) {
			if pair[0].Value != "mcpMode" {
				trees = append(trees, spell(pair[0])+": "+spell(pair[1]))
			}
		}
	}
	return trees, true
}

// TestYAMLSuite expects each case to keep the value that yaml.v3 finds in it, or to be refused.
func TestYAMLSuite(t *testing.T) {
	data, err := os.ReadFile("../../shared/data/yaml-suite/cases.jsonl")
	if err != nil {
		t.Skipf("the YAML test suite is not beside this checkout: %v", err)
	}
	for _, form := range []struct {
		name string
		wrap func(string) string
	}{
		{"alone", func(document string) string { return document }},
		{"nested", underUnknownKey},
		{"nested without markers", func(document string) string {
			return underUnknownKey(strings.TrimSuffix(suiteOpening.ReplaceAllString(document, "$1"), "...\n"))
		}},
	} {
		t.Run(form.name, func(t *testing.T) {
			var valid, kept int
			for line := range strings.Lines(string(data)) {
				var c struct{ ID, YAML string }
				if err := json.Unmarshal([]byte(line), &c); err != nil {
					t.Fatal(err)
				}
				src := []byte(form.wrap(c.YAML))
				want, isValid := unknownTrees(src)
				if reading, ok := misreadByV3[c.ID]; ok && form.name == "alone" {
					want, isValid = unknownTrees([]byte(reading))
				}
				if isValid {
					valid++
				}
				out, _, err := normalize.Source(src, normalize.Options{Sparse: true})
				if err != nil {
					if problem := diag.From(err)[0]; out != nil || problem.Line == 0 || problem.Remedy == "" {
						t.Errorf("%s: %q is refused without a place or a remedy: %v", c.ID, src, err)
					} else if isValid {
						t.Logf("%s is refused: %v", c.ID, err)
					}
					continue
				}
				if got, ok := unknownTrees(out); isValid && (!ok || !cmp.Equal(want, got)) {
					t.Errorf("%s: %q became %q:\n%s", c.ID, src, out, cmp.Diff(want, got))
				} else if isValid {
					kept++
				}
				checkInvariants(t, src, normalize.Options{Sparse: true})
			}
			t.Logf("kept %d of the %d cases that yaml.v3 reads as one map", kept, valid)
			if valid == 0 || kept*100 < valid*90 {
				t.Error("that is fewer than 90%")
			}
		})
	}
}
