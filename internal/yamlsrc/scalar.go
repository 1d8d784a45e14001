package yamlsrc

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// scalar is a scalar as the scanner found it. The parser is given a short
// stand-in for each: it misreads tabs, trailing space and the ends of block
// scalars, and copies every key into the path of each node below it.
type scalar struct {
	style       byte     // a quote, | or >; 0 if plain
	cut         bool     // as in [Node]
	first, last int      // its lines
	source      string   // its part of the first line; the header of a block scalar
	list        *Node    // instead, a list that the canonical reader took
	more        []string // its part of each later line, without the indent
}

const standInPrefix = "s"

// beginScalar records the scalar that runs from an offset to the current place.
func (s *scanner) beginScalar(style byte, start int) {
	s.edits = append(s.edits, edit{at: start, length: s.pos - start, text: standInPrefix + strconv.Itoa(len(s.scalars))})
	s.afterScalar = true
	s.scalars = append(s.scalars, scalar{style: style, first: s.number, last: s.number, source: s.text[start:s.pos]})
}

// continueScalar adds the text from an offset to the current place to the last scalar.
func (s *scanner) continueScalar(start int) {
	s.edits = append(s.edits, edit{at: start, length: s.pos - start})
	s.afterScalar = true
	s.lastScalar().addLine(s.number, s.text[start:s.pos])
}

func (s *scanner) lastScalar() *scalar { return &s.scalars[len(s.scalars)-1] }

// end returns the scalar's part of its last line.
func (c *scalar) end() string {
	if len(c.more) > 0 {
		return c.more[len(c.more)-1]
	}
	return c.source
}

// addLine adds a line, and the blank ones that were passed over.
func (c *scalar) addLine(number int, text string) {
	for c.last++; c.last < number; c.last++ {
		c.more = append(c.more, "")
	}
	c.more = append(c.more, text)
}

// value returns the scalar's text. It reports false if an escape is invalid.
func (c *scalar) value() (string, bool) {
	if c.style == '|' || c.style == '>' {
		return c.blockValue(), true
	}
	text := c.source
	if len(c.more) > 0 {
		text += "\n" + strings.Join(c.more, "\n")
	}
	if c.style != 0 {
		text = text[1 : len(text)-1]
	}
	if !strings.ContainsAny(text, "\n'\\") {
		return text, true
	}
	return unfold(text, c.style)
}

// unfold joins the lines of a plain or quoted scalar, and replaces its escapes.
func unfold(text string, quote byte) (string, bool) {
	out := make([]byte, 0, len(text))
	firm := 0 // out ends in space from here on, which a line end drops
	for text != "" {
		c := text[0]
		escaped := c == '\\' && quote == '"'
		switch {
		case c == '\n' || escaped && text[1] == '\n':
			if escaped {
				text, firm = text[1:], len(out)
			}
			rest := strings.TrimLeft(text, "\n")
			out = append(out[:firm], text[1:len(text)-len(rest)]...)
			if len(out) == firm && !escaped {
				out = append(out, ' ')
			}
			text = rest
		case escaped:
			r, size := unescape(text)
			if !utf8.ValidRune(r) {
				return "", false
			}
			out, text = utf8.AppendRune(out, r), text[size:]
		case c == '\'' && quote == c:
			out, text = append(out, c), text[2:]
		default:
			out, text = append(out, c), text[1:]
		}
		if c != ' ' && c != '\t' {
			firm = len(out)
		}
	}
	return string(out), true
}

var escapes = map[byte]rune{
	'0': 0, 'a': '\a', 'b': '\b', 't': '\t', '\t': '\t', 'n': '\n', 'v': '\v', 'f': '\f', 'r': '\r', 'e': 0x1B,
	' ': ' ', '"': '"', '/': '/', '\\': '\\', 'N': 0x85, '_': 0xA0, 'L': 0x2028, 'P': 0x2029,
}

// unescape returns the character of the escape that text starts with, or -1, and the escape's length.
func unescape(text string) (r rune, size int) {
	if r, ok := escapes[text[1]]; ok {
		return r, 2
	}
	r, size = hexEscape(text)
	if utf16.IsSurrogate(r) { // JSON spells a large character as two halves
		low, more := hexEscape(text[size:])
		if whole := utf16.DecodeRune(r, low); whole != utf8.RuneError {
			return whole, size + more
		}
	}
	return r, size
}

func hexEscape(text string) (r rune, size int) {
	for i, prefix := range []string{`\x`, `\u`, `\U`} {
		if size = 2 + 2<<i; strings.HasPrefix(text, prefix) && len(text) >= size {
			if n, err := strconv.ParseUint(text[2:size], 16, 31); err == nil {
				return rune(n), size
			}
		}
	}
	return -1, 0
}

// blockValue returns the text of a literal or folded scalar.
func (c *scalar) blockValue() string {
	var b strings.Builder
	breaks, afterProse := 0, false
	for _, line := range c.more {
		if line != "" {
			prose := c.style == '>' && line[0] != ' ' && line[0] != '\t'
			if prose && afterProse {
				if breaks--; breaks == 0 {
					b.WriteByte(' ')
				}
			}
			b.WriteString(strings.Repeat("\n", breaks))
			b.WriteString(line)
			breaks, afterProse = 0, prose
		}
		breaks++
	}
	switch {
	case strings.Contains(c.source, "+"):
		b.WriteString(strings.Repeat("\n", breaks))
	case !strings.Contains(c.source, "-") && b.Len() > 0:
		b.WriteByte('\n')
	}
	return b.String()
}
