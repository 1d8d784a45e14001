package textfile

import (
	"strings"
	"unicode/utf8"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// Place returns d placed at a byte offset of the body.
func (t Text) Place(path string, offset int, d diag.Diagnostic) diag.Diagnostic {
	offset = min(max(offset, 0), len(t.Body))
	start := strings.LastIndexByte(t.Body[:offset], '\n') + 1
	line, _, _ := strings.Cut(t.Body[start:], "\n")
	return PlaceInLine(d.At(path, 1+strings.Count(t.Body[:start], "\n")), line, offset-start)
}

// PlaceInLine returns d with the column of a byte offset in line, and the line as its excerpt.
func PlaceInLine(d diag.Diagnostic, line string, offset int) diag.Diagnostic {
	d.Column = 1 + utf8.RuneCountInString(line[:min(offset, len(line))])
	d.Excerpt = Shorten(strings.ToValidUTF8(line[:min(len(line), 4*excerptLength)], "\uFFFD"), excerptLength)
	return d
}

const excerptLength = 160

// Shorten cuts s to at most n bytes, at a character boundary, and marks the cut.
func Shorten(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n] + "…"
}
