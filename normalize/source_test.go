package normalize_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
	"github.com/agentsmode/agents-mode/normalize"
)

func TestSourceOfOldStyleFile(t *testing.T) { checkOldFile(t, "testdata/golden/fill-old-style.in") }

func TestSourceOfThePacksFiles(t *testing.T) {
	paths, err := filepath.Glob("../../shared/data/agents-mode/*.yaml")
	if err != nil || len(paths) == 0 {
		t.Skip("the packs' files are not beside this checkout")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { checkOldFile(t, path) })
	}
}

// checkOldFile expects a file with only stock comments to end up with only ours,
// and to keep whatever a user adds to each of its lines.
func checkOldFile(t *testing.T, path string) {
	t.Helper()
	src, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	opts := normalize.Options{Host: agentsmode.HostCodex}
	clean, _, err := normalize.Source(src, opts)
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := agentsmode.New(opts.Host, agentsmode.Layer{Data: clean})
	if err != nil || len(cfg.Migrations())+len(cfg.Warnings()) > 0 {
		t.Fatalf("the result is not current (%v):\n%s", err, clean)
	}
	for line := range strings.Lines(string(clean)) {
		if _, comment, found := strings.Cut(strings.TrimSpace(line), "# "); line[0] == '#' || found && !slices.Contains(currentStock(), comment) {
			t.Errorf("a stale comment is left: %s", line)
		}
	}
	// Without a mark, words after a phrase may be the user's own sentence, so there the phrase stays too.
	for joint, setOff := range map[string]bool{" # ": true, "  ": true, "; ": true, " - ": true, "\t#": true, "\n# ": true, "\n\n    # ": true, " ": false, ", ": false} {
		for name, text := range map[string]string{"old": string(src), "current": string(clean)} {
			var noted strings.Builder
			lines := strings.Split(strings.TrimSpace(text), "\n")
			for i, line := range lines {
				if line = strings.TrimSpace("." + line)[1:]; strings.Contains(line+joint, "#") {
					noted.WriteString(line + joint + numberedNote(i) + "\n")
				} else {
					noted.WriteString(line + "  # " + numberedNote(i) + "\n")
				}
			}
			out, _, err := normalize.Source([]byte(noted.String()), opts)
			if err != nil {
				t.Fatalf("%s, after %q: %v", name, joint, err)
			}
			rest := string(out)
			for i := range lines {
				if n := strings.Count(rest, numberedNote(i)); n != 1 {
					t.Errorf("%s, after %q: the note of line %d stands %d times", name, joint, i+1, n)
				}
				rest = strings.Replace(rest, numberedNote(i), "", 1)
			}
			if diff := cmp.Diff(wordsOfLines(string(clean)), wordsOfLines(rest)); setOff && diff != "" {
				t.Errorf("%s, after %q: more than the notes was added:\n%s", name, joint, diff)
			}
		}
	}
}

// wordsOfLines returns the lines of text without empty comments and blank lines.
func wordsOfLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " #-\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestSourceKeepsLineEndsAndBOM(t *testing.T) {
	for src, want := range map[string]string{
		"b: 1\r\nc: 2\r\nd: 3\n":       "b: 1\r\nc: 2\r\nd: 3\r\n",
		"b: 1\nc: 2\nd: 3\r\n":         "b: 1\nc: 2\nd: 3\n",
		"\uFEFFb: 1":                   "\uFEFFb: 1\n",
		"\xFF\xFEb\x00:\x00 \x001\x00": "b: 1\n",
	} {
		if got := checkInvariants(t, []byte(src), normalize.Options{Sparse: true}); string(got) != want {
			t.Errorf("%q became %q, want %q", src, got, want)
		}
	}
}

