package glob_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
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
		if p, err := glob.Parse(pattern); err == nil && p.Match(path) != p.Match(strings.ToLower(path)) {
			t.Error("letter case matters")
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
