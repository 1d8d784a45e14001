package agentsmode_test

import (
	"encoding/json"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
)

func TestDefaults(t *testing.T) {
	lanes := [][3]string{ // lane, balanced, quality-first
		{"advisory.repo-understanding", "claude, codex, reserve", "codex, claude, reserve"},
		{"advisory.design-adr", "claude, codex, reserve", "codex, claude, reserve"},
		{"design.ui-ux-structure", "codex, claude", "codex, claude"},
		{"worker.reasoning-constraints", "claude, codex", "claude, codex"},
		{"worker.default-implementation", "codex, claude", "codex, claude"},
		{"worker.systems-performance-implementation", "claude, codex", "codex, claude"},
		{"worker.ui-implementation", "claude, codex", "claude, codex"},
		{"worker.visual-graphics-visualization", "claude, codex", "claude, codex"},
		{"review.pre-pr", "claude, codex, reserve", "codex, claude, reserve"},
		{"review.security", "claude, codex, reserve", "codex, claude, reserve"},
		{"review.performance-architecture", "codex, claude, reserve", "codex, claude, reserve"},
		{"review.ui-visual-correctness", "codex, claude, reserve", "codex, claude, reserve"},
	}
	want := strings.Fields(`consultantMode=disabled delegationMode=manual parallelMode=auto mcpMode=auto
		preferExternalWorker=false preferExternalReviewer=false externalProvider=auto
		externalPriorityProfile=balanced reserveResolver=claude-sonnet`)
	for i, profile := range []string{"balanced", "quality-first"} {
		for _, row := range lanes {
			want = append(want, "externalPriorityProfiles."+profile+"."+row[0]+"="+row[i+1])
		}
	}
	for _, row := range lanes {
		want = append(want, "externalOpinionCounts."+row[0]+"=1")
	}
	want = append(want, "externalCodexWorkdirMode=neutral", "externalClaudeWorkdirMode=neutral",
		"externalModelMode=runtime-default", "externalCodexProfile=default", "externalClaudeProfile=opus-max")
	for i, h := range hostFolders {
		var got []string
		for _, leaf := range mustLoad(t, newDisk(t).options(h.host)).Leaves("") {
			got = append(got, leaf.Key+"="+leaf.Value)
		}
		equal(t, string(h.host), want[:len(want)-min(i, 1)], got) // the last key is Codex's alone
	}
}

func TestFieldsMatchTheContract(t *testing.T) {
	var check func(fields reflect.Type, keys []contract.Key)
	check = func(fields reflect.Type, keys []contract.Key) {
		var names []string
		for _, field := range reflect.VisibleFields(fields) {
			names = append(names, strings.TrimSuffix(field.Tag.Get("json"), ",omitzero"))
		}
		if equal(t, fields.Name(), contract.Names(keys), names); t.Failed() {
			return
		}
		for i, key := range keys {
			field, shape := fields.Field(i).Type, &key.Shape
			for shape.Kind == contract.Map && field.Kind() == reflect.Map {
				field, shape = field.Elem(), shape.Elem
			}
			switch {
			case shape.Kind == contract.Record:
				check(field, shape.Fields)
			case shape.Kind == contract.Map:
				t.Errorf("%s is no map", key.Name)
			case shape.IsList():
				equal(t, key.Name, reflect.Slice, field.Kind())
			case shape.Kind == contract.Count:
				equal(t, key.Name, reflect.Int, field.Kind())
			default:
				equal(t, key.Name, reflect.String, field.Kind())
			}
		}
	}
	check(reflect.TypeFor[agentsmode.Settings](), contract.Keys)
}