func TestSourceFillsOnlyWhatMasksNothing(t *testing.T) {
	below := []agentsmode.Layer{{Rank: agentsmode.RankGlobal, Data: []byte("mcpMode: auto\nexternalOpinionCounts: {review.security: 2}\n")}}
	for _, host := range []agentsmode.Host{"", agentsmode.HostCodex, agentsmode.HostClaude} {
		out := string(checkInvariants(t, nil, normalize.Options{Host: host, Below: below}))
		for text, want := range map[string]bool{
			"mcpMode:": false, "review.security: 1": false, "review.pre-pr: 1": true, "parallelMode: auto": true,
			"externalClaudeProfile:": host == agentsmode.HostCodex,
		} {
			if strings.Contains(out, text) != want {
				t.Errorf("host %q: filled in %q: %t, want %t", host, text, !want, want)
			}
		}
	}
}

func TestSourceNeverDropsTextAfterAFence(t *testing.T) {
	for _, src := range []string{"```yaml # precious\nx: 1\n```\n", "~~~: precious\n"} {
		out, _, err := normalize.Source([]byte(src), normalize.Options{Sparse: true})
		if !errors.Is(err, diag.CodeSyntax) && !strings.Contains(string(out), "precious") {
			t.Errorf("%q became %q, %v", src, out, err)
		}
	}
}

func TestSourceRefusesToOutgrowTheLimits(t *testing.T) {
	src := "x: " + strings.Repeat("a", yamlsrc.MaxBytes-10) + "\n"
	if out, _, err := normalize.Source([]byte(src), normalize.Options{}); out != nil || !errors.Is(err, diag.CodeUnsafe) {
		t.Errorf("got %d bytes and %v, want a refusal", len(out), err)
	}
}

// BenchmarkSource runs each shape at two sizes, ten times apart. The larger of
// all but the usual file is close to a limit.
func BenchmarkSource(b *testing.B) {
	opts := normalize.Options{Host: agentsmode.HostCodex}
	usual, _, err := normalize.Source(nil, opts)
	if err != nil {
		b.Fatal(err)
	}
	run := func(name, src string) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(src)))
			b.ReportAllocs()
			for b.Loop() {
				if _, _, err := normalize.Source([]byte(src), opts); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	numbered := func(n int, format string) string {
		var text strings.Builder
		for i := range n {
			text.WriteString(strings.ReplaceAll(format, "@", fmt.Sprint(i)))
		}
		return text.String()
	}
	const usualKeys = 54
	run("canonical", string(usual))
	run("usual/1", "# mine\nx: 1\n"+string(usual))
	run("usual/10", "# mine\nx: 1\n"+string(usual)+"externalOpinionCounts:\n"+numbered(9*usualKeys, "  review.mine-@: 2  # why\n"))
	for _, shape := range []struct {
		name, head, each, tail string
		n                      int
	}{
		{"unknown keys", "", "# about\nkey@: 1 # why\n", "", 1900},
		{"profiles", "externalPriorityProfiles:\n", "  p@:\n    review.x: [gemini, codex] # why\n", "", 950},
		{"repeated key", "", "# about\nmcpMode: auto # why\n", "", 1900},
		{"aliases", "mcpMode: &m auto\n", "key@: *m\n", "", 1900},
		{"json", "{", `"key@": [1, 2],`, "}", 1900},
		{"list items", "x:\n", "- a\n", "", 49_000},
		{"arguments", "adapters:\n a:\n  command:\n", "  - a #@\n", "", 10_000},
		{"comment lines", "", "#\n", "mcpMode: auto\n", 120_000},
		{"long comments", "", "# @" + strings.Repeat("; ", 70) + "\n", "", 1600},
		{"piled stock", "mcpMode: auto ", "# allowed: auto | force; ", "\n", 10_000},
		{"long stock", "mcpMode: auto # allowed: auto", " | auto", "\n", 35_000},
		{"blank lines", "x: 1\n", "\n", "mcpMode: auto\n", 250_000},
	} {
		run(shape.name+"/1", shape.head+numbered(shape.n/10, shape.each)+shape.tail)
		run(shape.name+"/10", shape.head+numbered(shape.n, shape.each)+shape.tail)
	}
}
