package finding_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

func Example() {
	report, err := finding.Parse([]byte(`{"verdict": "REVISE", "summary": "One hole.", "findings": [
		{"severity": "high", "file": "login.go", "line": 42, "title": "SQL injection in the lookup", "body": "Bind the name."}]}`))
	if err != nil {
		panic(err)
	}
	first := report.Findings[0]
	first.Reviewer = "codex"
	second := finding.Note{Reviewer: "claude", Severity: "critical", File: "login.go", Line: 43, Title: "Name allows SQL injection"}
	for _, f := range finding.Merge([]finding.Note{first, second}) {
		fmt.Println(f, f.Reviewers)
	}
	// Output: [critical] login.go:43: Name allows SQL injection [claude codex]
}

const whole = `{"verdict":"REVISE","summary":"s","findings":[{"severity":"low","file":"a","line":4,"endLine":4,"title":"t","body":"b"}]}`

func TestTheSchemaTakesWhatParseTakes(t *testing.T) {
	doc, _ := jsonschema.UnmarshalJSON(strings.NewReader(finding.Schema))
	c := jsonschema.NewCompiler()
	_ = c.AddResource("s", doc)
	for text, valid := range map[string]bool{whole: true, strings.Replace(whole, "low", "grave", 1): false, `{"verdict":"PASS"}`: false} {
		value, _ := jsonschema.UnmarshalJSON(strings.NewReader(text))
		_, err := finding.Parse([]byte(text))
		if (c.MustCompile("s").Validate(value) == nil) != valid || (err == nil) != valid {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestSlipsReadLikeTheCleanObject(t *testing.T) {
	want, _ := finding.Parse([]byte(whole))
	for _, slip := range [][2]string{
		{`"line":4`, `"line":"4"`}, {`"line":4`, `"line":4.0`}, {`"endLine":4`, `"end_line":4`}, {`"endLine":4`, `"endLine":1`},
		{`"endLine":4`, `"endLine":null`}, {`"low"`, `" Minor"`}, {`"verdict"`, `"Verdict"`}, {`"summary"`, `"confidence":0.9,"notes":[],"summary"`},
		{`"body"`, `"description"`}, {`"file"`, `"path"`}, {`"line":4`, `"line":"4 - 4"`},
		{`"title"`, `"reviewer":"someone","lane":"review.x","id":"1","title"`},
	} {
		got, err := finding.Parse([]byte(strings.Replace(whole, slip[0], slip[1], 1)))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", slip[1], err, diff)
		}
	}
}

func TestWhatMayHideSomethingIsAnError(t *testing.T) {
	for _, slip := range [][2]string{
		{`"summary"`, `"verdict":"PASS","summary"`}, {`"summary"`, `"blockers":["x"],"summary"`}, {`"findings"`, `"issues"`},
		{`"severity":"low",`, ``}, {`[{`, `["a bare sentence",{`}, {`}]}`, `}]`}, {`"title":"t","body":"b"`, `"what":"w"`},
	} {
		if _, err := finding.Parse([]byte(strings.Replace(whole, slip[0], slip[1], 1))); err == nil {
			t.Errorf("%s is taken", slip[1])
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(whole)
	f.Fuzz(func(t *testing.T, text string) {
		report, _ := finding.Parse([]byte(text))
		for _, n := range report.Findings {
			if n.Reviewer != "" || n.Line < 0 || n.EndLine < n.Line || !n.Reaches("low") {
				t.Errorf("got %+v", n)
			}
		}
		finding.Follow(nil, finding.Merge(report.Findings))
	})
}

func note(reviewer, file string, line int, title string) finding.Note {
	return finding.Note{Reviewer: agentsmode.Candidate(reviewer), Severity: "high", File: file, Line: line, EndLine: line, Title: title}
}

func TestWhatIsOneDefect(t *testing.T) {
	first := note("claude", "a.go", 40, "SQL injection in the login query")
	for other, same := range map[finding.Note]bool{
		note("codex", "a.go", 43, "Unescaped name allows SQL injection"):  true,
		note("codex", "a.go", 38, "Login query is injectable"):            true,
		note("codex", "a.go", 90, "SQL injection in the login query"):     false,
		note("codex", "b.go", 40, "SQL injection in the login query"):     false,
		note("codex", "a.go", 40, "Login errors are logged with the key"): false,
		note("claude", "a.go", 42, "SQL injection in the logout query"):   false,
		note("claude", "a.go", 40, "SQL injection in the login query"):    true,
		note("codex", "a.go", 41, "Missing check: rows are never closed"): false,
	} {
		if got := finding.Merge([]finding.Note{first, other}); (len(got) == 1) != same {
			t.Errorf("%+v gives %d", other, len(got))
		}
	}
}

func TestMergingLosesNothingInAnyOrder(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		notes := rapid.SliceOfDistinct(rapid.Custom(func(t *rapid.T) finding.Note {
			pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "pick") }
			n := note(pick("a", "b", "c"), pick("x", "y", ""), rapid.IntRange(0, 20).Draw(t, "line"), pick("lock leak", "leaked lock", "slow loop"))
			n.Severity = agentsmode.Severity(pick("critical", "medium", "low"))
			return n
		}), rapid.ID).Draw(t, "notes")
		merged := finding.Merge(notes)
		var kept []finding.Note
		ids := map[string]bool{}
		for _, f := range merged {
			kept, ids[f.ID] = append(kept, f.Notes...), true
			if slices.ContainsFunc(f.Notes, func(n finding.Note) bool { return !f.Notes[0].Reaches(n.Severity) }) || f.Severity != f.Notes[0].Severity {
				t.Fatalf("not the gravest: %+v", f)
			}
		}
		sorted := func(notes []finding.Note) []finding.Note {
			return slices.SortedFunc(slices.Values(notes), finding.GravestFirst)
		}
		if !slices.Equal(sorted(notes), sorted(kept)) || len(ids) != len(merged) {
			t.Fatalf("got %+v", merged)
		}
		if diff := cmp.Diff(merged, finding.Merge(rapid.Permutation(notes).Draw(t, "order"))); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestFollow(t *testing.T) {
	earlier := finding.Merge([]finding.Note{
		note("a", "x", 10, "Lock leaks on line 10"), note("a", "x", 50, "Token is logged in plain text"), note("a", "x", 90, "Slow loop"),
	})
	now := finding.Merge([]finding.Note{
		note("b", "x", 30, "Lock leaks on line 30"), note("b", "x", 70, "Plain token is logged"), note("b", "y", 90, "Slow loop"),
	})
	if now[0].ID != earlier[0].ID {
		t.Error("the id depends on the line")
	}
	current, gone := finding.Follow(earlier, now)
	got := fmt.Sprint(current[0].Status, current[1].Status, current[2].Status, current[1].ID == earlier[1].ID, len(gone), gone[0].Status, gone[0].Line)
	if got != "openopennewtrue 1gone90" {
		t.Error(got)
	}
}

// BenchmarkMerge has the same time and memory for each note at both sizes, if merging is linear.
func BenchmarkMerge(b *testing.B) {
	for _, size := range []int{1000, 10000} {
		var notes []finding.Note
		for i := range size {
			word := strings.Map(func(r rune) rune { return r + 'a' - '0' }, fmt.Sprint(i/2))
			notes = append(notes, note(fmt.Sprint(i%2), "one.go", i/20, word+" "+word+"x leaks"))
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				finding.Merge(notes)
			}
		})
	}
}
