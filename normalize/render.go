package normalize

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// entry is one key of the output.
type entry struct {
	slot
	depth int
	text  string // "key: value", or "key:" for a map
	isMap bool
	block *yamlsrc.Block // stands in for text, if the key keeps its bytes
}

// render writes the draft in canonical form. The unknown keys in kept keep their bytes.
func (d *draft) render(kept map[string]*yamlsrc.Block) []byte {
	doc := d.file.Doc
	entries := d.entries(kept)
	written := make(map[slot]bool, len(entries))
	for _, e := range entries {
		written[e.slot] = true
	}
	found := collect(d.file, kept)
	bySlot, footer := found.attach(func(s slot) bool { return written[s] })

	var w writer
	w.Grow(len(doc.Text.Body))
	if d.addMarker {
		w.line(0, sparseMarker)
	}
	w.comments(0, found.header)
	if len(found.anchors) == 0 && len(found.header) > 0 && !concernsFileAlone(found.header) {
		w.blank = true // or the header would become the first key's comment
	}
	for _, e := range entries {
		w.entry(doc, e, bySlot[e.slot])
	}
	w.comments(0, footer)
	body := w.String()
	if w.inLiteral && !strings.HasSuffix(doc.Text.Body, "\n") && entries[len(entries)-1].block.Last == len(doc.Lines) {
		body = strings.TrimSuffix(body, "\n") // some readers would add it to the value
	}
	return doc.Text.Encode(body)
}

func concernsFileAlone(header []string) bool {
	last := header[len(header)-1]
	return !isBlank(last) && concernsFile(last)
}

// entries returns the keys to write, in canonical order.
func (d *draft) entries(kept map[string]*yamlsrc.Block) []entry {
	noReserve := d.disablesReserve()
	entries := make([]entry, 0, len(d.leaves)+len(d.unknown)+8)
	var open []string // the maps that the last leaf stood in
	for _, next := range sorted(d.leaves) {
		leaf := *next
		parts := leaf.Parts()
		parents, name := parts[:len(parts)-1], parts[len(parts)-1]
		for depth := range parents {
			if depth >= len(open) || !slices.Equal(open[:depth+1], parents[:depth+1]) {
				entries = append(entries, entry{slot: slot{key: strings.Join(parents[:depth+1], ".")}, depth: depth, text: yamlsrc.Quote(parents[depth]) + ":", isMap: true})
			}
		}
		if open = parents; noReserve && leaf.IsShipped() {
			leaf.List = overlay.WithoutReserve(leaf.List)
		}
		entries = append(entries, entry{slot: slot{key: leaf.Key}, depth: len(parents), text: yamlsrc.Quote(name) + ": " + leaf.YAML(), isMap: leaf.IsMap()})
	}
	for _, pair := range d.unknown {
		e := entry{slot: slot{pair.Key.Name(), true}, block: kept[pair.Key.Name()]}
		switch {
		case pair.Key.Line == 0: // an edit has added it
			e.text = strings.Join(blockLines(pair, 0, 2), "\n")
		case e.block == nil:
			e.text = flowEntry(pair)
		}
		entries = append(entries, e)
	}
	return entries
}

func flowEntry(pair yamlsrc.Pair) string { return pair.Key.Flow() + ": " + pair.Value.Flow() }

// blockLines writes an entry with each of its maps' keys on a line, step spaces further in.
func blockLines(pair yamlsrc.Pair, indent, step int) []string {
	margin := strings.Repeat(" ", indent)
	if len(pair.Value.Pairs) == 0 {
		return []string{margin + flowEntry(pair)}
	}
	lines := []string{margin + pair.Key.Flow() + ":"}
	for _, inner := range pair.Value.Pairs {
		lines = append(lines, blockLines(inner, indent+step, step)...)
	}
	return lines
}

// sorted returns leaves in canonical order. The user's own names stay in the order found.
func sorted(leaves []overlay.Leaf) []*overlay.Leaf {
	type name struct {
		top   int
		names [2]string
	}
	nameAt := func(depth int, p overlay.Path) name {
		clear(p.Names[depth+1:])
		return name{p.Top, p.Names}
	}
	firstSeen := make(map[name]int, len(leaves))
	for i, leaf := range slices.Backward(leaves) {
		for depth := range leaf.Depth() {
			firstSeen[nameAt(depth, leaf.Path)] = i
		}
	}
	asFound := func(depth int, a, b *overlay.Path) int {
		return firstSeen[nameAt(depth, *a)] - firstSeen[nameAt(depth, *b)]
	}
	order := make([]*overlay.Leaf, len(leaves))
	for i := range leaves {
		order[i] = &leaves[i]
	}
	overlay.Sort(order, func(l *overlay.Leaf) *overlay.Path { return &l.Path }, asFound)
	return order
}

// writer writes lines, with at most one blank line between two and none at either end.
type writer struct {
	strings.Builder
	blank       bool // a blank line is due
	inLiteral   bool // the last line was part of a block scalar
	keepsBlanks bool // which would take a blank line for its own
}

func (w *writer) line(depth int, parts ...string) {
	if w.blank && w.Len() > 0 && !w.keepsBlanks {
		w.WriteByte('\n')
	}
	w.blank, w.inLiteral, w.keepsBlanks = false, false, false
	for range depth {
		w.WriteString("  ")
	}
	for _, part := range parts {
		w.WriteString(part)
	}
	w.WriteByte('\n')
}

func (w *writer) comments(depth int, lines []string) {
	for _, comment := range lines {
		if isBlank(comment) {
			w.blank = true
		} else {
			w.line(depth, comment)
		}
	}
}

func (w *writer) entry(doc *yamlsrc.Doc, e entry, t trivia) {
	w.comments(e.depth, t.above)
	inline := ""
	if !e.unknown {
		inline = stockComments()[e.key]
	}
	if inline == "" && len(t.inline) == 1 && e.block == nil {
		inline = t.inline[0]
	} else {
		w.comments(e.depth, t.inline)
	}
	switch {
	case e.block != nil:
		for _, line := range doc.Lines[e.block.First-1 : e.block.Last] {
			w.line(0, line.Text[min(indentOf(line), doc.Indent):])
		}
		w.inLiteral, w.keepsBlanks = e.block.EndsLiteral, e.block.KeepsBlanks
	case inline != "":
		w.line(e.depth, e.text, "  ", inline)
	default:
		w.line(e.depth, e.text)
	}
	if e.isMap {
		e.depth++
	}
	w.comments(e.depth, t.below)
}
