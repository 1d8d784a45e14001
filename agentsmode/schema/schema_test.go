package schema_test

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/agentsmode/schema"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/proptest"
)

func compile(t *testing.T) *jsonschema.Schema {
	t.Helper()
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema.Config()))
	if err != nil {
		t.Fatal(err)
	}
	c := jsonschema.NewCompiler()
	if err := c.AddResource("schema.json", doc); err != nil {
		t.Fatal(err)
	}
	s, err := c.Compile("schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// judge fails unless the schema, behind another YAML parser, and the loader
// agree on a file. It reports whether the file is valid.
func judge(t rapid.TB, s *jsonschema.Schema, file []byte) bool {
	t.Helper()
	var value any
	if err := yaml.Unmarshal(file, &value); err != nil {
		t.Fatal(err)
	}
	schemaErr := s.Validate(value)
	_, loadErr := agentsmode.New(agentsmode.HostCodex, agentsmode.Layer{Data: file})
	// Whether a name is a near miss depends on all the layers, and the schema sees one file.
	nearMiss := func(d diag.Diagnostic) bool {
		isLabel := strings.Contains(d.Remedy, "If a model does have this name") // no pattern can tell that either
		return isLabel || strings.Contains(d.Remedy, "define it first")
	}
	loadErr = slices.DeleteFunc(diag.From(loadErr), nearMiss).Err()
	if (schemaErr == nil) != (loadErr == nil) {
		t.Fatalf("they disagree on:\n%s\nschema: %v\nloader: %v", file, schemaErr, loadErr)
	}
	return loadErr == nil
}

// words holds near misses, and words that are right in one place and wrong in another.
// None is a loose spelling of a valid word, which only the loader reads.
var words = slices.Concat(contract.Efforts, contract.Tiers, adapter.Names(), []string{
	"", "mine", "two words", "-flag", "--print", "{model}", "a.b", "é", "two\nlines", "nul\x00", "forse",
	"auto", "force", "manual", "disabled", "reserve", "wrapper", "claude-code", "claude-secret",
	"wrapper:", "wrapper:bin/ask", "wrapper:ask now", "wrapper:-x", "o3-high", "o3-auto", "-o3-high", "o 3-high",
	"balanced", "gemini-crosscheck", "review.security", "review.licenses", "worker.ui-implementation",
	"review.visual", "worker.long-autonomous", strings.Repeat("n", 128), strings.Repeat("n", 129),
})

func oneIn(t *rapid.T, n int) bool { return rapid.IntRange(0, n-1).Draw(t, "chance") == n/2 }

func pick[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "pick") }

func drawScalar(t *rapid.T) any {
	if oneIn(t, 4) {
		return pick[any](t, nil, true, false, 0, 1, -1, 7, 1<<31-1, 1<<31)
	}
	return pick(t, words...)
}

// drawValue mostly follows a shape, and strays from it at any depth.
func drawValue(t *rapid.T, shape *contract.Shape) any {
	switch {
	case oneIn(t, 8):
		return pick[any](t, nil, []any{}, []any{nil}, []any{[]any{"codex"}}, map[string]any{}, map[string]any{"a": 1})
	case shape.IsList(): // never a scalar, which is a loose spelling of a list
		items := []any{}
		for range rapid.IntRange(0, 3).Draw(t, "items") {
			items = append(items, drawValue(t, &contract.Shape{Values: shape.Values}))
		}
		return items
	case shape.Depth() > 0 && !oneIn(t, 8):
		entries := map[string]any{}
		for range rapid.IntRange(1, 2).Draw(t, "entries") {
			name, elem := drawEntry(t, shape)
			entries[name] = drawValue(t, elem)
		}
		if _, ok := entries["claude-code"]; ok {
			delete(entries, "claude") // one adapter, set twice
		}
		return entries
	case shape.Kind == contract.Count && !oneIn(t, 3):
		return pick[any](t, -1, 0, 1, 2, 2.5, 1<<31-1, 1<<31)
	case shape.Kind == contract.Bool && !oneIn(t, 3):
		return pick(t, true, false)
	case shape.Kind != contract.Bool && shape.Values != nil && pick(t, true, false):
		return pick(t, slices.Concat(shape.Values, shape.Also)...)
	default:
		return drawScalar(t)
	}
}

func drawEntry(t *rapid.T, shape *contract.Shape) (string, *contract.Shape) {
	if shape.Kind == contract.Record {
		field := pick(t, shape.Fields...)
		if oneIn(t, 8) {
			field.Name = "other"
		}
		return field.Name, &field.Shape
	}
	if shape.Names.Values != nil && !oneIn(t, 3) {
		return pick(t, shape.Names.Values...), shape.Elem
	}
	return pick(t, words...), shape.Elem
}

