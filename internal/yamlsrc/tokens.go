package yamlsrc

import (
	"strings"

	"github.com/agentsmode/agents-mode/internal/lazy"
)

// scanTokens walks the rest of the line, as far as a comment.
func (s *scanner) scanTokens() {
	start := -1       // where the node began that a colon would make a key
	adjacent := false // a colon here needs no space after it
	for s.quote == 0 && !s.stopped {
		if s.skipSpace(); s.pos == len(s.text) {
			return
		}
		c, inFlow := s.text[s.pos], len(s.flow) > 0
		if c == '#' {
			s.noteCut()
			s.line().Comment, s.plain = strings.TrimRight(s.text[s.pos:], " \t"), false
			s.edits = append(s.edits, edit{at: s.pos, length: len(s.text) - s.pos})
			return
		}
		if start < 0 {
			start = s.column()
		}
		if s.atEntry && c != ']' && c != '}' {
			if s.countEntry(); s.stopped {
				return
			}
		}
		s.atEntry = false
		afterScalar := s.afterScalar
		afterKey := adjacent || afterScalar && s.lastScalar().style != 0
		adjacent, s.afterScalar = false, false
		switch {
		case c == ':' && (s.endsToken(s.pos+1) || inFlow && afterKey):
			s.checkKey(afterScalar)
			s.open(start, awaited{ofKey: true})
			start, s.atKey = -1, false
			if s.keys++; s.keys > MaxKeys && !s.stopped {
				s.stop(overLimit("keys", MaxKeys), true)
			}
		case inFlow && strings.IndexByte(",]}", c) >= 0:
			s.pos++
			if s.plain, adjacent = false, c != ','; adjacent {
				s.flow = s.flow[:len(s.flow)-1]
			}
			s.atEntry = c == ','
			s.atKey = c == ',' && s.flow[len(s.flow)-1] == '{'
		case c == '[' || c == '{':
			if s.plain && !inFlow {
				s.scanPlain()
				break
			}
			if !inFlow && s.scanCanonicalList() {
				break
			}
			if !inFlow {
				s.flowLine, s.flowOffset = s.number, s.rawOffset()
			}
			s.flow, s.awaiting, s.atKey, s.plain = append(s.flow, c), awaited{}, c == '{', false
			s.atEntry = true
			s.checkDepth()
			s.pos = min(s.pos+1, len(s.text))
		case s.plain:
			adjacent = s.scanPlain()
		case s.indicator('-') || s.indicator('?'):
			if inFlow && c == '-' {
				s.failHere("a list in brackets takes commas, not dashes")
			}
			if !inFlow {
				s.countEntry()
			}
			s.open(s.column(), awaited{filler: "null", ofKey: c == '?'})
			start = -1
		case c == '&' || c == '!' || c == '*':
			s.scanProperty()
		case c == '"' || c == '\'':
			s.quote, s.awaiting, adjacent = c, awaited{}, true
			at := s.pos
			s.pos++
			s.scanQuoted()
			s.beginScalar(c, at)
		case (c == '|' || c == '>') && !inFlow && s.line().Kind == Content:
			s.scanLiteralHeader()
		default:
			if strings.IndexByte("@`%,]}|>", c) >= 0 {
				s.failHere("a bare value cannot start with " + string(c))
			}
			adjacent = s.scanPlain()
		}
	}
}

// noteCut marks the plain scalar that the comment at the current place may be meant to continue.
func (s *scanner) noteCut() {
	if !s.list || !s.afterScalar || s.lastScalar().style != 0 {
		return
	}
	last, glued := s.lastScalar(), !s.spaceAt(s.pos+1)
	if last.last == s.number {
		last.cut = glued || strings.HasSuffix(strings.TrimSuffix(s.text[:s.pos], " "), last.end())
	} else if glued && len(s.flow) == 0 && s.pos > s.parent() {
		last.cut = true
	}
}

// scanCanonicalList takes a value such as [claude, codex] whole. Most of a
// hand-edited file is still such lists, and their tokens are most of the parser's work.
func (s *scanner) scanCanonicalList() bool {
	r := s.shortcut
	if r == nil || s.text[s.pos] != '[' || s.text != s.line().Raw || s.awaiting.line != s.number || !s.awaiting.ofKey || s.awaiting.filler != "" || len(s.indents) >= MaxDepth/2 {
		return false
	}
	r.text, r.line, r.pos = s.text, s.number, s.pos+1
	list, start := r.node(r.line, r.pos), s.pos
	if !r.listInto(list) || s.items+len(list.Items) > MaxItems {
		return false
	}
	if rest := s.text[r.pos:]; rest != "" && !strings.HasPrefix(rest, " #") && !strings.HasPrefix(rest, "  #") {
		return false
	}
	s.pos, s.items, s.awaiting = r.pos, s.items+len(list.Items), awaited{}
	s.beginScalar('[', start)
	s.lastScalar().list = list
	return true
}

// checkKey looks at what stands before the colon at the current place.
func (s *scanner) checkKey(isScalar bool) {
	spansLines := isScalar && s.lastScalar().first < s.number
	switch inFlow := len(s.flow) > 0; {
	case inFlow && spansLines: // the parser wants the colon on its key's line
		s.doc.Lines[s.lastScalar().first-1].feed += " :"
		s.edits = append(s.edits, edit{at: s.pos, length: 1})
	case inFlow:
		s.edits = append(s.edits, edit{at: s.pos + 1, text: " "})
	case spansLines:
		s.fail(s.number, s.doc.indentOf(s.number), "this key is indented below an entry that has a value already")
	}
}

