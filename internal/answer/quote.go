package answer

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/lazy"
)

// active finds what would start a tag, or turn brackets into a link, an image or a link's definition.
var active = lazy.Regexp(`<[^\s=]|<$|\][(:]`)

// Quote returns an answer as a Markdown quotation in which HTML, links and
// control characters are text. Code is left as it is, since it is text already.
func Quote(text string) string {
	var quoted strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(text, "\r\n", "\n")) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t") // tabs are harmless, and code needs them
		for i, cell := range cells {
			cells[i] = diag.Printable(cell)
		}
		quoted.WriteString(strings.TrimRight("> "+strings.Join(cells, "\t"), " ") + "\n")
	}
	source := containers().ReplaceAllStringFunc(quoted.String(), func(marks string) string { return `> \` + marks[1:] })

	// It is parsed as it will be once its HTML is text.
	blocks := slices.DeleteFunc(parser.DefaultBlockParsers(), func(p util.PrioritizedValue) bool {
		return p.Value == parser.NewHTMLBlockParser()
	})
	places := placesOf([]byte(source), blocks)
	var b strings.Builder
	for line := range strings.Lines(source) {
		b.WriteString(escapeLine(line, places[:len(line)]))
		places = places[len(line):]
	}
	return b.String()
}

func escapeLine(line string, places []place) string {
	// In a table, a bar ends a cell even inside a code span.
	spansHold := !strings.Contains(line, "|")
	var b strings.Builder
	end := 0
	for _, at := range active().FindAllStringIndex(line, -1) {
		start := at[0]
		if places[start] == inCodeBlock || places[start] == inCodeSpan && spansHold {
			continue
		}
		b.WriteString(line[end:start])
		b.WriteString(entities.Replace(line[start:at[1]]))
		end = at[1]
	}
	return b.String() + line[end:]
}

var entities = strings.NewReplacer("<", "&lt;", "]", "&#93;")
