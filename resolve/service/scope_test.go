package service

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/internal/glob"
	"github.com/agentsmode/agents-mode/internal/proptest"
)

func TestCovers(t *testing.T) {
	for want, pairs := range map[bool][]string{
		true: {
			"docs/** docs/a.md", "docs/** docs/", "docs/** docs/x/**", "docs/** docs/**/*.md", "docs docs/a/b", "docs/ docs/*.md",
			"{a,b}/** {a,b}/x", "p/*/** p/x/**", "*.md a[!x]b.md", "docs/** docs/a}", "[a-z_-]*.md a-b.md",
			"docs/*.md ./docs/a.md", "docs/*.md docs/a-*.md", "docs/*.md docs/{a,b}.md", "**/*.md app/[id]/a.md", "*.{md,txt} a*.md",
		},
		false: {
			"docs/*.md docs/*", "docs/* docs/**", "docs/* docs/", "docs/*.md docs/**/*.md", "docs/? docs/*", "docs/** {docs,src}/a",
			"docs/** docs*/a", "docs docs2/a", "docs/** **", "docs/** {docs/a,docs/b}", "docs/** Docs/a", "**.md a/b.md", "docs/** a[", "docs/** .", "docs/*.md docs/{a/b,c}.md", "a?* a*",
		},
	} {
		for _, pair := range pairs {
			if scope, write, _ := strings.Cut(pair, " "); covers(scope, write) != want {
				t.Errorf("covers(%q, %q) is %v", scope, write, !want)
			}
		}
	}
}

func TestACoveredWritePermitsNothingOutsideTheScope(t *testing.T) {
	names := []string{"a", "b", "ab", "ba", "aab"}
	for i := 0; strings.Count(names[i], "/") < 2; i++ {
		for _, last := range names[:5] {
			names = append(names, names[i]+"/"+last)
		}
	}
	segment := rapid.SampledFrom([]string{"a", "b", "*", "*", "**", "**", "a*", "*b", "a*b", "?", "a?", "[ab]", "a[!a]b", "{a,b}", "{a,a/b}", "{*,a}*"})
	pattern := rapid.Map(rapid.SliceOfN(segment, 1, 3), func(s []string) string { return strings.Join(s, "/") })
	proptest.Check(t, func(t *rapid.T) {
		scope := pattern.Filter(func(s string) bool { return strings.ContainsAny(s, glob.Wildcards) }).Draw(t, "scope")
		for _, write := range rapid.SliceOfN(pattern, 100, 100).Draw(t, "writes") {
			if !covers(scope, write) {
				continue
			}
			both := glob.ExactAll(write, scope)
			for _, name := range names {
				if both[0].Match(name) && !both[1].Match(name) {
					t.Fatalf("%s permits %s, which is outside %s", write, name, scope)
				}
			}
		}
	})
}
