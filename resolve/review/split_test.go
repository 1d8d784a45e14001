package review

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/proptest"
)

// These call split itself, since git would take minutes to make so many large diffs.

// patch returns a file with a hunk of each size. The hunks start 1,000,000 lines apart, and each line says its number.
func patch(name string, lineLength int, sizes ...int) (change.File, []string) {
	var hunks []string
	filler := strings.Repeat("é", lineLength/2)
	for h, size := range sizes {
		var b strings.Builder
		start := h*1_000_000 + 1
		fmt.Fprintf(&b, "@@ -%d,1 +%d,%d @@\n-%s gone\n", start, start, size, name)
		for i := range size {
			fmt.Fprintf(&b, "+%d %s %s\n", start+i, name, filler)
		}
		hunks = append(hunks, b.String())
	}
	header := fmt.Sprintf("diff --git a/%s b/%[1]s\n# A note.\n--- a/%[1]s\n+++ b/%[1]s\n", name)
	return change.File{Path: name, Patch: header + strings.Join(hunks, "")}, hunks
}

// content returns the added and removed text, with each line that was cut joined again.
func content(diff string) string {
	var b strings.Builder
	for line := range strings.Lines(diff) {
		if (line[0] == '+' || line[0] == '-') && !strings.HasPrefix(line, "+++ b/") && !strings.HasPrefix(line, "--- a/") {
			b.WriteString(strings.TrimSuffix(line[1:], "\n"))
		}
	}
	return b.String()
}

func TestThePartsHoldEachHunkOnce(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		var files []change.File
		var hunks []string
		whole := ""
		for i := range rapid.IntRange(1, 3).Draw(t, "files") {
			length := rapid.SampledFrom([]int{10, 9000, 9000, 40_000, 600_000}).Draw(t, "line")
			sizes := rapid.SliceOfN(rapid.IntRange(1, min(80, 700_000/length)), 1, 2).Draw(t, "hunks")
			f, own := patch(fmt.Sprint("file", i), length, sizes...)
			files, hunks, whole = append(files, f), append(hunks, own...), whole+f.Patch
		}
		parts, err := cut(files, maxPart)
		if err != nil {
			t.Fatal(err)
		}
		joined := ""
		for _, p := range parts {
			if len(p.diff) > maxPart || !strings.HasPrefix(p.diff, "diff --git a/"+p.files[0]) || !utf8.ValidString(p.diff) {
				t.Fatalf("a part of %d bytes starts with %.40q", len(p.diff), p.diff)
			}
			joined += p.diff
		}
		if content(joined) != content(whole) {
			t.Fatal("the parts do not hold each line once, in order")
		}
		for _, hunk := range hunks {
			if len(hunk) < maxPart-100 && strings.Count(joined, hunk) != 1 {
				t.Fatalf("the hunk %.30q is there %d times", hunk, strings.Count(joined, hunk))
			}
		}
		for _, hunk := range strings.Split(joined, "\n@@ ")[1:] {
			var start, number int
			_, added, _ := strings.Cut(hunk, "\n+")
			_, _ = fmt.Sscanf(hunk[strings.IndexByte(hunk, '+'):], "+%d", &start)
			if _, err := fmt.Sscanf(added[:min(len(added), 20)], "%d ", &number); err == nil && number != start {
				t.Fatalf("the line %d is said to be %d", number, start)
			}
		}
	})
}

// BenchmarkSplit splits small files, a file of many hunks, and a file of one huge hunk.
func BenchmarkSplit(b *testing.B) {
	for _, scale := range []int{1, 10} {
		var sizes []int
		var files []change.File
		for i := range 100 * scale {
			f, _ := patch(fmt.Sprint("small", i), 40, 5)
			files, sizes = append(files, f), append(sizes, 95)
		}
		many, _ := patch("many", 48, sizes...)
		one, _ := patch("one", 48, 9_500*scale)
		files = append(files, many, one)
		b.Run(fmt.Sprint(scale), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := cut(files, maxPart); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
