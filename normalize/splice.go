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
	emptied        []bool // the line goes, unless it has a comment
}

func newSplicer(doc *yamlsrc.Doc) *splicer {
	s := &splicer{doc: doc, emptied: make([]bool, len(doc.Lines))}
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
	start := position{key.Line - 1, key.Offset}
	if start.line < 0 || start.offset >= len(s.code[start.line]) {
		return
	}
	text := s.code[start.line][start.offset:]
	name, _, _ := strings.Cut(text[quotedLength(text):], ":")
	name = text[:quotedLength(text)] + name

	end := s.endOfBlockEntry(start)
	if s.inFlow(key) {
		end = s.endOfFlowEntry(position{start.line, min(start.offset+len(name)+1, len(s.code[start.line]))})
		if rest := s.code[end.line][end.offset:]; value == "" && strings.HasPrefix(rest, ",") {
			end.offset += len(rest) - len(strings.TrimLeft(rest[1:], " "))
		}
	}
	if value != "" {
		value = name + ": " + value
	}
	s.replace(start, end, value)
}

func (s *splicer) replace(start, end position, text string) {
	head, tail := s.code[start.line][:start.offset], s.code[end.line][end.offset:]
	for i := start.line; i <= end.line; i++ {
		s.code[i], s.emptied[i] = "", true
	}
	s.code[start.line] = head + text + tail
	s.emptied[start.line] = strings.TrimSpace(s.code[start.line]) == ""
}

// inFlow reports whether a key stands between braces.
func (s *splicer) inFlow(key *yamlsrc.Node) bool {
	var holds func(pairs []yamlsrc.Pair, flow bool) bool
	holds = func(pairs []yamlsrc.Pair, flow bool) bool {
		return slices.ContainsFunc(pairs, func(p yamlsrc.Pair) bool {
			if p.Key == key || p.Value.Kind != yamlsrc.Map {
				return flow && p.Key == key
			}
			return holds(p.Value.Pairs, flow || strings.HasPrefix(s.doc.Lines[p.Value.Line-1].Raw[p.Value.Offset:], "{"))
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
		continues := line.Kind == yamlsrc.Content && indentOf(line) == indent && strings.ContainsAny(text[:1], "-]}")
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
			body.WriteString(strings.Repeat(" ", indentOf(line)) + line.Comment + "\n")
		}
	}
	return s.doc.Text.Encode(body.String())
}
