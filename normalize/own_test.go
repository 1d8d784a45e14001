package normalize_test

import (
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/normalize"
)

func TestEditsOfOwnKeys(t *testing.T) {
	for _, c := range []struct {
		name          string
		edit          edit
		before, after string
	}{
		{"number", set("t.l.n", "5"),
			"t:\n  # above\n  l:\n    n: 3  # beside\n    # below\n  m: 1\n",
			"t:\n  # above\n  l:\n    n: 5  # beside\n    # below\n  m: 1\n"},
		{"top-level number", set("n", " 0.5 "), "n: 3\n", "n: 0.5\n"},
		{"boolean", set("t.b", "Off"), "t:\n  b: True\n", "t:\n  b: false\n"},
		{"text", set("t.s", "5"), "t:\n  s: '3'\n", "t:\n  s: \"5\"\n"},
		{"text with syntax", set("t.s", "a: b # c\nd"), "t: {s: x}\n", "t: {s: \"a: b # c\\nd\"}\n"},
		{"zero duration", set("t.d", "5s"), "t:\n  d: 0\n", "t:\n  d: \"5s\"\n"},
		{"list", set("t.l", `[b, 2, "3"]`), "t:\n  l: [a] # c\n", "t:\n  l: [b, 2, \"3\"] # c\n"},
		{"new list", set("t.l", "[80, 443]"), "t:\n  m: 1\n", "t:\n  m: 1\n  l: [80, 443]\n"},
		{"block list", set("t.l", "[]"), "t:\n  l:\n  - a # c\n  - b\n  m: 1\n", "t:\n  l: []\n  # c\n  m: 1\n"},
		{"top-level list", set("l", "[b]"), "l: [a]\n", "l: [b]\n"},
		{"same value", set("t.s", "x"), "t:\n  s: 'x'\n", "t:\n  s: 'x'\n"},
		{"block scalar", set("t.s", "x"), "t:\n  s: | # c\n    a\n  m: 1\n", "t:\n  s: x # c\n  m: 1\n"},
		{"dotted name", set("t.a.b", "2"), "t:\n  a.b: 1\n", "t:\n  a.b: 2\n"},
		{"name with a colon", set("t.a:b", "2"), "t:\n  a:b: 1\n", "t:\n  a:b: 2\n"},
		{"name with a dash", set("t.a", "2"), "t:\n  a: 1\n  -b: 1\n", "t:\n  a: 2\n  -b: 1\n"},
		{"new section", set("t.l.s", "x"), "u: 1\n", "u: 1\nt:\n  l:\n    s: x\n"},
		{"new parents", set("t.l.s", "x"), "t:\n    m: 1 # c\nu: 1\n", "t:\n    m: 1 # c\n    l:\n        s: x\nu: 1\n"},
		{"below nothing", set("t.s", "x"), "t: # c\n  # s: old\n", "t: # c\n  s: x\n  # s: old\n"},
		{"after kept blanks", set("t.s", "x"), "t:\n  k: |+\n    a\n\nu: 1\n", "t:\n  k: |+\n    a\n\n  s: x\nu: 1\n"},
		{"flow", set("t.l.n", "5"), "t: { l: { n: 3 }, m: 1 } # c\n", "t: { l: { n: 5 }, m: 1 } # c\n"},
		{"new in flow", set("t.l.s", "x"), "t: {m: 1}\n", "t: {m: 1, l: {s: x}}\n"},
		{"empty flow", set("t.s", "x"), "t: {}\n", "t: {s: x}\n"},
		{"flow on lines", set("t.s", "x"), "t: {\n  m: 1 # c\n}\n", "t: {\n  m: 1, # c\n  s: x\n}\n"},
		{"JSON", set("t.a", "5"), `{"t": {"a": 3}}`, "t: {a: 5}\n"},
		{"CRLF and tabs", set("t.a", "5"), "t:\r\n  a:\t3\r\n", "t:\r\n  a: 5\r\n"},
		{"an alias itself", set("t.b", "2"), "t:\n  a: &x 1\n  b: *x\n", "t:\n  a: &x 1\n  b: 2\n"},
		{"beside a merge key", set("u.s", "x"), "t: &x {a: 1}\nu:\n  <<: *x\n", "t: &x {a: 1}\nu:\n  <<: *x\n  s: x\n"},
		{"mends a number", set("t", "3"), "t: 1\nt: 2\n", "t: 3\n"},
		{"unset", unset("t.a"), "t:\n  # above\n  a: 1 # beside\n  b: 2\n", "t:\n  # above\n  # beside\n  b: 2\n"},
		{"unset a map", unset("t.l"), "t:\n  l:\n    a: 1\n  b: 2\n", "t:\n  b: 2\n"},
		{"unset an only entry", unset("t.l.a"), "t:\n  l:\n    a: 1 # c\nu: 1\n", "# c\nu: 1\n"},
		{"unset first in flow", unset("t.a"), "t: {a: 1, b: 2}\n", "t: {b: 2}\n"},
		{"unset last in flow", unset("t.b"), "t: {a: 1, b: 2}\n", "t: {a: 1}\n"},
		{"unset a dotted name", unset("t.a"), "t.a: 1\nu: 1\n", "u: 1\n"},
		{"unset what is absent", unset("t.x.y"), "t: {a: 1}\n", "t: {a: 1}\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, projectFile, c.before)
			out, err := checkEdit(t, []byte(c.before), c.edit, normalize.Options{Sparse: true})
			w.must(err)
			w.equal(c.after, string(out))
			w.must(c.edit.onFile(w, normalize.ScopeProject))
			w.equal(c.after, w.read(projectFile))
		})
	}
}

