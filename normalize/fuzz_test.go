package normalize_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
	"github.com/agentsmode/agents-mode/normalize"
)

// FuzzSource checks all four invariants. The bits of setup pick the options.
func FuzzSource(f *testing.F) {
	paths, err := filepath.Glob("testdata/golden/*.in")
	if err != nil {
		f.Fatal(err)
	}
	for i, path := range paths {
		src, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(src, uint8(i))
	}
	for i, src := range awkwardSources {
		f.Add([]byte(src), uint8(i))
	}
	f.Fuzz(func(t *testing.T, src []byte, setup uint8) {
		opts := normalize.Options{Host: []agentsmode.Host{"", "codex", "claude", "qwen"}[setup&3], Sparse: setup&12 != 0}
		if setup&16 != 0 {
			opts.Below = []agentsmode.Layer{{Rank: agentsmode.RankSharedGlobal, Data: []byte(
				"mcpMode: force\nreserveResolver: disabled\nexternalClaudeProfile: sonnet-high\nexternalOpinionCounts: {review.security: 3}\nx: {low: 1}\n")}}
		}
		checkInvariants(t, src, opts)
	})
}

// awkwardSources holds files that are easy to get wrong, and what fuzzing has found.
var awkwardSources = []string{
	"", "# alone", "{}", "x: |+\n  a\n\n\nmcpMode: auto\n", "x: >\n  no line end", "x: |\n# c\n",
	"mcpMode: force\r\nx: \"a\r\n  b\" # c\r\n", "\uFEFFmcpMode:force\nrouting:\n\tMID:\n\t\tmodel: m # c\n",
	"mcpMode: sometimes\n", "x: [\n", "x: 1\nx: 2\n", "x: 1 # a\nx: 1 # b\n",
	"{~}", "{x: {~: 1}}", "~~~:", "```yaml\nx: 1\n```\n",
	"? x # a\n: - !t y # b\n  - &z {k: 1.5}\nw: *z\n",
}

// invariantT is what [testing.T] and rapid's T share.
type invariantT interface {
	Helper()
	Fatalf(format string, args ...any)
}

// checkInvariants normalizes src, and returns the result, or nil if src has an error.
func checkInvariants(t invariantT, src []byte, opts normalize.Options) []byte {
	t.Helper()
	original := string(src)
	out, changes, err := normalize.Source(src, opts)
	if string(src) != original {
		t.Fatalf("Source wrote to its input %q", original)
	}
	hosts := agentsmode.Hosts()
	rank := agentsmode.RankSharedProject
	if opts.Host != "" {
		hosts, rank = []agentsmode.Host{opts.Host}, agentsmode.RankLocal
	}
	load := func(host agentsmode.Host, data []byte) (*agentsmode.Config, error) {
		return agentsmode.New(host, append(slices.Clone(opts.Below), agentsmode.Layer{Rank: rank, Data: data})...)
	}
	if err != nil {
		if out != nil || len(changes) > 0 || len(diag.From(err)) == 0 {
			t.Fatalf("%q: the error %v came with the output %q and the changes %v", src, err, out, changes)
		}
		if _, loadErr := load(hosts[0], src); loadErr == nil && (!errors.Is(err, diag.CodeUnsafe) || !isBeyondRewriting(src)) {
			t.Fatalf("%q loads, but is refused: %v", src, err)
		}
		return nil
	}
	for _, host := range hosts {
		before, errBefore := load(host, src)
		after, errAfter := load(host, out)
		if errBefore != nil || errAfter != nil {
			t.Fatalf("%q became %q, and loading them gives: %v; %v", src, out, errBefore, errAfter)
		}
		if a, b := effectiveValues(before), effectiveValues(after); !slices.Equal(a, b) {
			t.Fatalf("%q became %q, which changes values on %s:\n%s", src, out, host, cmp.Diff(a, b))
		}
	}
	if changed := string(out) != original; changed != (len(changes) > 0) {
		t.Fatalf("%q became %q, with the changes %v", src, out, changes)
	}
	if again, more, err := normalize.Source(out, opts); err != nil || len(more) > 0 || string(again) != string(out) {
		t.Fatalf("%q became %q, which is not canonical (%v):\n%s", src, out, err, cmp.Diff(string(out), string(again)))
	}
	checkNothingLost(t, src, out)
	return out
}

// isBeyondRewriting reports whether a file that loads may fairly be refused:
// it is close to a limit.
func isBeyondRewriting(src []byte) bool {
	return len(src) > yamlsrc.MaxBytes/8 || strings.Count(string(src), ":") > yamlsrc.MaxKeys/2
}

