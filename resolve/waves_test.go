package resolve_test

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/resolve"
)

func TestStanding(t *testing.T) {
	const no, may, must, cannot = "forbidden", "allowed", "required", "required-but-unavailable"
	for s, want := range map[resolve.Situation][4]resolve.Stance{
		{}:                                  {no, may, must, no},
		{Unavailable: true}:                 {no, may, cannot, no},
		{Asked: true}:                       {must, must, must, must},
		{Asked: true, Unavailable: true}:    {cannot, cannot, cannot, cannot},
		{Declined: true}:                    {no, no, no, no},
		{Declined: true, Asked: true}:       {no, no, no, no},
		{Declined: true, Unavailable: true}: {no, no, no, no},
	} {
		for i, mode := range []agentsmode.Mode{"manual", "auto", "force", ""} {
			equal(t, fmt.Sprintf("%q, %+v", mode, s), want[i], resolve.Standing(mode, s))
		}
	}
}

func TestWaves(t *testing.T) {
	items := []resolve.Item{
		{ID: "docs", DependsOn: []string{"api"}},
		{ID: "api", Scope: []string{"api"}},
		{ID: "ui", Scope: []string{"ui/**"}},
		{ID: "fix", Scope: []string{"api/user.go"}},
	}
	const together, alone = "[[api ui] [docs fix]]", "[[api] [docs] [ui] [fix]]"
	for _, tt := range []struct {
		mode agentsmode.Mode
		s    resolve.Situation
		want string
	}{
		{"auto", resolve.Situation{}, together},
		{"force", resolve.Situation{}, together},
		{"manual", resolve.Situation{}, alone},
		{"manual", resolve.Situation{Asked: true}, together},
		{"force", resolve.Situation{Declined: true}, alone},
		{"auto", resolve.Situation{Unavailable: true}, alone},
	} {
		waves, err := resolve.Waves(items, tt.mode, tt.s)
		equal(t, fmt.Sprint(tt, err), tt.want, fmt.Sprint(waves))
	}
	waves, err := resolve.Waves(nil, "auto", resolve.Situation{})
	equal(t, fmt.Sprint("no items ", err), [][]string{}, waves)
}

func TestWavesRefusesBadItems(t *testing.T) {
	item := func(id string, after ...string) resolve.Item { return resolve.Item{ID: id, DependsOn: after} }
	for text, items := range map[string][]resolve.Item{
		"cycle: b -> c -> b": {item("a", "b"), item("b", "c"), item("c", "b")},
		"cycle: a -> a":      {item("a", "a")},
		`repeated id "a"`:    {item("a"), item("a")},
		`id ""`:              {item("")},
		`mean "build"`:       {item("build"), item("test", "biuld")},
	} {
		_, err := resolve.Waves(items, "auto", resolve.Situation{})
		refused(t, err, "bad-request", text)
	}
}

func sharesBatch(t tester, a, b string) bool {
	t.Helper()
	waves, err := resolve.Waves([]resolve.Item{{ID: "a", Scope: []string{a}}, {ID: "b", Scope: []string{b}}}, "auto", resolve.Situation{})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return len(waves) == 1
}

func TestScopes(t *testing.T) {
	for want, pairs := range map[bool][][2]string{
		true: {
			{"api", "apis"}, {"a/*.go", "a/*.md"}, {"a/**", "b/**"}, {"a/*/x", "a/*/y"}, {`a\b`, `a\c`}, {`a\*.go`, `b\*.go`},
			{"app/[id]/a.ts", "app/[id]/b.ts"}, {"app/[...rest]/a.ts", "lib"},
		},
		false: {
			{"a", "a/b"}, {"./a/", "A"}, {`a\b`, "a/b"}, {"**/*.go", "a"}, {".", "a"}, {"", "a"}, {"/srv/a", "b"}, {"../p/a", "a"},
			{"b/../a", "a"}, {"{a/b,c}", "a/b"}, {"app/[id]", "app/[id]"},
			{"a[!x]b", "a/b"}, {"a[+-9]b", "a/b"}, {"a[/]b", "a/b"}, {`a\[1\].txt`, "a*.txt"}, {"a/{b,../c}", "c"}, {"a/**/../b", "b"},
		},
	} {
		for _, p := range pairs {
			equal(t, fmt.Sprintf("%q share a batch", p), []bool{want, want}, []bool{sharesBatch(t, p[0], p[1]), sharesBatch(t, p[1], p[0])})
		}
	}
}

// globFor draws a pattern that is likely to match name, by blurring its characters.
func globFor(t *rapid.T, name string) string {
	var b strings.Builder
	for i, r := range name {
		literal := string(r)
		if strings.ContainsRune("[]*", r) {
			literal = `\` + literal
		}
		forms := []string{literal, literal, literal, literal, literal, "?", "*", "[!z]", "[*-z]", "[z" + literal + "]", "{z/z," + literal + "}", "{z," + literal + "}", literal + "*", "/**/"}
		if b.WriteString(rapid.SampledFrom(forms).Draw(t, "form")); i > 0 && rapid.IntRange(0, 9).Draw(t, "stop") == 9 {
			return b.String() + rapid.SampledFrom([]string{"", "*", "/**"}).Draw(t, "end")
		}
	}
	return b.String()
}

func TestWavesNeverMixOverlappingScopes(t *testing.T) {
	overlaps := 0
	proptest.Check(t, func(t *rapid.T) {
		file := rapid.StringMatching(`[ab][ab\[\]*]?(/[ab][ab.]?){0,2}`).Draw(t, "file")
		covers := func(pattern string) bool {
			for name := file; name != "."; name = path.Dir(name) {
				if matched, _ := doublestar.Match(pattern, name); matched {
					return true
				}
			}
			return false
		}
		items := make([]resolve.Item, rapid.IntRange(2, 12).Draw(t, "items"))
		for i := range items {
			items[i] = resolve.Item{ID: strconv.Itoa(i), Scope: []string{globFor(t, file)}}
			if after := rapid.IntRange(-12, i-1).Draw(t, "after"); after >= 0 {
				items[i].DependsOn = []string{strconv.Itoa(after)}
			}
		}
		waves, err := resolve.Waves(rapid.Permutation(items).Draw(t, "order"), "auto", resolve.Situation{})
		if err != nil || len(slices.Concat(waves...)) != len(items) {
			t.Fatalf("got %v, error %v", waves, err)
		}
		waveOf := func(id string) int {
			return slices.IndexFunc(waves, func(wave []string) bool { return slices.Contains(wave, id) })
		}
		for i, a := range items {
			if waveOf(a.ID) < 0 || len(a.DependsOn) > 0 && waveOf(a.DependsOn[0]) >= waveOf(a.ID) {
				t.Fatalf("%v is missing or early in %v", a, waves)
			}
			for _, b := range items[:i] {
				if covers(a.Scope[0]) && covers(b.Scope[0]) {
					if overlaps++; waveOf(a.ID) == waveOf(b.ID) || sharesBatch(t, a.Scope[0], b.Scope[0]) {
						t.Fatalf("%q and %q both cover %q, yet share a batch", a.Scope, b.Scope, file)
					}
				}
			}
		}
	})
	if overlaps == 0 {
		t.Error("no case had an overlap")
	}
}
