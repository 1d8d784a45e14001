package service_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/agentsmode/schema"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/resolve/service"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func save(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), filepath.Base(name))
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func generic(data []byte) any { return must(jsonschema.UnmarshalJSON(bytes.NewReader(data))) }

func compile(data []byte) *jsonschema.Schema {
	c := jsonschema.NewCompiler()
	c.AssertFormat()
	return must(c.Compile(must("s.json", c.AddResource("s.json", generic(data)))))
}

// readers reads each format, by the name of its frozen sample.
var readers = map[string]func(path string) (any, error){
	"services/tidy.json": func(path string) (any, error) {
		c, err := service.Load("", filepath.Dir(path))
		if err != nil {
			return nil, err
		}
		d := c.Services()[10]
		d.Path = ""
		return d, nil
	},
	"request.json": func(path string) (any, error) { return service.ReadRequest(path) },
	"result.json":  func(path string) (any, error) { return service.ReadResult(path) },
	"packet.json": func(path string) (any, error) {
		p, err := service.ReadPacket(path)
		if err != nil {
			return nil, err
		}
		return p, must(service.Load(filepath.Dir(path), "testdata/services")).Check(p)
	},
}

// The samples are frozen: files like them are out there, and must go on reading the same.
func TestFrozenSamplesReadTheSameHoweverTheyAreSaved(t *testing.T) {
	for name, read := range readers {
		clean := must(os.ReadFile("testdata/" + name))
		crlf, wide := strings.ReplaceAll(string(clean), "\n", "\r\n"), []byte{0xFF, 0xFE}
		for _, unit := range utf16.Encode([]rune(crlf)) {
			wide = append(wide, byte(unit), byte(unit>>8))
		}
		want := generic(bytes.Replace(clean, []byte(`"decision"`), []byte(`"oscarDecision"`), 1))
		for _, data := range [][]byte{clean, []byte("\uFEFF" + crlf), wide, bytes.Replace(clean, []byte("T09:30:00Z"), []byte(" 09:30:00+0000"), 1)} {
			got := generic(must(json.Marshal(must(read(save(t, name, data)))))).(map[string]any)
			if name == "request.json" {
				delete(got, "evidence")
			}
			if diff := cmp.Diff(want, any(got)); diff != "" {
				t.Errorf("%s (-want +got):\n%s", name, diff)
			}
		}
	}
}

func TestTheSchemasAgreeWithOurValidation(t *testing.T) {
	proptest.Sweep(t)
	values := []any{nil, 1, 2, true, "", " ", "read-only", "PASS", []any{}, []any{1}, []any{""}, []any{"docs/x"}, []any{"/x"},
		[]any{"docs/../x"}, []any{"docs/.git/x"}, []any{`docs/a\b`}, map[string]any{}, "absent"}
	for name, text := range map[string][]byte{"services/tidy.json": schema.Declaration(), "packet.json": schema.Packet(), "result.json": schema.Result()} {
		s, doc := compile(text), generic(must(os.ReadFile("testdata/"+name))).(map[string]any)
		delete(doc, "digest")
		path := save(t, name, nil)
		var vary func(object map[string]any)
		vary = func(object map[string]any) {
			for _, field := range slices.Sorted(maps.Keys(object)) {
				old := object[field]
				for _, value := range values {
					if object[field] = value; value == "absent" {
						delete(object, field)
					}
					data := must(json.Marshal(doc))
					_, ours := readers[name](must(path, os.WriteFile(path, data, 0o600)))
					// A schema knows neither the file's name nor the catalog.
					beyond := (field == "serviceId" || field == "id" && name != "packet.json") && (value == "read-only" || value == "PASS")
					if theirs := s.Validate(generic(data)); (ours == nil) != (theirs == nil) && !beyond {
						t.Errorf("%s with %s = %v: we say %v, the schema %v", name, field, value, ours, theirs)
					}
				}
				object[field] = old
				if inner, ok := old.(map[string]any); ok {
					vary(inner)
				}
			}
		}
		vary(doc)
	}
}