func effectiveValues(cfg *agentsmode.Config) []string {
	values := []string{cfg.Digest()}
	for _, leaf := range cfg.Leaves("") {
		values = append(values, leaf.Key+"="+leaf.Value)
	}
	for name, value := range cfg.Unknown() {
		values = append(values, name+"="+string(value))
	}
	slices.Sort(values)
	return values
}

// checkNothingLost compares the comments and the unknown keys of two files.
func checkNothingLost(t invariantT, src, out []byte) {
	t.Helper()
	checkCommentsKept(t, src, out)
	values, _, ok := secondOpinion(src)
	if !ok || parsersDiffer(yamlsrc.Parse("", src, overlay.MapDepth)) {
		return
	}
	if got, _, ok := secondOpinion(out); !ok || !cmp.Equal(values, got) {
		t.Fatalf("%q became %q, in which another parser finds other values:\n%s", src, out, cmp.Diff(values, got))
	}
}

func checkCommentsKept(t invariantT, src, out []byte) {
	t.Helper()
	before, after := yamlsrc.Parse("", src, overlay.MapDepth), yamlsrc.Parse("", out, overlay.MapDepth)
	had, has := commentCounts(before), commentCounts(after)
	appended := false // the user's part of a stock comment becomes a comment of its own
	for comment := range had {
		appended = appended || mayHoldStock(comment)
	}
	for comment, n := range had {
		if !mayHoldStock(comment) && (has[comment] < n || has[comment] > n && !appended) {
			t.Fatalf("%q became %q, with %d of the comment %q and not %d", src, out, has[comment], comment, n)
		}
	}
	_, comments, ok := secondOpinion(src)
	if !ok || parsersDiffer(before) {
		return
	}
	for _, comment := range comments {
		if !mayHoldStock(comment) && has[comment] == 0 {
			t.Fatalf("%q became %q, without the comment %q", src, out, comment)
		}
	}
}

func commentCounts(doc *yamlsrc.Doc) map[string]int {
	counts := map[string]int{}
	for _, line := range doc.Lines {
		if line.Comment != "" {
			counts[line.Comment]++
		}
	}
	return counts
}

// currentStock returns the comments of a file of defaults, without their "# ".
var currentStock = sync.OnceValue(func() []string {
	out, _, err := normalize.Source(nil, normalize.Options{Host: agentsmode.HostCodex})
	if err != nil {
		panic(err)
	}
	var texts []string
	for comment := range commentCounts(yamlsrc.Parse("", out, overlay.MapDepth)) {
		texts = append(texts, comment[2:])
	}
	return texts
})

func mayHoldStock(comment string) bool {
	text := strings.TrimLeft(comment, "# \t")
	return strings.HasPrefix(text, "allowed") || slices.ContainsFunc(currentStock(), func(stock string) bool { return strings.HasPrefix(text, stock) })
}

// secondOpinion returns the unknown keys' values and the comments, as yaml.v3 reads them.
func secondOpinion(data []byte) (values map[string]string, comments []string, ok bool) {
	var (
		root    yaml.Node
		decoded map[string]any
	)
	if yaml.Unmarshal(data, &root) != nil || root.Kind != 0 && root.Decode(&decoded) != nil {
		return nil, nil, false
	}
	values = map[string]string{}
	for key, value := range decoded {
		if _, ours := overlay.MapDepth(key); !ours {
			values[key] = fmt.Sprintf("%T %#v", value, value)
		}
	}
	var walk func(n *yaml.Node)
	walk = func(n *yaml.Node) {
		for line := range strings.Lines(n.HeadComment + "\n" + n.LineComment + "\n" + n.FootComment) {
			if line = strings.Trim(line, " \t\r\n"); line != "" {
				comments = append(comments, line)
			}
		}
		for _, child := range n.Content {
			walk(child)
		}
	}
	walk(&root)
	return values, comments, true
}

// olderYAML finds what yaml.v3 reads by the rules of YAML 1.1: more line ends,
// a ? or : in brackets, a bare tag, and an anchor's name with punctuation in it.
var olderYAML = regexp.MustCompile(`[\x{85}\x{2028}\x{2029}\x{FEFF}]|[\[{][^\]}]*(\?|:[,\[\]{}])|[\[{,]\s*:|![\s,\]}]|[&*][\w-]*[^\w\s,\]}-]`)

// parsersDiffer reports whether we read a file otherwise than yaml.v3 on purpose, as after a repair.
func parsersDiffer(doc *yamlsrc.Doc) bool {
	return olderYAML.MatchString(doc.Text.Body+"\n") || slices.ContainsFunc(doc.Lines, func(l yamlsrc.Line) bool {
		isFence := l.Kind == yamlsrc.Marker && strings.Contains(l.Raw, "~~~")
		return isFence || strings.Trim(l.Text, " \t-.") != strings.Trim(l.Raw, " \t-.")
	})
}