func TestSchemaAndLoaderAgree(t *testing.T) {
	s := compile(t)
	for _, key := range contract.Keys {
		t.Run(key.Name, func(t *testing.T) {
			outcomes := map[bool]int{}
			proptest.Check(t, func(t *rapid.T) {
				for range 3 + 10*key.Depth() {
					value := drawValue(t, &key.Shape)
					file := map[string]any{key.Name: value}
					if oneIn(t, 4) {
						file[pick(t, append([]string{"team"}, contract.RetiredKeys...)...)] = drawValue(t, &key.Shape)
					}
					if valid := judge(t, s, marshal(t, file)); value != nil {
						outcomes[valid]++
					}
				}
			})
			t.Logf("%d valid, %d invalid", outcomes[true], outcomes[false])
			if !testing.Short() && (min(outcomes[true], outcomes[false]) < 20) { // -short tries a fifth as many
				t.Error("too few files of one kind to show that they agree")
			}
		})
	}
}

func TestSchemaAndLoaderAgreeOnWholeFiles(t *testing.T) {
	s := compile(t)
	outcomes := map[bool]int{}
	proptest.Check(t, func(t *rapid.T) {
		good, bad := map[string]any{}, map[string]any{}
		for _, key := range contract.Keys {
			entry := map[string]any{key.Name: drawValue(t, &key.Shape)}
			if s.Validate(entry) == nil {
				maps.Copy(good, entry)
			} else {
				bad = entry
			}
		}
		outcomes[judge(t, s, marshal(t, good))]++
		maps.Copy(good, bad)
		outcomes[judge(t, s, marshal(t, good))]++
	})
	if min(outcomes[true], outcomes[false]) < 20 {
		t.Errorf("too few files of one kind: %v", outcomes)
	}
}

func marshal(t *rapid.T, file map[string]any) []byte {
	out, err := yaml.Marshal(file)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestKnownFiles(t *testing.T) {
	exemplar, err := os.ReadFile("../../docs/agents-mode.yaml")
	if err != nil {
		t.Fatal(err)
	}
	s := compile(t)
	for file, want := range map[string]bool{
		string(exemplar):     true,
		"# only a comment\n": true,
		"externalClaudeApiMode: disabled\nexternalPriorityProfile: gemini-crosscheck\n":                      true,
		"externalPriorityProfiles: {gemini-crosscheck: 5, mine: {review.visual: [gemini, claude-secret]}}\n": true,
		"adapters: {mine: {command: [ask, --turns, 5, '']}}\n":                                               true,
		"adapters: {mine: {command: []}}\n":                                                                  false,
		"adapters: {mine: {command: [--print]}}\n":                                                           false,
		"externalOpinionCounts: {'a,b': 1}\n":                                                                false,
		"externalOpinionCounts: {review.visual: 0}\n":                                                        false,
		"- mcpMode: auto\n":           false,
		"externalProvider: kimi\n":    true,
		"externalProvider: '2'\n":     false,
		"externalProvider: reserve\n": false,
		"externalPriorityProfiles: {mine: {review.x: [cursor, kimi, claude-code]}}\n": true,
		"externalPriorityProfiles: {mine: {review.x: ['a]']}}\n":                      false,
		"externalPriorityProfiles: {balanced: {review.x: [claude-code]}}\n":           true,
		"externalPriorityProfiles: {balanced: {review.x: [cursor]}}\n":                false,
	} {
		if got := judge(t, s, []byte(file)); got != want {
			t.Errorf("valid is %t, want %t:\n%s", got, want, file)
		}
	}
}

func TestRetiredNamesAreDeprecated(t *testing.T) {
	keys := compile(t).Properties
	profiles := keys[contract.KeyProfiles].Properties
	old := map[string]*jsonschema.Schema{contract.RetiredProfile: profiles[contract.RetiredProfile]}
	for _, name := range contract.RetiredKeys {
		old[name] = keys[name]
	}
	for _, lane := range contract.RetiredLanes {
		old[lane.Name] = keys[contract.KeyCounts].Properties[lane.Name]
	}
	choices := profiles[contract.Balanced].Ref.Properties["review.security"].Ref.Items2020.AnyOf
	for _, name := range []string{contract.Codex, contract.Gemini, contract.Qwen, contract.RetiredReserve} {
		old[name] = choices[slices.IndexFunc(choices, func(s *jsonschema.Schema) bool { return s.Validate(name) == nil })]
	}
	for name, s := range old {
		if want := !slices.Contains(contract.ShippedCandidates, name); s.Deprecated != want {
			t.Errorf("%s: deprecated is %t, want %t", name, s.Deprecated, want)
		}
	}
}

func TestJSONReturnsACopy(t *testing.T) {
	clear(schema.Config())
	if schema.Config()[0] != '{' {
		t.Error("a caller changed the schema")
	}
}
