package agentsmode_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

func TestErrorsNameCausePlaceAndRemedy(t *testing.T) {
	for _, c := range []struct{ text, place, says string }{
		{"delegationMode: forse", "1:17 invalid-value", `did you mean "force"? Otherwise use one of: manual, auto, force`},
		{"# é\r\nmcpMode:\tmanual", "2:10 invalid-value", "auto, force"},
		{"mcpMode:manual", "1:9 invalid-value", "auto, force"},
		{"externalProvider: reserve", "1:19 invalid-value", "auto, codex, claude, gemini, qwen"},
		{"preferExternalWorker: 1", "1:23 invalid-value", "false, true"},
		{"reserveResolver: wrapper:ask --fast", "1:18 invalid-value", "arguments"},
		{"externalCodexProfile: gpt 6", "1:23 invalid-value", "<model>-<effort>"},
		{"externalPriorityProfiles:\n  a.b: {}", "2:3 invalid-value", "no dot"},
		{"externalPriorityProfiles: {é: {x: [claude, codx]}}", "1:44 invalid-value", `did you mean "codex"`},
		{"externalPriorityProfiles:\n p:\n  x: claude > codx", "3:15 invalid-value", `did you mean "codex"`},
		{"externalOpinionCounts:\n\tx: 0", "2:5 invalid-value", "1 or more"},
		{"externalOpinionCounts: {x: 1.5}", "1:28 invalid-value", "whole number"},
		{"externalOpinionCounts: {x: 99999999999999999999}", "1:28 invalid-value", "whole number"},
		{"mcpMode: auto\n\nmcp_mode: force", "3:1 duplicate-key", "to auto on line 1, and to force on line 3"},
		{"x:\n  a: 1\n  a: 2", "3:3 duplicate-key", "line 2"},
		{"mcpMode: [auto]", "1:10 wrong-shape", "a single value, not a list"},
		{"externalOpinionCounts: 2", "1:24 wrong-shape", "a map"},
		{"externalPriorityProfiles:\n p:\n  x:\n   y: [codex]", "4:4 wrong-shape", "a list, not a map"},
		{"- mcpMode", "1:1 wrong-shape", "key: value"},
		{"mcpMode: auto\nsome words", "2:1 wrong-shape", "key: value"},
		{"color:#fff", "1:1 wrong-shape", "key: value"},
		{"a: 1\n---\nb: 2", "3:1 extra-document", "merge the two"},
		{"a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> other\n", "2:1 merge-conflict", "delete"},
		{"a: 1\nb: caf\xe9", "2:7 not-text", "UTF-8"},
		{"a\x00:\x00", "1:2 not-text", "UTF-8"},
		{"a: \x1b[0m", "1:4 not-text", "0x1B"},
		{"a: 1\nb: 'open\nc: 2", "2:4 syntax", "close the quote"},
		{"a: [1, 2\nb: 1\nc: 2", "1:4 syntax", "close the bracket"},
		{`a: "C:\dir"`, "1:4 syntax", "double each backslash"},
		{"a: @b", "1:4 syntax", "quote a value"},
		{"a: *b", "1:4 syntax", "no anchor"},
		{"mcpMode: auto\n  parallelMode: auto", "2:3 syntax", "indented"},
		{"x:\n    a: 1\n  b: 2", "3:3 syntax", "indent"},
	} {
		_, err := read(c.text)
		equal(t, c.text, []string{c.place}, places(diag.From(err)))
		checkComplete(t, diag.From(err))
		if err != nil && !strings.Contains(err.Error(), c.says) {
			t.Errorf("%q is not in: %v", c.says, err)
		}
	}
}

func TestAllErrorsComeAtOnce(t *testing.T) {
	_, err := read(`mcpMode: never
a: b: c
externalOpinionCounts:
  x: 0
  y: [1]
b: *gone
parallelMode: auto
parallelMode: force
---
c: 1
`)
	equal(t, "errors", []string{
		"1:10 invalid-value", "2:1 syntax", "4:6 invalid-value", "5:6 wrong-shape", "6:4 syntax", "8:1 duplicate-key", "10:1 extra-document",
	}, places(diag.From(err)))
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		name  string
		limit int
		file  func(n int) string
	}{
		{"bytes", 256 << 10, func(n int) string { return strings.Repeat("#", n) }},
		{"keys", 2000, func(n int) string { return numbered(n, "k%d: 1\n") }},
		{"keys in braces", 2000, func(n int) string { return "x: {" + numbered(n-1, "k%d: 1,") + "}" }},
		{"keys with no value", 2000, func(n int) string { return "{" + numbered(n, "k%d,") + "}" }},
		{"depth of maps", 32, func(n int) string { return nested(n, "k") + " 1" }},
		{"depth of brackets", 32, func(n int) string { return "x: " + strings.Repeat("[", n-1) + strings.Repeat("]", n-1) }},
		{"depth of dashes", 32, func(n int) string { return "x:\n" + strings.Repeat("- ", n-1) + "a" }},
		{"depth through aliases", 32, func(n int) string { return "x: &a []\n" + numbered(n-2, "k%d: &a [*a]\n") }},
		{"nodes through aliases", 10_000, func(n int) string { return "a: &a 1\nx: [" + strings.Repeat("*a,", n) + "]" }},
		{"bytes through aliases", 64, func(n int) string {
			return "a: &a " + strings.Repeat("v", 64<<10) + "\nx: [" + strings.Repeat("*a,", n) + "]"
		}},
		{"items in brackets", 50_000, func(n int) string { return "x: [" + strings.Repeat("a,", n) + "]" }},
		{"items after dashes", 50_000, func(n int) string { return "x:\n" + strings.Repeat("- a\n", n) }},
	} {
		if _, err := read(c.file(c.limit)); err != nil {
			t.Errorf("%s at the limit: %v", c.name, err)
		}
		_, err := read(c.file(c.limit + 1))
		if !errors.Is(err, diag.CodeLimit) || len(diag.From(err)) != 1 {
			t.Errorf("%s past the limit: %v", c.name, err)
		}
		checkComplete(t, diag.From(err))
	}
}
