package jsonsrc_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/internal/jsonsrc"
)

func TestMembers(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": 1 , "b":{"c":[]}, "a":"x"}`: `a=1 b={"c":[]} a="x" `,
		` [1, "two"]`:                      `=1 ="two" `,
		`{"a":1,"b":[2,`:                   `a=1 `,
		`{"a":1,b:2}`:                      `a=1 `,
		`"a" 1`:                            ``,
	} {
		got := ""
		for m := range jsonsrc.Members([]byte(text)) {
			got += m.Name + "=" + text[m.Start:m.End] + " "
		}
		if got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestFind(t *testing.T) {
	for text, want := range map[string]string{
		`Use {x}, {"a":{"b":1}} or {"c":2}.`: `[{"a":{"b":1}} {"c":2}] -1`,
		`{"a":{"b":1},} {"c":2}`:             `[{"c":2}] -1`,
		`{"a":1} {"b":[{"c":2}`:              `[{"a":1}] 8`,
	} {
		var found []string
		spans, cutAt := jsonsrc.Find(text, jsonsrc.Objects())
		for _, s := range spans {
			found = append(found, text[s.Start:s.End])
		}
		if got := fmt.Sprint(found, " ", cutAt); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add("[INFO] x\n[\n{\"a\": [1, {}]}\n]\n{\"b\":")
	f.Fuzz(func(t *testing.T, text string) {
		objects, _ := jsonsrc.Find(text, jsonsrc.Objects())
		lines, _ := jsonsrc.Find(text, jsonsrc.LineStarts())
		for _, s := range append(objects, lines...) {
			value := text[s.Start:s.End]
			if !json.Valid([]byte(value)) || strings.TrimSpace(value) != value {
				t.Errorf("found %q", value)
			}
			for m := range jsonsrc.Members([]byte(value)) {
				if value[m.Start:m.End] != string(m.Value) {
					t.Errorf("in %q: %+v", value, m)
				}
			}
		}
	})
}