// The constants are taken from the source, so that a new one cannot be missed.
func TestConstantsAreValidValues(t *testing.T) {
	templates := values{
		"Mode": "delegationMode: ?", "ConsultantMode": "consultantMode: ?", "Toggle": "preferExternalWorker: ?",
		"Candidate": "externalPriorityProfiles: {p: {review.x: [?]}}", "Profile": "externalPriorityProfile: ?",
		"Lane": "externalOpinionCounts: {?: 2}", "ReserveResolver": "reserveResolver: ?", "Provider": "externalProvider: ?",
		"Workdir": "externalCodexWorkdirMode: ?", "ModelMode": "externalModelMode: ?",
		"Effort": "defaultReasoningEffort: ?", "Tier": "routing: {?: {model: m}}", "Vendor": "adapters: {cursor: {vendor: ?}}",
	}
	file, err := parser.ParseFile(token.NewFileSet(), "values.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	shipped := mustRead(t, "").Settings()
	counts := map[string]int{}
	for node := range ast.Preorder(file) {
		spec, ok := node.(*ast.ValueSpec)
		if !ok || len(spec.Values) == 0 {
			continue
		}
		kind, value := spec.Type.(*ast.Ident).Name, strings.Trim(spec.Values[0].(*ast.BasicLit).Value, `"`)
		template := templates[kind]
		switch counts[kind]++; {
		case kind == "Provider" && value == "wrapper":
			continue
		case kind == "Lane" && shipped.ExternalOpinionCounts[agentsmode.Lane(value)] == 0,
			kind == "Profile" && shipped.ExternalPriorityProfiles[agentsmode.Profile(value)] == nil:
			t.Errorf("%s is not shipped", spec.Names[0])
		}
		got, _ := json.Marshal(setValues(mustRead(t, strings.Replace(template, "?", value, 1))))
		if !strings.Contains(string(got), value) {
			t.Errorf("%s reads as %s", spec.Names[0], got)
		}
	}
	equal(t, "constants", map[string]int{
		"Mode": 3, "ConsultantMode": 3, "Toggle": 2, "Candidate": 3, "Profile": 2, "Lane": 12,
		"ReserveResolver": 3, "Provider": 9, "Vendor": 2, "Workdir": 2, "ModelMode": 2, "Effort": 6, "Tier": 3,
	}, counts)
}

func TestSet(t *testing.T) {
	for _, c := range [][4]string{ // key and value as typed, then in canonical spelling
		{"mcp-mode", "FORCE", "mcpMode", "force"},
		{"preferExternalWorker", "yes", "preferExternalWorker", "true"},
		{"externalOpinionCounts.Review.Security", "2.0", "externalOpinionCounts.review.security", "2"},
		{"externalPriorityProfiles.Mine.Review.X", "Claude > codex", "externalPriorityProfiles.Mine.review.x", "claude, codex"},
		{"externalPriorityProfiles.balanced.x", "[codex]", "externalPriorityProfiles.balanced.x", "codex"},
		{"externalPriorityProfiles.p.x", "[]", "externalPriorityProfiles.p.x", "[]"},
		{"externalCodexProfile", "gpt-6.2-sol-XHIGH", "externalCodexProfile", "gpt-6.2-sol-xhigh"},
		{"externalCodexProfile", "gpt-5.6-terra", "externalCodexProfile", "gpt-5.6-terra"},
		{"reserveResolver", "Wrapper:bin/Ask#1", "reserveResolver", "wrapper:bin/Ask#1"},
		{"routing", "{}", "routing", "{}"},
		{"routing.mid.model", "null", "routing.MID.model", "null"},
		{"adapters.x.command", `[run, "a, b", '']`, "adapters.x.command", `[run, "a, b", ""]`},
	} {
		for _, pair := range [][]string{c[:2], c[2:]} {
			var s agentsmode.Settings
			if err := s.Set(pair[0], pair[1]); err != nil {
				t.Errorf("%q: %v", pair, err)
			}
			equal(t, pair[0], values{c[2]: c[3]}, setValues(mustNew(t, "codex", agentsmode.Layer{Settings: s})))
		}
	}
}

func TestSetRefusesAndChangesNothing(t *testing.T) {
	for assignment, code := range map[string]diag.Code{
		"mcpMod=force":                                            diag.CodeUnknownKey,
		"mcpMode.x=force":                                         diag.CodeUnknownKey,
		"externalClaudeApiMode=auto":                              diag.CodeUnknownKey,
		"mcpMode=":                                                diag.CodeInvalidValue,
		"mcpMode=force\nparallelMode: force":                      diag.CodeInvalidValue,
		"externalOpinionCounts=2":                                 diag.CodeWrongShape,
		"externalOpinionCounts.=2":                                diag.CodeInvalidValue,
		"externalOpinionCounts.review.visual=2":                   diag.CodeInvalidValue,
		"externalPriorityProfile=gemini-crosscheck":               diag.CodeInvalidValue,
		"externalPriorityProfiles.gemini-crosscheck={}":           diag.CodeInvalidValue,
		"externalPriorityProfiles.p.x=gemini":                     diag.CodeInvalidValue,
		"externalPriorityProfiles.p.x=[codex":                     diag.CodeSyntax,
		"externalPriorityProfiles.balanced.review.security=codex": diag.CodeShippedOrder,
		"adapters.x.command=run --fast":                           diag.CodeInvalidValue,
	} {
		var s agentsmode.Settings
		key, value, _ := strings.Cut(assignment, "=")
		if err := s.Set(key, value); !errors.Is(err, code) || diag.From(err)[0].Remedy == "" {
			t.Errorf("%s: want %s with a remedy, got %v", assignment, code, err)
		}
		equal(t, assignment, agentsmode.Settings{}, s)
	}
}

func TestSettingsAsJSONAreAFile(t *testing.T) {
	want := mustRead(t, "preferExternalWorker: on\nrouting: {}\nadapters: {x: {command: [a, '<&>'], writeArgs: []}}").Settings()
	data, err := json.MarshalIndent(want, "", "\t")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "loaded", want, mustRead(t, string(data)).Settings())
	var got agentsmode.Settings
	if err := json.Unmarshal(data, &got); err != nil {
		t.Fatal(err)
	}
	equal(t, "unmarshalled", want, got)
}