func TestRefusedEditsOfOwnKeys(t *testing.T) {
	const src = "t:\n  n: 3\n  b: true\n  list: [a]\n" +
		"  map: &m {a: 1, b: 2}\n  copy: *m\n  merged: {<<: *m}\n  tagged: !x y\n"
	for _, c := range []struct {
		edit edit
		code diag.Code
		line int
	}{
		{set("t.n", "many"), diag.CodeInvalidValue, 2},
		{set("t.n", "010"), diag.CodeInvalidValue, 2},
		{set("t.n", ""), diag.CodeInvalidValue, 2},
		{set("t.b", "1"), diag.CodeInvalidValue, 3},
		{set("t.n.x", "1"), diag.CodeWrongShape, 2},
		{set("t.list.0", "b"), diag.CodeWrongShape, 4},
		{set("t.list", "b"), diag.CodeInvalidValue, 4},
		{set("t.list", "[b] # c"), diag.CodeInvalidValue, 4},
		{set("t.list", "[b]: c"), diag.CodeInvalidValue, 4},
		{set("t.map", "b"), diag.CodeWrongShape, 5},
		{set("t.tagged", "b"), diag.CodeWrongShape, 8},
		{set("t.map.a", "2"), diag.CodeUnsafe, 5},
		{set("t.copy.a", "2"), diag.CodeUnsafe, 5},
		{set("t.copy.new", "2"), diag.CodeUnsafe, 6},
		{set("t.merged.a", "2"), diag.CodeUnsafe, 5},
		{unset("t.map"), diag.CodeUnsafe, 5},
		{unset("t.copy.a"), diag.CodeUnsafe, 5},
		{set("t..a", "2"), diag.CodeUnknownKey, 0},
		{set("routng.MID.model", "m"), diag.CodeUnknownKey, 0},
		{unset("routng.MID"), diag.CodeUnknownKey, 0},
		{set("review.security", "2"), diag.CodeUnknownKey, 0},
		{set("t"+strings.Repeat(".a", 40), "2"), diag.CodeLimit, 0},
	} {
		t.Run(c.edit.key, func(t *testing.T) {
			w := newWorld(t, projectFile, src)
			_, onBytes := checkEdit(t, []byte(src), c.edit, normalize.Options{})
			for _, err := range []error{onBytes, c.edit.onFile(w, normalize.ScopeProject)} {
				problems := diag.From(err)
				if len(problems) != 1 || problems[0].Code != c.code ||
					problems[0].Line != c.line || problems[0].Remedy == "" {
					t.Errorf("want %s on line %d with a remedy, got %#v", c.code, c.line, problems)
				}
			}
			w.equal(src, w.read(projectFile))
		})
	}
}

func TestAnOwnKeyTakesItsTypeFromAnotherLayer(t *testing.T) {
	const lower, want = "t: {rounds: 3}\n", markerLine + "t:\n  rounds: 5\n"
	w := newWorld(t, globalFile, lower)
	w.set("", "t.rounds", "5")
	w.equal(want, w.read(localFile))

	opts := normalize.Options{Below: []agentsmode.Layer{{Data: []byte(lower)}}}
	out, _, err := normalize.SetSource([]byte{}, "t.rounds", "5", opts)
	w.must(err)
	w.equal(want, string(out))
}

func TestEditsOnBytesSeeTheLowerLayers(t *testing.T) {
	w := newWorld(t)
	lower := "externalProvider: codex2\nexternalPriorityProfiles: {team: {review.docs: [claude]}}\n"
	opts := normalize.Options{Below: []agentsmode.Layer{{Data: []byte(lower)}}}
	src, _, err := normalize.SetSource(nil, "adapters.codex2.command", "[run]", opts)
	w.must(err)
	out, _, err := normalize.ForkSource(src, "team", "mine", opts)
	w.must(err)
	w.equal(true, strings.Contains(string(out), "  mine:\n    review.docs: [claude]\n"))
	_, _, err = normalize.ForkSource(src, "balanced", "team", opts)
	w.wantDiagnostic(diag.From(err), diag.SeverityError, diag.CodeExists, "team")
}

func TestAnEditOnBytesListsTheErrorsThatRemain(t *testing.T) {
	w := newWorld(t)
	src := []byte("mcpMode: x\nparallelMode: nope\n")
	out, found, err := normalize.SetSource(src, "mcpMode", "force", normalize.Options{})
	w.must(err)
	w.equal("mcpMode: force\nparallelMode: nope\n", string(out))
	w.wantDiagnostic(found, diag.SeverityError, diag.CodeInvalidValue, "nope")
}

func TestAnEditOfAnOwnKeyNamesTheDecider(t *testing.T) {
	w := newWorld(t, localFile, "t: {rounds: 3}\n")
	report := w.set(normalize.ScopeGlobal, "t.rounds", "5")
	w.wantDiagnostic(report.Diagnostics, diag.SeverityWarning, diag.CodeMasked, w.path(localFile))
}