func TestAllErrorsComeAtOnceWithTheirLines(t *testing.T) {
	for _, c := range [][3]string{
		{"request.json", "{\n\"objective\": 1,\n\"constraint\": [],\n\"evidence\": [\"a\",\n2]}", "2 objective, 3 constraint, 5 evidence[1]"},
		{"request.json", "{\"objective\": \"a\",\n\"allowedWrites\": [\"a\"],\n\"allowedWrites\": [\"b\"]}", "3 allowedWrites"},
		{"request.json", "{\"objective\": \"a\",\n}", "2 this"},
		{"result.json", "{\"status\": \"pass\", \"checksRun\": [], \"evidence\": [], \"residualRisk\": [],\n\"nextAction\": []}", "0 filesChanged, 1 status, 2 nextAction"},
		{"services/tidy.json", strings.NewReplacer(`"tidy"`, `"other"`, `"small"`, "1", "docs/**", "docs/[").Replace(string(must(os.ReadFile("testdata/services/tidy.json")))),
			"3 id, 7 execution.preferredModelClass, 8 allowedWriteScopes[0]"},
	} {
		path := save(t, c[0], []byte(c[1]))
		_, err := readers[c[0]](path)
		var got []string
		for _, d := range diag.From(err) {
			if d.Path == path {
				got = append(got, fmt.Sprint(d.Line, " ", strings.Fields(d.Message)[0]))
			}
		}
		if diff := cmp.Diff(c[2], strings.Join(got, ", ")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c[1], diff)
		}
	}
}

func TestBuildRefuses(t *testing.T) {
	c := must(service.Load(t.TempDir(), "testdata/services"))
	for _, row := range [][4]string{
		{"tidy", "", "src/a", "not wholly inside"}, {"tidy", "", "", "must not be empty"}, {"tidy", "", "/docs/a", "absolute"},
		{"tidy", "", "C:/docs/a", "absolute"}, {"tidy", "", "docs/../a", "holds .."}, {"tidy", "../x", "docs/a", "plain name"},
		{"run-summary", "", "docs/a", "must be empty"}, {"tidi", "", "docs/a", "no service"},
	} {
		_, err := c.Build(row[0], t.TempDir(), service.Request{Objective: "x", ID: row[1], AllowedWrites: strings.Fields(row[2]), Decision: []byte("{}")})
		if !strings.Contains(fmt.Sprint(err), row[3]) {
			t.Errorf("%q: %v", row, err)
		}
	}
}

func TestElevenDeclarationsBuildPackets(t *testing.T) {
	declarations, packets := compile(schema.Declaration()), compile(schema.Packet())
	for name, dirs := range map[string][]string{"built in": nil, "CoCoder's": {"../../../shared/data/services"}} {
		t.Run(name, func(t *testing.T) {
			c, err := service.Load(t.TempDir(), dirs...)
			if errors.Is(err, diag.CodeNotFound) {
				t.Skip("CoCoder's declarations are not beside the module")
			}
			if err != nil || len(c.Services()) != 11 {
				t.Fatal("want eleven services: ", err)
			}
			for _, d := range c.Services() {
				writes := d.AllowedWriteScopes
				for _, scope := range d.AllowedWriteScopes {
					writes = append(writes, strings.ReplaceAll(scope, "*", "x"))
				}
				p := must(c.Build(d.ID, t.TempDir(), service.Request{Objective: "x", AllowedWrites: writes, Decision: []byte(`"yes"`)}))
				data := must(json.Marshal(p))
				err := errors.Join(c.Check(must(service.ReadPacket(save(t, "p.json", data)))),
					packets.Validate(generic(data)), declarations.Validate(generic(must(json.Marshal(d)))))
				if err != nil || (d.Path == "") != (dirs == nil) {
					t.Errorf("%s from %q: %v", d.ID, d.Path, err)
				}
			}
		})
	}
}

func TestARequestsNotesMayBeOneTextOrObjects(t *testing.T) {
	r := must(service.ReadRequest(save(t, "request.json", []byte(`{"objective": "x", "evidence": ["a", {"path": "b"}], "constraints": "c"}`))))
	if diff := cmp.Diff([][]string{{"a", `{"path": "b"}`}, {"c"}}, [][]string{r.Evidence, r.Constraints}); diff != "" {
		t.Error(diff)
	}
}

func TestAnEmptyFileIsCalledEmpty(t *testing.T) {
	if _, err := service.ReadPacket(save(t, "packet.json", []byte("\n"))); !strings.Contains(fmt.Sprint(err), "the file is empty") {
		t.Error(err)
	}
}