// countEntry counts the entry that starts here, since each costs the parser a kilobyte or more.
func (s *scanner) countEntry() {
	if len(s.flow) > 0 && s.atKey || s.indicator('?') {
		if s.bareKeys++; s.bareKeys > MaxKeys {
			s.stop(overLimit("keys", MaxKeys), true)
		}
	} else if s.items++; s.items > MaxItems {
		s.stop(overLimit("list items", MaxItems), true)
	}
}

// open steps over an indicator that opens an entry of the collection at a column.
func (s *scanner) open(column int, value awaited) {
	s.plain = false
	if len(s.flow) == 0 {
		if s.inExplicitKey && column > s.parent() {
			s.failHere("a list or a map cannot be a key")
		}
		s.inExplicitKey = s.pos < len(s.text) && s.text[s.pos] == '?'
		if column > s.parent() {
			s.indents = append(s.indents, column)
		}
		value.line = s.number
		s.awaiting = value
		s.checkDepth()
	}
	s.pos = min(s.pos+1, len(s.text))
}

func (s *scanner) checkDepth() {
	if len(s.indents)+len(s.flow) > MaxDepth && !s.stopped {
		s.stop(tooDeep(), true)
	}
}

// indicator reports whether c stands alone at the current place.
func (s *scanner) indicator(c byte) bool { return s.text[s.pos] == c && s.spaceAt(s.pos+1) }

// endsToken reports whether a word ends before an offset.
func (s *scanner) endsToken(at int) bool {
	return s.spaceAt(at) || len(s.flow) > 0 && isFlowIndicator(s.text[at])
}

func isFlowIndicator(c byte) bool { return c == ',' || c == '[' || c == ']' || c == '{' || c == '}' }

// scanProperty steps over an anchor, a tag or an alias.
func (s *scanner) scanProperty() {
	c, verbatim := s.text[s.pos], strings.HasPrefix(s.text[s.pos:], "!<")
	for s.pos++; !s.spaceAt(s.pos) && (verbatim || !s.endsToken(s.pos)); s.pos++ {
		verbatim = verbatim && s.text[s.pos] != '>'
	}
	switch {
	case c == '*' || len(s.flow) > 0:
		s.awaiting = awaited{}
	case c == '!':
		s.awaiting.line, s.awaiting.filler = s.number, `""`
	case s.awaiting.filler != `""`:
		s.awaiting.line, s.awaiting.filler = s.number, "null"
	}
}

// scanPlain steps over an unquoted scalar, up to its last visible character on the line.
// It reports whether a colon ended it.
func (s *scanner) scanPlain() (isKey bool) {
	start, continued := s.pos, s.plain
	isValue := continued || s.awaiting.ofKey && s.awaiting.line == s.number || len(s.flow) > 0 && !s.atKey
	// In a sentence, a no-break space after a colon or before a # is text.
	inSentence := s.list && isValue
	s.plain, s.awaiting = true, awaited{}
	end := s.pos + 1
	for i := end; i < len(s.text); i++ {
		c := s.text[i]
		if isNameByte(c) {
			end = i + 1
			continue
		}
		if n := s.spaceLength(i); n > 0 {
			i += n - 1
			if i+1 < len(s.text) && s.text[i+1] == '#' && (!inSentence || n == 1 || s.spaceAt(i+2)) {
				break
			}
			continue
		}
		if inSentence && c == ':' && i+1 < len(s.text) && s.spaceLength(i+1) > 1 {
			end = i + 1
			continue
		}
		if isKey = c == ':' && (s.endsToken(i+1) || s.repairFlowKey(i)); isKey || len(s.flow) > 0 && isFlowIndicator(c) {
			break
		}
		end = i + 1
	}
	if s.pos = end; continued {
		s.continueScalar(start)
	} else {
		s.beginScalar(0, start)
	}
	return isKey
}

// scanQuoted steps to the closing quote, or to the end of the line.
func (s *scanner) scanQuoted() {
	for ; s.pos < len(s.text); s.pos++ {
		switch c := s.text[s.pos]; {
		case c == '\'' && s.quote == c && strings.HasPrefix(s.text[s.pos+1:], "'"):
			s.pos++
		case c == s.quote:
			s.quote = 0
			s.pos++
			return
		case c == '\\' && s.quote == '"' && s.pos+1 < len(s.text):
			s.pos++
		}
	}
}

var literalHeader = lazy.Regexp(`^[|>]([+-]?[1-9]?|[1-9][+-])$`)

func (s *scanner) scanLiteralHeader() {
	s.literal, s.awaiting = literal{open: true}, awaited{}
	start := s.pos
	for s.pos++; !s.spaceAt(s.pos); s.pos++ {
		switch c := s.text[s.pos]; {
		case c == '+':
			s.literal.keep = true
		case '1' <= c && c <= '9':
			s.literal.prefix = strings.Repeat(" ", max(s.parent(), 0)+int(c-'0'))
		}
	}
	s.beginScalar(s.text[start], start)
	s.doc.Blocks[len(s.doc.Blocks)-1].KeepsBlanks = s.literal.keep
	if s.skipSpace(); !literalHeader().MatchString(s.lastScalar().source) || s.pos < len(s.text) && s.text[s.pos] != '#' {
		s.failHere("the text of a block scalar starts on the line below its " + s.text[start:start+1])
	}
}
