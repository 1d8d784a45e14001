package normalize

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// position is a line's index and a byte offset in it.
type position struct{ line, offset int }

// splicer changes single entries in a file's text, and leaves the rest as typed.
// It holds each line's comment apart from its code, so no change can reach one.
type splicer struct {
	doc            *yamlsrc.Doc
	code, comments []string
	emptied        []bool           // the line goes, unless it has a comment
	added          map[int][]string // new lines, by the index of the line that they follow
}

func newSplicer(doc *yamlsrc.Doc) *splicer {
	s := &splicer{doc: doc, emptied: make([]bool, len(doc.Lines)), added: map[int][]string{}}
	for _, line := range doc.Lines {
		end := len(line.Raw)
		if at := strings.LastIndex(line.Raw, line.Comment); at >= 0 && line.Comment != "" {
			end = len(strings.TrimRight(line.Raw[:at], " \t"))
		}
		s.code, s.comments = append(s.code, line.Raw[:end]), append(s.comments, line.Raw[end:])
	}
	return s
}

// set gives the entry at key a value in YAML, or removes it if value is "".
// Entries must be changed from the last to the first.
func (s *splicer) set(key *yamlsrc.Node, value string) {
	start, name := s.keyAt(key)
	if name == "" {
		return
	}
	end := s.endOfBlockEntry(start)
	if s.inFlow(key) {
		stop := s.endOfFlowEntry(position{start.line, min(start.offset+len(name)+1, len(s.code[start.line]))})
		end = s.endOfCodeBefore(stop)
		if value == "" {
			start, end = s.withComma(start, stop)
		}
	}
	if value != "" {
		value = name + ": " + value
	}
	s.replace(start, end, value)
}

// keyAt returns where a key starts, and its text up to the colon, which is "" if the key is not there.
func (s *splicer) keyAt(key *yamlsrc.Node) (position, string) {
	start := position{key.Line - 1, key.Offset}
	if start.line < 0 || start.offset >= len(s.code[start.line]) {
		return start, ""
	}
	text := s.code[start.line][start.offset:]
	length := quotedLength(text)
	if length == 0 && strings.HasPrefix(text, key.Text) {
		length = len(key.Text) // which may hold a colon
	}
	gap, _, _ := strings.Cut(text[length:], ":")
	return start, text[:length] + gap
}

// withComma returns the span to remove for the flow entry from start to stop, and sees to one comma beside it.
func (s *splicer) withComma(start, stop position) (from, to position) {
	if rest := s.code[stop.line][stop.offset:]; strings.HasPrefix(rest, ",") {
		stop.offset += len(rest) - len(strings.TrimLeft(rest[1:], " "))
		return start, stop
	}
	if before := s.endOfCodeBefore(start); before.line == start.line && s.endsWith(before, ",") {
		start.offset = before.offset - 1
	}
	return start, s.endOfCodeBefore(stop)
}

// endOfCodeBefore steps back over space and line ends.
func (s *splicer) endOfCodeBefore(at position) position {
	for {
		at.offset = len(strings.TrimRight(s.code[at.line][:at.offset], " \t"))
		if at.offset > 0 || at.line == 0 {
			return at
		}
		at = position{at.line - 1, len(s.code[at.line-1])}
	}
}

func (s *splicer) endsWith(at position, text string) bool {
	return strings.HasSuffix(s.code[at.line][:at.offset], text)
}

// add makes entry the last one of parent, which holds a map or nothing.
func (s *splicer) add(parent, entry yamlsrc.Pair) {
	start, name := s.keyAt(parent.Key)
	switch {
	case name == "":
	case s.isFlowMap(parent.Value):
		s.addInFlow(position{parent.Value.Line - 1, parent.Value.Offset}, flowEntry(entry))
	case s.inFlow(parent.Key):
		s.set(parent.Key, "{"+flowEntry(entry)+"}")
	case parent.Value.Kind == yamlsrc.Null:
		end := s.endOfBlockEntry(start)
		s.replace(start, end, name+":")
		s.added[end.line] = blockLines(entry, indentOf(s.doc.Lines[start.line])+2, 2)
	default:
		s.addInBlock(start, entry)
	}
}

func (s *splicer) addInBlock(key position, entry yamlsrc.Pair) {
	last := s.endOfBlockEntry(key).line
	below := s.doc.Lines[key.line+1 : last+1]
	first := slices.IndexFunc(below, func(l yamlsrc.Line) bool { return l.Kind == yamlsrc.Content })
	if first < 0 {
		return // the map is an alias
	}
	for last+1 < len(s.code) && s.doc.Lines[last+1].Kind == yamlsrc.Literal {
		last++ // these blank lines are part of a value
	}
	indent := indentOf(below[first])
	s.added[last] = blockLines(entry, indent, indent-indentOf(s.doc.Lines[key.line]))
}

