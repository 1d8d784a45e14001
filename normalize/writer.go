package normalize

import (
	"strings"

	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// writer writes lines, with at most one blank line between two and none at either end.
type writer struct {
	doc   *yamlsrc.Doc // which has the blocks that are copied
	lines []yamlsrc.Line
	blank bool           // a blank line is due
	block *yamlsrc.Block // which the last line ended, or nil
}

// line writes code, a comment, or both.
func (w *writer) line(depth int, code, comment string) {
	gap := ""
	if code != "" && comment != "" {
		gap = "  "
	}
	w.add(strings.Repeat("  ", depth)+code+gap+comment, comment)
}

func (w *writer) add(text, comment string) {
	joinsScalar := w.block != nil && w.block.KeepsBlanks
	if w.blank && len(w.lines) > 0 && !joinsScalar {
		w.lines = append(w.lines, yamlsrc.Line{})
	}
	w.blank, w.block = false, nil
	w.lines = append(w.lines, yamlsrc.Line{Raw: text, Comment: comment})
}

func (w *writer) comments(depth int, lines []string) {
	for _, comment := range lines {
		if isBlank(comment) {
			w.blank = true
		} else {
			w.line(depth, "", comment)
		}
	}
}

func (w *writer) entry(e entry, t trivia) {
	w.comments(e.depth, t.above)
	inline := ""
	if !e.unknown {
		inline = stockComments()[e.key]
	}
	if inline == "" && len(t.inline) == 1 && e.block == nil {
		inline = t.inline[0]
	} else {
		w.comments(e.depth, t.inline)
	}
	if e.block != nil {
		for _, line := range w.doc.Lines[e.block.First-1 : e.block.Last] {
			w.add(line.Text[min(indentOf(line), w.doc.Indent):], line.Comment)
		}
		w.block = e.block
	} else {
		w.line(e.depth, e.text, inline)
	}
	if e.isMap {
		e.depth++
	}
	w.comments(e.depth, t.below)
}

func (w *writer) bytes() []byte {
	var body strings.Builder
	body.Grow(len(w.doc.Text.Body))
	for _, line := range w.lines {
		body.WriteString(line.Raw)
		body.WriteByte('\n')
	}
	endsAsItDid := w.block != nil && w.block.EndsLiteral && w.block.Last == len(w.doc.Lines)
	return encode(w.doc, body.String(), endsAsItDid)
}

// encode returns a body as doc was saved. A block scalar that ended it with no line end gets
// none, since some readers would add that to the value.
func encode(doc *yamlsrc.Doc, body string, endsInLiteral bool) []byte {
	if endsInLiteral && !strings.HasSuffix(doc.Text.Body, "\n") {
		body = strings.TrimSuffix(body, "\n")
	}
	return doc.Text.Encode(body)
}
