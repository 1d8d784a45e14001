// Package yamlsrc reads one YAML file as people save and type it, and keeps
// its lines so that they can be written back.
//
// A scanner first walks the lines. It finds the comments and the scalars,
// repairs what people commonly mistype, and cuts the text into one block for
// each top-level key. goccy/go-yaml, which no other package imports, then parses
// the structure of each block alone. That way every broken block is reported,
// and none can swallow its neighbour.
package yamlsrc

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// Limits on one file.
const (
	MaxBytes      = 256 << 10
	MaxKeys       = 2000
	MaxItems      = 50_000 // of all lists together
	MaxDepth      = 32
	MaxAliasNodes = 10_000
)

// MapDepth tells where repairs are allowed. For a top-level key of ours it
// returns how many levels of maps stand below it; for any other, false.
type MapDepth func(key string) (depth int, ours bool)

// Doc is a parsed file.
type Doc struct {
	Path   string
	Text   textfile.Text
	Lines  []Line
	Blocks []Block
	Root   *Node // a map, with the pairs of every block that parsed; or the list of [ParseList]
	Indent int   // of the top-level keys
	Diags  diag.List

	nodes arena
}

// LineKind says what a line holds.
type LineKind uint8

// The kinds of lines.
const (
	Blank   LineKind = iota // at most a comment
	Marker                  // a fence, a directive or a document marker, and at most a comment
	Content                 // YAML
	Literal                 // the content of a block scalar, even if it looks blank
)

// Line is one line of the file.
type Line struct {
	Kind    LineKind
	Raw     string // as in the file
	Text    string // after repairs
	Comment string // from its "#" on, without trailing space
	feed    string // what the parser is given
}

// Block is one top-level entry, or all of them if the file is one flow map.
type Block struct {
	First, Last int    // its first and last line of content
	Pairs       []Pair // nil if it has a syntax error
	Flow        bool   // it is a flow map, or a merge key, and not one key with its value
	Anchors     []string
	Aliases     []string
	EndsLiteral bool // its last line belongs to a block scalar
	KeepsBlanks bool // blank lines after it would join that scalar
}

// Parse reads a file. The problems that it finds are in the result's Diags.
func Parse(path string, data []byte, ours MapDepth) *Doc {
	return parse(path, data, dialect{ours: ours}, true)
}

// ParseList reads a file that is a list, or a map with the list under a key. Its values may
// be sentences, so the only repairs are to indents, and to odd spaces between the tokens.
func ParseList(path string, data []byte) *Doc {
	return parse(path, data, dialect{ours: func(string) (int, bool) { return 0, true }, list: true}, true)
}

// dialect says what kind of file is read.
type dialect struct {
	ours MapDepth
	list bool // as for ParseList
}

func parse(path string, data []byte, kind dialect, shortcut bool) *Doc {
	failed := func(err error) *Doc { return &Doc{Path: path, Root: &Node{Kind: Map}, Diags: diag.From(err)} }
	if len(data) > MaxBytes {
		return failed(textfile.TooLarge(path, MaxBytes))
	}
	text, err := textfile.Decode(path, data)
	if err != nil {
		return failed(err)
	}
	if at := indexControl(text.Body); at >= 0 {
		return failed(text.Place(path, at, diag.Errorf(diag.CodeNotText, "control character 0x%02X is not text", text.Body[at]).
			WithRemedy("delete it, or write it as an escape inside double quotes")))
	}
	if doc := (&Doc{Path: path, Text: text, Root: &Node{Kind: Map}}); shortcut && doc.readCanonical() {
		return doc
	}
	// A file that indents with both tabs and spaces does not say how wide its
	// tabs are, so take the first usual width at which it parses.
	var first *Doc
	mayRetry := len(data) <= MaxBytes/4
	for _, tabWidth := range []int{8, 4, 2} {
		doc := &Doc{Path: path, Text: text, Root: &Node{Kind: Map}}
		s := scanner{doc: doc, dialect: kind, tabWidth: tabWidth}
		if shortcut && mayRetry {
			s.shortcut = &canonicalReader{arena: &doc.nodes}
		}
		if s.scan() {
			doc.parseBlocks(s.scalars, s.faults, kind.list)
		}
		if len(doc.Diags) == 0 {
			return doc
		}
		if s.shortcut != nil { // an error is worded by the tokens that the parser saw
			return parse(path, data, kind, false)
		}
		if first == nil {
			first = doc
		}
		if !s.tabIndents || !s.spaceIndents || !mayRetry {
			break
		}
	}
	slices.SortStableFunc(first.Diags, func(a, b diag.Diagnostic) int { return a.Line - b.Line })
	return first
}

func indexControl(s string) int {
	const spaces, highBits = 0x2020202020202020, 0x8080808080808080
	for i := 0; i < len(s); i++ {
		// One subtraction shows whether any of eight bytes is below a space.
		for ; i+8 < len(s); i += 8 {
			if w := binary.LittleEndian.Uint64([]byte(s[i : i+8])); (w-spaces)&^w&highBits != 0 {
				i += bits.TrailingZeros64((w-spaces)&^w&highBits) / 8
				break
			}
		}
		if c := s[i]; c < ' ' && c != '\n' && c != '\t' {
			return i
		}
	}
	return -1
}

// Place returns d placed at a node of this file.
func (doc *Doc) Place(n *Node, d diag.Diagnostic) diag.Diagnostic {
	d = d.At(doc.Path, n.Line)
	if n.Line < 1 || n.Line > len(doc.Lines) {
		return d
	}
	return textfile.PlaceInLine(d, doc.Lines[n.Line-1].Raw, n.Offset)
}

func (doc *Doc) report(line, offset int, d diag.Diagnostic) {
	if len(doc.Diags) < maxErrors {
		doc.Diags = append(doc.Diags, doc.Place(&Node{Line: line, Offset: offset}, d))
	}
}

// indentOf returns the offset of the first visible character of a line.
func (doc *Doc) indentOf(line int) int {
	raw := doc.Lines[line-1].Raw
	return len(raw) - len(strings.TrimLeftFunc(raw, isSpace))
}

func overLimit(what string, limit int) diag.Diagnostic {
	return diag.Errorf(diag.CodeLimit, "more than %d %s", limit, what).
		WithRemedy("move the bulky data to another file")
}

func tooDeep() diag.Diagnostic { return overLimit("levels of nesting", MaxDepth) }