func (s *splicer) addInFlow(opening position, entry string) {
	closing := s.endOfFlowEntry(position{opening.line, opening.offset + 1})
	for strings.HasPrefix(s.code[closing.line][closing.offset:], ",") {
		closing = s.endOfFlowEntry(position{closing.line, closing.offset + 1})
	}
	end := s.endOfCodeBefore(closing)
	comma, space := ",", " "
	switch {
	case s.endsWith(end, "{"):
		comma, space = "", ""
	case s.endsWith(end, ","):
		comma = ""
	}
	if opening.line < end.line && end.line < closing.line { // the entries have lines of their own
		s.replace(end, end, comma)
		s.added[end.line] = []string{strings.Repeat(" ", indentOf(s.doc.Lines[end.line])) + entry}
		return
	}
	s.replace(end, end, comma+space+entry)
}

func (s *splicer) replace(start, end position, text string) {
	head, tail := s.code[start.line][:start.offset], s.code[end.line][end.offset:]
	margin := indentOf(s.doc.Lines[start.line])
	for i := start.line; i <= end.line; i++ {
		// A comment that stays goes no deeper than the entry did, or a block scalar above might take it in.
		s.code[i], s.emptied[i] = strings.Repeat(" ", min(margin, indentOf(s.doc.Lines[i]))), true
	}
	if line := head + text + tail; strings.TrimSpace(line) != "" {
		s.code[start.line], s.emptied[start.line] = line, false
	}
}

func (s *splicer) isFlowMap(n *yamlsrc.Node) bool {
	return n.Kind == yamlsrc.Map && strings.HasPrefix(s.doc.Lines[n.Line-1].Raw[n.Offset:], "{")
}

// inFlow reports whether a key stands between braces.
func (s *splicer) inFlow(key *yamlsrc.Node) bool {
	var holds func(pairs []yamlsrc.Pair, flow bool) bool
	holds = func(pairs []yamlsrc.Pair, flow bool) bool {
		return slices.ContainsFunc(pairs, func(p yamlsrc.Pair) bool {
			if p.Key == key || p.Value.Kind != yamlsrc.Map {
				return flow && p.Key == key
			}
			return holds(p.Value.Pairs, flow || s.isFlowMap(p.Value))
		})
	}
	return slices.ContainsFunc(s.doc.Blocks, func(b yamlsrc.Block) bool { return holds(b.Pairs, b.Flow) })
}

// endOfBlockEntry returns the end of the last line that is indented below a
// key, or continues its value with a dash or a closing bracket.
func (s *splicer) endOfBlockEntry(key position) position {
	last, indent := key.line, indentOf(s.doc.Lines[key.line])
	for i := last + 1; i < len(s.code); i++ {
		line := s.doc.Lines[i]
		text := strings.TrimSpace(line.Text)
		if line.Kind == yamlsrc.Blank || text == "" {
			continue
		}
		continues := line.Kind == yamlsrc.Content && indentOf(line) == indent &&
			(strings.ContainsAny(text[:1], "]}") || strings.Fields(text)[0] == "-")
		if !continues && indentOf(line) <= indent {
			break
		}
		last = i
	}
	return position{last, len(s.code[last])}
}

// endOfFlowEntry returns where the comma or brace after a value stands.
func (s *splicer) endOfFlowEntry(value position) position {
	depth, atToken := 0, true
	for at := value; at.line < len(s.code); at = (position{at.line + 1, 0}) {
		for code := s.code[at.line]; at.offset < len(code); at.offset++ {
			c := code[at.offset]
			switch {
			case depth == 0 && (c == ',' || c == '}'):
				return at
			case c == '[' || c == '{':
				depth++
			case c == ']' || c == '}':
				depth--
			case atToken:
				at.offset += max(quotedLength(code[at.offset:])-1, 0)
			}
			if c != ' ' && c != '\t' {
				atToken = strings.IndexByte("[{,:", c) >= 0
			}
		}
	}
	return value
}

// quotedLength returns the length of the quoted scalar that text starts with, or 0.
func quotedLength(text string) int {
	if text[0] != '"' && text[0] != '\'' {
		return 0
	}
	for i := 1; i < len(text); i++ {
		switch {
		case text[0] == '"' && text[i] == '\\', text[0] == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == text[0]:
			return i + 1
		}
	}
	return 0
}

// bytes returns the file, with the sparse marker if marked.
func (s *splicer) bytes(marked bool) []byte {
	var body strings.Builder
	for i, line := range s.doc.Lines {
		if marked && line.Kind != yamlsrc.Marker { // inside a fence, if there is one
			body.WriteString(sparseMarker + "\n")
			marked = false
		}
		if !s.emptied[i] {
			body.WriteString(s.code[i] + s.comments[i] + "\n")
		} else if line.Comment != "" {
			body.WriteString(s.code[i] + line.Comment + "\n")
		}
		for _, added := range s.added[i] {
			body.WriteString(added + "\n")
		}
	}
	last := len(s.code) - 1
	endsInLiteral := s.doc.Lines[last].Kind == yamlsrc.Literal && !s.emptied[last] && s.added[last] == nil
	return encode(s.doc, body.String(), endsInLiteral)
}
