package glob_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/internal/glob"
	"github.com/agentsmode/agents-mode/internal/proptest"
)

func TestMatch(t *testing.T) {
	for pattern, c := range map[string]struct{ takes, leaves string }{
		"auth/**":         {"auth/a auth/b/c Auth/a ./auth/a", "author/a x/auth/a"},
		"auth":            {"auth auth/a/b", "auth.go x/auth"},
		"./auth/":         {"auth/a", "author"},
		`/auth\*.go`:      {"auth/a.go", "auth/b/a.go"},
		"**/*.sql":        {"a.sql a/b/c.SQL ../a.sql .hidden/.a.sql", "a.sql.md"},
		"**.sql":          {"a.sql a/b.sql", "a.go"},
		"*.sql":           {"a.sql", "db/a.sql"},
		"svc-*/":          {"svc-a/b/c", "svc/a"},
		"{a,b/{c, d}}/*":  {"a/x b/d/x", "b/x"},
		"app/[id]/*":      {"app/[id]/page app/i/page", "app/id/page"},
		"[!a].go":         {"b.go", "a.go"},
		"**/a/**/b/**/*c": {"a/b/c x/a/a/y/b/b/zc", "b/a/c"},

		"s\u00e9curit\u00e9/**": {"se\u0301curite\u0301/a SE\u0301CURIT\u00c9/a", "securite/a"},
		"cle\u0301s/?":          {"cl\u00e9s/a cl\u00e9s/e\u0301", "cles/a"},
	} {
		p, err := glob.Parse(pattern)
		if err != nil {
			t.Fatal(pattern, err)
		}
		for path := range strings.FieldsSeq(c.takes + " " + c.leaves) {
			if want := slices.Contains(strings.Fields(c.takes), path); p.Match(path) != want {
				t.Errorf("%s on %s: want %t", pattern, path, want)
			}
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for _, pattern := range []string{"", " ", "!a", "a/../b", "{a", "a}", "[a", strings.Repeat("{a,b}", 9)} {
		if _, err := glob.Parse(pattern); err == nil {
			t.Errorf("%q is taken", pattern)
		}
	}
}

func TestItAgreesWithDoublestar(t *testing.T) {
	joined := func(names ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(names), 1, 5), func(s []string) string { return strings.Join(s, "/") })
	}
	proptest.Check(t, func(t *rapid.T) {
		pattern := joined("a", "b*", "*", "**", "?", "{a,ba}").Draw(t, "pattern") + "/*"
		path := joined("a", "b", "ba").Draw(t, "path")
		p, _ := glob.Parse(pattern)
		if want := doublestar.MatchUnvalidated(pattern, path); p.Match(path) != want {
			t.Errorf("want %t", want)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("{a,b}/**/[a-c]*", "a/x/b")
	f.Fuzz(func(t *testing.T, pattern, path string) {
		if p, err := glob.Parse(pattern); err == nil && p.Match(path) != p.Match(norm.NFD.String(path)) {
			t.Error("the form of an accent matters")
		}
		lower := strings.ToLower(path)
		isComposed := norm.NFC.IsNormalString(path) && norm.NFC.IsNormalString(lower)
		if p, err := glob.Parse(pattern); err == nil && isComposed && p.Match(path) != p.Match(lower) {
			t.Error("letter case matters")
		}
		if p, err := glob.Exact(pattern); err == nil && !p.Covers(p) {
			t.Error("it does not cover itself")
		}
		if strings.Join(glob.Split(pattern), ",") != pattern {
			t.Error("splitting loses text")
		}
	})
}

func TestCovers(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"auth/", "auth/**"}: true, {"**", "auth/**"}: true, {"**/*.sql", "db/*.sql"}: true, {"{a,b}", "a/x.go"}: true,
		{"auth/*", "auth/**"}: false, {"a/?", "a/*"}: false, {"a", "{a,b}"}: false, {"*.sql", "**/*.sql"}: false,
	} {
		wide, _ := glob.Parse(pair[0])
		narrow, _ := glob.Parse(pair[1])
		if wide.Covers(narrow) != want {
			t.Errorf("%s covers %s: want %t", pair[0], pair[1], want)
		}
	}
}

func TestExact(t *testing.T) {
	for pattern, c := range map[string]struct{ takes, leaves string }{
		"auth":       {"auth", "auth/a Auth"},
		"./auth/":    {"auth/a auth/b/c", "auth author"},
		"./":         {"a a/b", ""},
		"auth/**":    {"auth auth/a/b", "author"},
		"a*/**":      {"a/b ab/c ab", "a"},
		"**.sql":     {"a.sql", "db/a.sql a.SQL"},
		"**{,.md}":   {"a a.md", "a/b"},
		"a/{,b}/c":   {"a/b/c", "a/c"},
		"{a, b}":     {"a", "b"},
		"app/[id]":   {"app/[id] app/i", "app/id"},
		"app/[id]/*": {"app/i/page", "app/[id]/page"},
		"[x]/":       {"[x]/a x/a", "[x]"},
		"[a-c-_]":    {"b - _", "d"},
		"[!{,]":      {"a", "{ ,"},
		`\{a,b\}\*`:  {"{a,b}*", "a* {a,b}x"},
		"a[":         {"a[", "a"},
		"!a":         {"!a", "b"},
	} {
		p, _ := glob.Exact(pattern)
		for path := range strings.FieldsSeq(c.takes + " " + c.leaves) {
			if want := slices.Contains(strings.Fields(c.takes), path); p.Match(path) != want {
				t.Errorf("%s on %s: want %t", pattern, path, want)
			}
		}
	}
}

// Stored lists of allowed writes were written for doublestar.
func TestExactTakesNoPathThatDoublestarLeaves(t *testing.T) {
	pieces := strings.Fields(`a b A / / / * ** ? [ab] [!a] [a-] {a,b} {a/b,} {*,a} {.,b} \* \{ , ] [ }`)
	var files []string
	for _, folder := range []string{"", "a/", "b/", "a/b/", "[ab]/"} {
		for name := range strings.FieldsSeq("a b A ab aab - * { , [ab]") {
			files = append(files, folder+name)
		}
	}
	proptest.Check(t, func(t *rapid.T) {
		pattern := path.Clean(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "pattern"), "") + rapid.SampledFrom([]string{"a", "/*", "/**", "?"}).Draw(t, "end"))
		p, _ := glob.Exact(pattern)
		for _, file := range files {
			if p.Match(file) && file != pattern && !doublestar.MatchUnvalidated(pattern, file) {
				t.Fatalf("%s takes %s", pattern, file)
			}
		}
	})
}
