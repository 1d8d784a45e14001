package agentsmode_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

const maxBytes = 256 << 10

// fill repeats a unit between a head and a tail, up to the size limit.
func fill(head, unit, tail string) string {
	return head + strings.Repeat(unit, (maxBytes-len(head)-len(tail))/len(unit)) + tail
}

// numbered repeats a format n times, with the numbers from 0.
func numbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

// nested returns keys one inside the other, and leaves the last one open.
func nested(depth int, key string) string {
	var b strings.Builder
	for i := range depth {
		b.WriteString("\n" + strings.Repeat(" ", i) + key + ":")
	}
	return b.String()
}

// BenchmarkWorstFiles loads the costliest files that we know of. B/op counts
// all that is allocated, so it bounds the peak from above.
func BenchmarkWorstFiles(b *testing.B) {
	long := strings.Repeat("k", 100)
	for _, c := range []struct{ name, text string }{
		{"top-level-keys", numbered(2000, "externalProvide%04d: "+long+"\n")},
		{"nested-keys", "x:\n" + numbered(1999, "  "+long+"%d: v\n")},
		{"own-lanes", "externalOpinionCounts:\n" + numbered(1999, "  worker.default-implementat%04d: 2\n")},
		{"flow-items", fill("x: [", "a,", "]")},
		{"flow-lists", fill("x: [", "[],", "]")},
		{"flow-maps", fill("x: [", "{},", "]")},
		{"flow-items-most", "x: [" + strings.Repeat("a,", 49_990) + "]"},
		{"flow-lists-most", "x: [" + strings.Repeat("[],", 49_990) + "]"},
		{"flow-keys", fill("x: {", "a,", "}")},
		{"flow-keys-unspaced", "externalOpinionCounts: {" + numbered(1999, long+"%d:1,") + "}"},
		{"anchored-items-most", "x: [" + strings.Repeat("&a a,", 49_990) + "]"},
		{"tags", fill("x: ", "! ", "")},
		{"bare-words", fill("", "a\n", "")},
		{"block-items", fill("x:\n", "- a\n", "")},
		{"block-items-most", "x:\n" + strings.Repeat("- a\n", 49_990)},
		{"empty-items", fill("x:\n", "-\n", "")},
		{"empty-items-most", "x:\n" + strings.Repeat("-\n", 49_990)},
		{"nested-items", fill("x:\n", strings.Repeat("- ", 30)+"a\n", "")},
		{"anchored-items", fill("x: [", "&a a,", "]")},
		{"tagged-items", fill("x: [", "!t a,", "]")},
		{"commented-items", fill("x:\n", "- a #\n", "")},
		{"candidates", fill("externalPriorityProfiles:\n p:\n  l: ", "qwen,", "")},
		{"tabs-between", fill("x:", "\t", "a")},
		{"tabs-in-plain", fill("x: a", "\ta", "")},
		{"tabs-in-quotes", fill(`x: "`, "\t", `"`)},
		{"tabs-in-literal", fill("x: |\n", " \t\n", "")},
		{"tabs-and-spaces", "x:\n y:\n" + strings.Repeat("\t- a\n", 13_000) + "z: [\n"},
		{"deep-long-keys", nested(31, strings.Repeat("k", 4000)) + " [" + strings.Repeat("a,", 49_900) + "]"},
		{"deep-short-keys", nested(31, strings.Repeat("k", 48)) + " [" + strings.Repeat("a,", 49_900) + "]"},
		{"deep-anchored-keys", nested(31, "? &a "+strings.Repeat("k", 4000)+" #\n") + " [" + strings.Repeat("a,", 49_900) + "]"},
		{"deep-flow-keys", "x: " + strings.Repeat("{? "+strings.Repeat("k", 4000)+" #\n : ", 30) + "[" + strings.Repeat("a,", 49_900) + "]" + strings.Repeat("}", 30)},
		{"long-alias-key", "a: &" + strings.Repeat("k", 60_000) + " v\nx:\n *" + strings.Repeat("k", 60_000) + " : [" + strings.Repeat("a,", 49_900) + "]"},
		{"aliases", "a: &a " + strings.Repeat("v", 400) + "\nx: [" + strings.Repeat("*a,", 10_000) + "]"},
		{"alias-bomb", "a: &a [x]\n" + numbered(100, "k%d: &a [*a, *a, *a, *a]\n")},
		{"invalid-values", numbered(2000, "mcpMode: "+long+"%d\n")},
		{"invalid-items", "externalPriorityProfiles: {p: {l: [" + numbered(30_000, "c%d,") + "]}}"},
		{"syntax-errors", fill("", "]\n", "")},
		{"conflicts", fill("", "<<<<<<<\n", "")},
		{"directives", fill("", "%TAG\n", "")},
		{"one-line", fill("x: ", "a ", "")},
		{"one-line-of-colons", fill("x: ", "a:", "a")},
		{"one-line-of-quotes", fill("x: ", `"" `, "")},
		{"one-line-of-commas", fill("x: [", ",", "]")},
		{"open-brackets", fill("x: ", "[", "")},
		{"closed-brackets", fill("x: ", "]", "")},
		{"no-break-spaces", fill("mcpMode:", "\u00a0", "auto")},
		{"long-plain", fill("x:\n", " a\n", "")},
		{"long-quoted", fill(`x: "`, " a\n", ` "`)},
		{"spaces-in-quotes", fill(`x: "a`, " ", `a"`)},
		{"escapes", fill(`x: "`, `\n`, `"`)},
		{"long-literal", fill("x: |\n", " a\n", "")},
		{"long-folded", fill("x: >+\n a", "\n", "")},
		{"long-number", fill("x: ", "1", "")},
		{"long-key", fill("", "k", ": v")},
		{"comments", fill("", "#\n", "")},
		{"inner-comments", fill("x:\n", "#\n", " a")},
		{"blank-lines", fill("x:\n", "\n", " a")},
	} {
		b.Run(c.name, func(b *testing.B) {
			if len(c.text) > maxBytes {
				b.Fatalf("%d bytes would be refused unread", len(c.text))
			}
			b.ReportAllocs()
			layer := agentsmode.Layer{Path: "f.yaml", Data: []byte(c.text)}
			var err error
			for b.Loop() {
				_, err = agentsmode.New(agentsmode.HostCodex, layer)
			}
			b.ReportMetric(float64(len(diag.From(err))), "errors")
		})
	}
}
