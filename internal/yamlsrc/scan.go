package yamlsrc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// scanner walks a file's lines, knowing for each whether it starts something
// or continues a scalar or a flow collection.
type scanner struct {
	dialect
	doc      *Doc
	tabWidth int
	shortcut *canonicalReader // nil to give the parser everything

	tabIndents, spaceIndents bool // which kinds of indent were seen
	ended                    bool // a marker closed the document
	stopped                  bool // an error ended the scan
	keys, bareKeys, items    int
	scalars                  []scalar
	faults                   map[int]error // by block

	// What is open at the end of the last line.
	indents              []int  // the columns of the open block collections
	flow                 []byte // the open brackets
	quote                byte
	atEntry              bool // the next token starts an entry of a flow collection
	afterScalar          bool // the last token was a scalar
	plain                bool // a plain scalar, which a deeper line continues
	flowLine, flowOffset int  // of the outermost open bracket
	inExplicitKey        bool // the last indicator was a ?
	literal              literal
	awaiting             awaited
	mapDepth             int // of the current top-level key, or -1 if it is not ours

	// The current line.
	number int
	text   string
	pos    int
	edits  []edit
	atKey  bool // the next scalar of a flow map is a key
}

// literal is an open block scalar.
type literal struct {
	open   bool
	keep   bool   // trailing blank lines are part of it
	prefix string // the indent of its content, once known
}

// awaited is a value that a line left for the next one to give.
type awaited struct {
	line    int
	filler  string // spells the empty value, where the parser would miss it
	ofKey   bool
	keyLine int // set once a tag or an anchor for the key's value has had a line of its own
}

// scan fills the doc's lines and blocks, and reports whether they are worth parsing.
func (s *scanner) scan() bool {
	body := s.doc.Text.Body
	s.doc.Lines = make([]Line, 0, strings.Count(body, "\n")+1)
	for raw := range strings.Lines(body) {
		raw = strings.TrimSuffix(raw, "\n")
		s.doc.Lines = append(s.doc.Lines, Line{Raw: raw, Text: raw})
	}
	s.scalars = make([]scalar, 0, min(3*len(s.doc.Lines), MaxKeys))
	opening, closing := findFence(s.doc.Lines)
	for i := range s.doc.Lines {
		s.number, s.text, s.pos, s.edits = i+1, s.doc.Lines[i].Raw, 0, s.edits[:0]
		if i == opening || i == closing {
			s.line().Kind, s.literal.open = Marker, false
			continue
		}
		if s.scanLine(); s.stopped {
			break
		}
	}
	s.endDocument()
	return !slices.ContainsFunc(s.doc.Diags, func(d diag.Diagnostic) bool { return d.Code == diag.CodeMergeConflict })
}

func (s *scanner) line() *Line { return &s.doc.Lines[s.number-1] }

// parent returns the column of the innermost block collection, or -1.
func (s *scanner) parent() int {
	if len(s.indents) == 0 {
		return -1
	}
	return s.indents[len(s.indents)-1]
}

func (s *scanner) scanLine() {
	if s.scanMarker() || s.literal.open && s.scanLiteral() {
		return
	}
	indent := s.repairIndent()
	switch {
	case s.pos == len(s.text):
		return
	case s.quote != 0:
		s.extendBlock(Content)
		s.scanQuoted()
		s.continueScalar(indent)
	case s.text[s.pos] == '#':
		s.plain = false
	case len(s.flow) > 0:
		s.extendBlock(Content)
	case s.plain && indent > s.parent() && len(s.indents) > 0:
		s.extendBlock(Content)
	default:
		s.startEntry(indent)
	}
	s.scanTokens()
	s.finishLine()
}

// scanMarker handles the lines that stand outside the document's content.
func (s *scanner) scanMarker() bool {
	switch {
	case s.text == "":
		return false
	case isConflictMarker(s.text):
		if s.text[0] == '<' || len(s.doc.Diags) == 0 {
			s.doc.report(s.number, 0, diag.Errorf(diag.CodeMergeConflict, "the file holds an unresolved merge conflict").
				WithRemedy("keep the lines you want, and delete the <<<<<<<, ======= and >>>>>>> lines"))
		}
	case strings.HasPrefix(s.text, "%TAG"):
		s.doc.report(s.number, 0, diag.Errorf(diag.CodeSyntax, "%%TAG directives are not supported").
			WithRemedy("delete the line, and write the tags in full"))
	case s.text[0] == '%' && len(s.doc.Blocks) == 0 && !strings.Contains(s.text, ": "):
		if i := strings.Index(s.text, " #"); i >= 0 {
			s.line().Comment = strings.TrimRight(s.text[i+1:], " \t")
		}
	case (strings.HasPrefix(s.text, "---") || strings.HasPrefix(s.text, "...")) && s.spaceAt(3):
		s.endDocument()
		s.line().Kind = Marker
		s.text = "   " + s.text[3:] // what follows on the line is content
		return false
	default:
		return false
	}
	s.line().Kind = Marker
	return true
}

