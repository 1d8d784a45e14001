package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// colour is the parameter of a terminal's escape sequence.
type colour string

const (
	bold   colour = "1"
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

const hanging = "    "

// hang breaks a line that is too long for a terminal. The rest goes on further in.
func (s *stream) hang(line string) []string {
	if s.width() == 0 || text.StringWidth(line) <= s.width() {
		return []string{line}
	}
	pieces := s.fit(line, len(hanging))
	for i := 1; i < len(pieces); i++ {
		pieces[i] = hanging + pieces[i]
	}
	return pieces
}

// headed prints one line that starts in a colour.
func (s *stream) headed(indent, head string, c colour, rest string) {
	line := diag.Printable(strings.TrimRight(indent+head+" "+rest, " "))
	fmt.Fprintln(s, strings.Replace(strings.Join(s.hang(line), "\n"), head, s.paint(head, c), 1))
}

// telling holds the words that give a line of a report its colour.
var telling = map[string]colour{
	"PASS": green, "advisory": green, "REVISE": red, "BLOCKED": red, "blocked": red, "unsupported": red, "weaker": red,
}

// prose prints a report of the library's: exactly for a program, and wrapped and coloured for a terminal.
// What a model wrote is quoted in it, and gets no colour.
func (s *stream) prose(report string) {
	if s.width() == 0 {
		fmt.Fprint(s, report)
		return
	}
	for line := range strings.Lines(report) {
		line = strings.TrimRight(line, "\r\n")
		switch {
		case strings.HasPrefix(line, "> "):
			s.wrapped("> ", line[2:])
		case strings.HasPrefix(line, " "):
			s.line("%s", line)
		default:
			s.highlighted(line)
		}
	}
}

func (s *stream) highlighted(line string) {
	var c colour
	if strings.HasPrefix(line, "#") {
		c = bold
	}
	for word := range strings.FieldsSeq(line) {
		c = cmp.Or(telling[strings.Trim(word, "*:,.")], c)
	}
	for _, piece := range s.hang(diag.Printable(line)) {
		fmt.Fprintln(s, s.paint(piece, c))
	}
}
