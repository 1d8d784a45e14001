package normalize

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// sparseMarker is the line that keeps a file from being filled.
const sparseMarker = "# agents-mode: sparse"

func isSparseMarker(comment string) bool {
	return len(comment) < 2*len(sparseMarker) && strings.EqualFold(strings.Join(strings.Fields(comment), ""), "#agents-mode:sparse")
}

// slot names an entry of the output: one of our dotted keys, or an unknown top-level key.
type slot struct {
	key     string
	unknown bool
}

// trivia is the comments of one entry. In above, "" stands for a blank line.
type trivia struct{ above, inline, below []string }

// anchor is a key as it stood in the file, with the comments around it.
type anchor struct {
	slot
	line, indent int
	lastLine     int // of a block that keeps its bytes, or 0
	trivia
}

// comments is everything that a file holds besides its values.
type comments struct {
	header, footer []string
	anchors        []anchor // by line
}

// collect finds each user's comment, and the key that it belongs to. Lines of
// the blocks in kept are passed over, since they are copied whole.
func collect(file *overlay.File, kept map[string]*yamlsrc.Block) comments {
	c := comments{anchors: anchorsOf(file, kept)}
	var (
		pending []string
		owner   *anchor // of the last line of content
		next    int     // the first anchor that is not passed yet
		column  = -1    // of an inline comment that this line may continue
	)
	lines := file.Doc.Lines
	for number := 1; number <= len(lines); number++ {
		line := lines[number-1]
		for next < len(c.anchors) && c.anchors[next].line < number {
			next++
		}
		runsOn := line.Kind == yamlsrc.Blank && column >= 0 && commentColumn(line) == column
		if !runsOn {
			column = -1
		}
		switch {
		case next < len(c.anchors) && c.anchors[next].line == number:
			if owner == nil {
				c.header, pending = splitHeader(pending)
			}
			owner = &c.anchors[next]
			owner.above, pending = pending, nil
			if owner.lastLine > 0 {
				number = owner.lastLine
			} else {
				owner.addInline(line.Comment)
				column = commentColumn(line)
			}
		case line.Kind == yamlsrc.Literal:
		case line.Kind == yamlsrc.Content && owner != nil: // more of a value, such as a list's item
			owner.addLines(slices.DeleteFunc(pending, isBlank)...)
			pending = nil
			owner.addInline(line.Comment)
			column = commentColumn(line)
		case line.Comment == "":
			if len(pending) == 0 || !isBlank(pending[len(pending)-1]) {
				pending = append(pending, "")
			}
		case line.Kind == yamlsrc.Marker && owner == nil: // which ends the header
			pending = append(pending, line.Comment, "")
		case runsOn:
			owner.addLines(line.Comment)
		case owner != nil && onlyGap(pending) && c.trails(owner, next, indentOf(line), file.Doc.Indent):
			owner.below, pending = append(append(owner.below, pending...), line.Comment), nil
		default:
			pending = append(pending, line.Comment)
		}
	}
	if owner == nil {
		c.header = pending
	} else {
		c.footer = pending
	}
	return c
}

func isBlank(comment string) bool { return comment == "" }

func onlyGap(lines []string) bool { return len(lines) == 0 || len(lines) == 1 && isBlank(lines[0]) }

func indentOf(line yamlsrc.Line) int { return len(line.Text) - len(strings.TrimLeft(line.Text, " ")) }

func commentColumn(line yamlsrc.Line) int {
	if line.Comment == "" {
		return -1
	}
	return utf8.RuneCountInString(strings.TrimRight(line.Text, " \t")) - utf8.RuneCountInString(line.Comment)
}

func (a *anchor) addInline(comment string) {
	if !a.unknown {
		comment = withoutStock(comment, a.key)
	}
	if comment != "" {
		a.inline = append(a.inline, comment)
	}
}

// addLines adds whole lines of comment from inside the key's value, in the order found.
func (a *anchor) addLines(lines ...string) {
	if len(a.inline) == 0 {
		a.above = append(a.above, lines...)
	} else {
		a.inline = append(a.inline, lines...)
	}
}

// trails reports whether a comment line closes a map, like a last entry that
// was commented out, and so is not about the less indented key that follows.
func (c *comments) trails(owner *anchor, next, indent, rootIndent int) bool {
	following := rootIndent
	if next < len(c.anchors) {
		following = c.anchors[next].indent
	}
	return !owner.unknown && indent > following && following <= owner.indent && (following < owner.indent || isMap(owner.key))
}

func isMap(key string) bool {
	path, err := overlay.ParsePath(key)
	return err == nil && path.Shape.Depth() > 0
}

// splitHeader parts the lines above the first key into the file's header, and
// the comment of that key: the run of lines that touches it.
func splitHeader(lines []string) (header, own []string) {
	for i, line := range slices.Backward(lines) {
		if isBlank(line) || concernsFile(line) {
			return lines[: i+1 : i+1], lines[i+1:]
		}
	}
	return nil, lines
}

// concernsFile reports whether a comment is addressed to a tool, or is a notice.
func concernsFile(comment string) bool {
	text := strings.ToLower(strings.TrimSpace(comment[1:]))
	return isSparseMarker(comment) || slices.ContainsFunc(
		[]string{"yaml-language-server:", "$schema", "yamllint", "vim:", "-*-", "!", "spdx-", "copyright"},
		func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func anchorsOf(file *overlay.File, kept map[string]*yamlsrc.Block) []anchor {
	anchors := make([]anchor, 0, len(file.Marks)+len(file.Unknown))
	for _, pair := range file.Unknown {
		a := anchor{slot: slot{pair.Key.Name(), true}, line: pair.Key.Line}
		if block := kept[a.key]; block != nil {
			a.line, a.lastLine = block.First, block.Last
		}
		anchors = append(anchors, a)
	}
	for _, mark := range file.Marks {
		anchors = append(anchors, anchor{slot: slot{key: mark.Key}, line: mark.At.Line})
	}
	for _, block := range file.Doc.Blocks {
		if block.Flow && len(file.Doc.Blocks) > 1 { // a merge key, which is not written back
			anchors = append(anchors, anchor{line: block.First})
		}
	}
	lines := file.Doc.Lines
	anchors = slices.DeleteFunc(anchors, func(a anchor) bool { return a.line < 1 || lines[a.line-1].Kind != yamlsrc.Content })
	slices.SortStableFunc(anchors, func(a, b anchor) int {
		if a.line == b.line {
			return b.lastLine - a.lastLine
		}
		return a.line - b.line
	})
	// Of several keys on a line, the first owns its comments.
	anchors = slices.CompactFunc(anchors, func(a, b anchor) bool { return a.line == b.line })
	for i := range anchors {
		anchors[i].indent = indentOf(lines[anchors[i].line-1])
	}
	return anchors
}

// attach returns the comments of each entry that will be written. Those of a
// key that is gone stay in its place: above the next key that is not.
func (c *comments) attach(written func(slot) bool) (bySlot map[slot]trivia, footer []string) {
	bySlot = map[slot]trivia{}
	var orphans []string
	for _, a := range c.anchors {
		if !written(a.slot) {
			orphans = append(append(append(orphans, a.above...), a.inline...), a.below...)
			continue
		}
		if len(orphans)+len(a.above)+len(a.inline)+len(a.below) > 0 {
			t := bySlot[a.slot]
			bySlot[a.slot] = trivia{append(append(t.above, orphans...), a.above...), append(t.inline, a.inline...), append(t.below, a.below...)}
			orphans = nil
		}
	}
	return bySlot, append(orphans, c.footer...)
}
