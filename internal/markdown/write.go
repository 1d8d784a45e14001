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
