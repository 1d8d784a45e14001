package yamlsrc

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// edit replaces part of the current line for the parser. A repair also changes
// the line as it would be written back.
type edit struct {
	at, length int
	text       string
	repair     bool
}

// isSpace reports whether r looks like a space, or like nothing at all.
func isSpace(r rune) bool {
	return r == ' ' || r == '\t' || r > unicode.MaxASCII && (unicode.Is(unicode.Zs, r) || isZeroWidth(r))
}

func isZeroWidth(r rune) bool { return r == '\uFEFF' || r == '\u200B' }

// spaceLength returns the size in bytes of the space at an offset, or 0.
// A no-break space counts only among our own keys and values.
func (s *scanner) spaceLength(at int) int {
	switch c := s.text[at]; {
	case c == ' ' || c == '\t':
		return 1
	case c >= utf8.RuneSelf && s.mapDepth >= 0:
		if r, size := utf8.DecodeRuneInString(s.text[at:]); isSpace(r) {
			return size
		}
	}
	return 0
}

func (s *scanner) spaceAt(at int) bool { return at >= len(s.text) || s.spaceLength(at) > 0 }

// skipSpace steps over the space between tokens, and repairs any that is not ASCII.
func (s *scanner) skipSpace() {
	for s.pos < len(s.text) {
		n := s.spaceLength(s.pos)
		if n == 0 {
			return
		}
		if n > 1 {
			s.edits = append(s.edits, edit{at: s.pos, length: n, text: " ", repair: true})
		}
		s.pos += n
	}
}

// width returns the column that a run of spaces and tabs reaches.
func (s *scanner) width(indent string) int {
	column := 0
	for _, r := range indent {
		switch {
		case r == '\t':
			column += s.tabWidth - column%s.tabWidth
		case !isZeroWidth(r):
			column++
		}
	}
	return column
}

// repairIndent steps over the line's indent, makes it spaces, and returns its width.
func (s *scanner) repairIndent() int {
	rest := strings.TrimLeft(s.text, " ")
	s.pos = len(s.text) - len(rest)
	s.spaceIndents = s.spaceIndents || s.pos > 0
	if rest == "" || rest[0] != '\t' && rest[0] < utf8.RuneSelf {
		return s.pos
	}
	// Inside a scalar that is properly indented already, a no-break space is data.
	inScalar := s.quote != 0 || (s.plain || s.mapDepth < 0 && len(s.doc.Blocks) > 0) && s.pos > s.parent() && len(s.indents) > 0 && s.pos > 0
	if inScalar {
		rest = strings.TrimLeft(rest, " \t")
	} else {
		rest = strings.TrimLeftFunc(rest, isSpace)
	}
	indent := s.text[:len(s.text)-len(rest)]
	s.tabIndents = s.tabIndents || strings.Contains(indent, "\t")
	s.pos = s.width(indent)
	s.text = strings.Repeat(" ", s.pos) + rest
	return s.pos
}

// column returns the column of the current place, once the edits so far are made.
func (s *scanner) column() int {
	if len(s.flow) > 0 {
		return s.pos // of no consequence there
	}
	column := s.pos
	for _, e := range s.edits[:min(len(s.edits), 4*MaxDepth)] {
		column += len(e.text) - e.length
	}
	return column
}

// repairKey adds the space that "key:value" lacks, where a key must stand: at
// the top level, and in the maps under our own keys. At the top level it also
// notes whether the key is ours.
func (s *scanner) repairKey(indent int) {
	rest := s.text[s.pos:]
	name, length := keyName(rest)
	after, isKey := strings.CutPrefix(strings.TrimLeftFunc(rest[length:], isSpace), ":")
	if !isKey || name == "" {
		return
	}
	if indent == s.doc.Indent {
		if depth, ours := s.ours(name); ours {
			s.mapDepth = depth
		}
	} else if level, _ := slices.BinarySearch(s.indents, indent); level > s.mapDepth {
		return
	}
	value := strings.TrimLeftFunc(after, isSpace)
	switch {
	case after == "" || after[0] == ' ' || after[0] == '\t':
	case after[0] == '#' && s.mapDepth < 0: // a space would turn the value into a comment
	case value == after && rest[0] != '"' && rest[0] != '\'' && continuesKey(after):
	default:
		s.text = s.text[:len(s.text)-len(after)] + " " + value
	}
}

// keyName returns the simple key, quoted or not, that text starts with, and its length as written.
func keyName(text string) (name string, length int) {
	if q := text[0]; q == '"' || q == '\'' {
		name, _, closed := strings.Cut(text[1:], text[:1])
		if !closed || strings.Contains(name, `\`) {
			return "", 0
		}
		return name, len(name) + 2
	}
	for length < len(text) && isNameByte(text[length]) {
		length++
	}
	if text[:length] == "-" {
		return "", 0
	}
	return text[:length], length
}

// continuesKey reports whether what follows a colon is more of the key, as in
// "db:5432: x", or the rest of a URL.
func continuesKey(after string) bool {
	if strings.IndexByte(`"'[{`, after[0]) >= 0 {
		return false
	}
	code, _, _ := strings.Cut(after, " #")
	return strings.HasPrefix(after, "//") || strings.Contains(code+" ", ": ") || strings.Contains(code, ":\t")
}

// repairFlowKey adds the space after the colon at an offset, if it ends a key in a flow map of ours.
func (s *scanner) repairFlowKey(colon int) bool {
	if !s.atKey || len(s.flow) == 0 || len(s.indents) > 0 && len(s.indents)+len(s.flow) > s.mapDepth+1 {
		return false
	}
	if len(s.indents) == 0 { // the whole file is one flow map
		if _, ours := s.ours(s.text[s.pos:colon]); !ours || len(s.flow) > 1 {
			return false
		}
	}
	s.edits = append(s.edits, edit{at: colon + 1, text: " ", repair: true})
	return true
}

// finishLine applies the edits.
func (s *scanner) finishLine() {
	line := s.line()
	line.Text, line.feed = s.apply(true), strings.ReplaceAll(s.apply(false), "\t", " ")
}

func (s *scanner) apply(repairsOnly bool) string {
	if !slices.ContainsFunc(s.edits, func(e edit) bool { return e.repair || !repairsOnly }) {
		return s.text
	}
	slices.SortStableFunc(s.edits, func(a, b edit) int { return cmp.Compare(a.at, b.at) })
	var b strings.Builder
	b.Grow(len(s.text))
	done := 0
	for _, e := range s.edits {
		if e.repair || !repairsOnly {
			b.WriteString(s.text[done:e.at])
			b.WriteString(e.text)
			done = e.at + e.length
		}
	}
	b.WriteString(s.text[done:])
	return b.String()
}