// endDocument closes whatever is open.
func (s *scanner) endDocument() {
	s.fillEmptyValue()
	if s.quote != 0 {
		open := s.lastScalar()
		s.fail(open.first, len(s.doc.Lines[open.first-1].Raw)-len(open.source), "this quote is never closed")
	}
	if len(s.flow) > 0 {
		s.fail(s.flowLine, s.flowOffset, "this bracket is never closed")
	}
	s.ended = len(s.doc.Blocks) > 0
	s.flow, s.quote, s.plain, s.atEntry, s.literal.open = nil, 0, false, false, false
}

// fail marks the current block as invalid. Only its first fault is reported.
func (s *scanner) fail(line, offset int, cause string) {
	if n := len(s.doc.Blocks); n > 0 && s.faults[n-1] == nil && len(s.faults) < maxErrors {
		if s.faults == nil {
			s.faults = map[int]error{}
		}
		s.faults[n-1] = s.doc.Place(&Node{Line: line, Offset: max(offset, 0)}, invalidYAML(cause))
	}
}

func (s *scanner) failHere(cause string) { s.fail(s.number, s.rawOffset(), cause) }

// rawOffset counts from the end of the line, since repairs have moved its start.
func (s *scanner) rawOffset() int { return len(s.line().Raw) - len(s.text[s.pos:]) }

func isConflictMarker(line string) bool {
	if len(line) < 7 || strings.IndexByte("<=>|", line[0]) < 0 || strings.Count(line[:7], line[:1]) != 7 {
		return false
	}
	return len(line) == 7 || line[7] == ' '
}

// findFence returns the indexes of the lines of a Markdown fence around the whole file, or -1.
func findFence(lines []Line) (opening, closing int) {
	visible := func(l Line) bool { return strings.TrimSpace(l.Raw) != "" }
	opening = slices.IndexFunc(lines, visible)
	if opening < 0 {
		return -1, -1
	}
	fence := strings.TrimSpace(lines[opening].Raw)
	if !strings.HasPrefix(fence, "```") && !strings.HasPrefix(fence, "~~~") || strings.ContainsAny(fence, ":#") { // that would be a key or a comment
		return -1, -1
	}
	for closing = len(lines) - 1; !visible(lines[closing]); {
		closing--
	}
	if strings.Trim(strings.TrimSpace(lines[closing].Raw), fence[:1]) != "" {
		closing = -1
	}
	return opening, closing
}

// scanLiteral takes the line if it belongs to the open block scalar.
func (s *scanner) scanLiteral() bool {
	lit, line := &s.literal, s.line()
	content := strings.TrimLeft(s.text, " ")
	spaces := len(s.text) - len(content)
	if lit.prefix == "" && content != "" {
		switch lead := s.text[:len(s.text)-len(strings.TrimLeft(s.text, " \t"))]; {
		case spaces > max(s.parent(), 0):
			lit.prefix = s.text[:spaces]
		case lead != s.text && s.width(lead) > max(s.parent(), 0):
			lit.prefix = lead // indented with tabs
		}
	}
	if lit.prefix != "" && strings.HasPrefix(s.text, lit.prefix) && len(s.text) > len(lit.prefix) {
		indent, rest := strings.Repeat(" ", s.width(lit.prefix)), s.text[len(lit.prefix):]
		line.Text = indent + rest
		s.addToLiteral(rest)
		return true
	}
	if strings.Trim(content, "\t ") != "" {
		lit.open = false
		return false
	}
	// A tab that is short of the indent reads as an empty line. Other readers differ, so it is written back as it is.
	strayTab := strings.Contains(content, "\t") && !strings.HasPrefix(lit.prefix, s.text)
	if !strayTab {
		line.Text = ""
	}
	if strayTab || lit.keep {
		s.addToLiteral("")
	}
	return true
}

