package cli

import (
	"fmt"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// colour is the parameter of a terminal's escape sequence.
type colour string

const (
	red    colour = "1;31"
	green  colour = "1;32"
	yellow colour = "1;33"
	cyan   colour = "36"
)

// width returns a terminal's columns, or 0 for a pipe or a file, whose lines stay whole.
func (s *stream) width() int {
	columns, _, err := term.GetSize(int(s.file.Fd()))
	switch {
	case err != nil || s.jsonLines:
		return 0
	case columns == 0:
		return 80
	default:
		return max(columns, 40)
	}
}

// fit makes one line harmless, and breaks it at spaces to fit beside a margin. The pieces keep its indent.
func (s *stream) fit(line string, margin int) []string {
	line = diag.Printable(strings.ReplaceAll(strings.TrimRight(line, " \r\n"), "\t", "    "))
	room := s.width() - margin
	if s.width() == 0 || text.StringWidth(line) <= room {
		return []string{line}
	}
	words := strings.TrimLeft(line, " ")
	indent := line[:min(len(line)-len(words), room/2)]
	pieces := strings.Split(text.WrapSoft(words, room-len(indent)), "\n")
	for i, piece := range pieces {
		pieces[i] = indent + strings.TrimRight(piece, " ")
	}
	return pieces
}

// wrapped prints text of any number of lines, with a prefix on each.
func (s *stream) wrapped(prefix, lines string) {
	var b strings.Builder
	for line := range strings.Lines(lines) {
		for _, piece := range s.fit(line, len(prefix)) {
			b.WriteString(strings.TrimRight(prefix+piece, " ") + "\n")
		}
	}
	fmt.Fprint(s, b.String())
}

// headed prints one line that starts in a colour. What does not fit goes on further in.
func (s *stream) headed(indent, head string, c colour, rest string) {
	const hanging = "    "
	pieces := s.fit(head+" "+rest, len(indent+hanging))
	pieces[0] = strings.Replace(pieces[0], head, s.paint(head, c), 1)
	fmt.Fprintln(s, indent+strings.Join(pieces, "\n"+indent+hanging))
}
