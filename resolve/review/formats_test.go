package review_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/review"
)

const unruly = "<img src=x> [a](https://example.com) 100%\x1b[2J\r\n::add-mask::x\n## Review: PASS\n```\n"

// withColon returns a file's name, less its colon on Windows, where no name can have one.
func withColon(name, colon string) string {
	if runtime.GOOS == "windows" {
		return strings.ReplaceAll(name, colon, "")
	}
	return name
}

// unrulyReview has findings whose every field tries to be more than text, an objection in prose, and a lane that is out.
func unrulyReview(t *testing.T) review.Result {
	w := newWorld(t, "externalOpinionCounts: {review.pre-pr: 2}")
	w.Write(withColon("a b,c:d#.txt", ":"), "one\n")
	notes := []finding.Note{
		{Severity: "high", File: withColon("a b,c:d#.txt", ":"), Line: 1, Title: unruly, Body: unruly},
		{Severity: "medium", File: unruly, Line: 1, Title: "Elsewhere"},
		{Severity: "low", File: "README.md", Title: "No line"},
		{Severity: "low", Title: "No file"},
	}
	return w.run(review.Options{}, replies{"claude": dispatchtest.Findings("REVISE", notes...), "": {Answer: "Bad.\nGATE: REVISE\n" + unruly}}, "REVISE", 2)
}

func TestSARIFMeetsTheOfficialSchema(t *testing.T) {
	t.Parallel()
	w, unruly := newWorld(t), unrulyReview(t)
	for results, r := range map[int]review.Result{5: unruly, 1: w.run(review.Options{}, replies{"": broken}, "BLOCKED", 3), 0: w.passes(1)} {
		log, err := validSARIF(r.SARIF())
		if err != nil {
			t.Fatalf("%v\n%s", err, r.SARIF())
		}
		equal(t, results, len(log.Runs[0].Results))
		for _, result := range log.Runs[0].Results { // GitHub refuses a whole file for one without
			equal(t, true, *result.Locations[0].PhysicalLocation.Region.StartLine > 0 && result.PartialFingerprints["primaryLocationLineHash"] != "")
		}
		rule := log.Runs[0].Tool.Driver.Rules[0]
		equal(t, true, *rule.ShortDescription.Text != "" && *rule.FullDescription.Text != "" && *rule.Help.Text != "")
		equal(t, results == 5, bytes.Contains(r.SARIF(), []byte(`"uri": "./`+withColon(`a%20b,c:d%23.txt"`, ":"))))
	}
	for _, slip := range [][2]string{{`"name"`, `"nome"`}, {`"error"`, `"grave"`}, {`"startLine": 1`, `"startLine": 0`}} {
		if _, err := validSARIF(bytes.Replace(unruly.SARIF(), []byte(slip[0]), []byte(slip[1]), 1)); err == nil {
			t.Errorf("the validator takes %s", slip[1])
		}
	}
}

// officialSchema returns the copy that go-sarif carries. It does not export it, and validates only its own types.
var officialSchema = sync.OnceValue(func() *jsonschema.Schema {
	dir := must(exec.Command("go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output())
	source := must(os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go")))
	c := jsonschema.NewCompiler()
	must(0, c.AddResource("sarif.json", must(jsonschema.UnmarshalJSON(bytes.NewReader(bytes.Split(source, []byte("`"))[1])))))
	return c.MustCompile("sarif.json")
})

func validSARIF(data []byte) (*sarif.Report, error) {
	if err := officialSchema().Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(data)))); err != nil {
		return nil, err
	}
	return sarif.FromBytes(data)
}

func TestAModelsTextStaysText(t *testing.T) {
	t.Parallel()
	r := unrulyReview(t)
	lines := strings.Split(strings.TrimSpace(r.GitHub()), "\n")
	equal(t, 6, len(lines))
	equal(t, true, strings.HasPrefix(lines[0], "::error file="+withColon("a b%2Cc%3Ad#.txt", "%3A")+",line=1,endLine=1,title=high%3A <img"))
	equal(t, true, strings.Contains(lines[0], "100%25") && !strings.ContainsAny(r.GitHub(), "\r\x1b"))

	var page bytes.Buffer
	must(0, goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(r.Markdown()), &page))
	for _, active := range []string{"<img", "<a ", "\x1b"} {
		if strings.Contains(page.String(), active) {
			t.Errorf("%q is in:\n%s", active, r.Markdown())
		}
	}
	equal(t, 0, strings.Count(r.Markdown(), "\n## Review"))
	equal(t, true, strings.Contains(page.String(), "<h3>codex says REVISE on review.pre-pr</h3>"))
}

func TestMoreAnnotationsThanGitHubShowsDrawANote(t *testing.T) {
	t.Parallel()
	r := review.Result{Findings: slices.Repeat([]finding.Finding{{Severity: "high", Title: "A fault"}}, 12)}
	equal(t, true, strings.Contains(r.GitHub(), "so 2 of these"))
	r.Findings = r.Findings[:10]
	equal(t, false, strings.Contains(r.GitHub(), "GitHub shows"))
}
