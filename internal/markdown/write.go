// Package markdown writes users' text into Markdown so that it stays text.
package markdown

import (
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

var escaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", `\<`, ">", `\>`, "|", `\|`, "&", `\&`, "~", `\~`,
)

// Text returns s as inline text, on one line.
func Text(s string) string { return escaper.Replace(diag.Printable(s)) }

// Row returns a row of a table. The cells are Markdown already.
func Row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// Header returns the first two lines of a table.
func Header(cells ...string) string {
	return Row(cells...) + strings.Repeat("| --- ", len(cells)) + "|\n"
}

// Fenced returns text in a code fence longer than any run of backticks in it.
func Fenced(language, text string) string {
	longest, current := 2, 0
	for i := range len(text) {
		if current++; text[i] != '`' {
			current = 0
		}
		longest = max(longest, current)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}