// addToLiteral makes the current line, and the blank ones that led to it, part of the open block scalar.
func (s *scanner) addToLiteral(text string) {
	for i := s.lastScalar().last; i < s.number; i++ {
		s.doc.Lines[i].Kind = Literal
	}
	s.lastScalar().addLine(s.number, text)
	s.extendBlock(Literal)
}

// startEntry begins a line of block structure, which may begin a block.
func (s *scanner) startEntry(indent int) {
	s.plain, s.afterScalar = false, false
	listItem := s.indicator('-')
	if indent < s.parent() || indent == s.parent() && (!listItem || !s.awaiting.ofKey) {
		s.fillEmptyValue()
	} else if s.inExplicitKey && s.awaiting.filler != "" {
		s.failHere("a key must start on the line of its ?")
	}
	s.followProperties(indent, listItem)
	for s.parent() > indent {
		s.indents = s.indents[:len(s.indents)-1]
	}
	switch {
	case s.ended:
		s.stop(diag.Errorf(diag.CodeExtraDocument, "a second document starts here").
			WithRemedy("merge the two, and delete the --- or ... between them"), false)
		return
	case len(s.doc.Blocks) == 0 && s.onlyProperties():
		s.line().Kind = Marker
		s.skipToComment()
		return
	case len(s.doc.Blocks) == 0:
		s.doc.Indent = indent
	case indent < s.doc.Indent:
		s.doc.report(s.number, s.pos, diag.Errorf(diag.CodeSyntax, "this line is indented less than the first key, on line %d", s.doc.Blocks[0].First).
			WithRemedy("start all top-level keys in the same column"))
		s.doc.Indent = indent
	case indent > s.doc.Indent || listItem || s.indicator(':'):
		s.extendBlock(Content)
		s.repairKey(indent)
		return
	}
	s.doc.Blocks = append(s.doc.Blocks, Block{First: s.number})
	s.mapDepth = -1
	if s.list {
		s.mapDepth = 0
	}
	s.extendBlock(Content)
	s.repairKey(indent)
}

// followProperties ends the wait for a value, unless this line only gives it a tag or an anchor.
// Where such lines stand above a list that is not indented, the parser wants them beside the key.
func (s *scanner) followProperties(indent int, listItem bool) {
	before := s.awaiting
	s.awaiting = awaited{}
	switch {
	case !before.ofKey:
	case indent > s.parent() && s.onlyProperties():
		before.keyLine = cmp.Or(before.keyLine, before.line)
		s.awaiting = before
	case listItem && indent == s.parent() && before.keyLine != 0:
		var moved strings.Builder
		for i := before.keyLine; i < before.line; i++ {
			moved.WriteString(" " + strings.TrimSpace(s.doc.Lines[i].feed))
			s.doc.Lines[i].feed = ""
		}
		s.doc.Lines[before.keyLine-1].feed += moved.String()
	}
}

// stop ends the scan with an error. The blocks so far are still parsed, unless it is fatal.
func (s *scanner) stop(d diag.Diagnostic, fatal bool) {
	s.doc.report(s.number, s.pos, d)
	s.pos, s.stopped = len(s.text), true
	if fatal {
		s.doc.Blocks = nil
	}
}

func (s *scanner) extendBlock(kind LineKind) {
	s.line().Kind = kind
	b := &s.doc.Blocks[len(s.doc.Blocks)-1]
	b.Last, b.EndsLiteral, b.KeepsBlanks = s.number, kind == Literal, kind == Literal && s.literal.keep
}

// onlyProperties reports whether the line holds just a tag or an anchor, for the document as a whole.
func (s *scanner) onlyProperties() bool {
	before, _, _ := strings.Cut(s.text[s.pos:], " #")
	for word := range strings.FieldsSeq(before) {
		if word[0] != '!' && word[0] != '&' || strings.HasSuffix(word, ":") {
			return false
		}
	}
	return true
}

func (s *scanner) skipToComment() {
	if i := strings.Index(s.text[s.pos:], " #"); i >= 0 {
		s.pos += i
	} else {
		s.pos = len(s.text)
	}
}

// fillEmptyValue spells out an empty list item, or the empty value after a
// tag or an anchor: the parser would take the next key for that value.
func (s *scanner) fillEmptyValue() {
	if a := s.awaiting; a.filler != "" {
		line := &s.doc.Lines[a.line-1]
		line.feed += " " + a.filler
	}
	s.awaiting = awaited{}
}
