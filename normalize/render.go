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
func (d *draft) render(kept map[string]*yamlsrc.Block) *writer {
	entries := d.entries(kept)
	written := make(map[slot]bool, len(entries))
	for _, e := range entries {
		written[e.slot] = true
	}
	found := collect(d.text, kept)
	bySlot, footer := found.attach(func(s slot) bool { return written[s] })

	w := &writer{doc: d.text.Doc, lines: make([]yamlsrc.Line, 0, len(d.text.Doc.Lines))}
	if d.addMarker {
		w.line(0, "", sparseMarker)
	}
	w.comments(0, found.header)
	if len(found.anchors) == 0 && len(found.header) > 0 && !concernsFileAlone(found.header) {
		w.blank = true // or the header would become the first key's comment
	}
	for _, e := range entries {
		w.entry(e, bySlot[e.slot])
	}
	w.comments(0, footer)
	return w
}

func concernsFileAlone(header []string) bool {
	last := header[len(header)-1]
	return !isBlank(last) && concernsFile(last)
}

// entries returns the keys to write, in canonical order.
func (d *draft) entries(kept map[string]*yamlsrc.Block) []entry {
	noReserve := overlay.DisablesReserve(d.leaves)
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
		open = parents
		if noReserve && leaf.IsShipped() {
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

// keptBlocks returns, by name, the blocks of the unknown keys whose bytes can stay.
func (d *draft) keptBlocks() map[string]*yamlsrc.Block {
	wanted := make(map[yamlsrc.Pair]bool, len(d.unknown))
	for _, pair := range d.unknown {
		wanted[pair] = true
	}
	kept := map[string]*yamlsrc.Block{}
	lost := map[string]bool{} // anchors that will not be written
	for _, block := range d.text.Doc.Blocks {
		keep := !block.Flow && len(block.Pairs) == 1 && wanted[block.Pairs[0]] &&
			!slices.ContainsFunc(block.Aliases, func(name string) bool { return lost[name] })
		for _, name := range block.Anchors {
			lost[name] = !keep
		}
		if keep {
			delete(wanted, block.Pairs[0])
			kept[block.Pairs[0].Key.Name()] = withTrailingComments(d.text.Doc, block)
		}
	}
	return kept
}

// withTrailingComments extends a block over the indented comments that close it.
func withTrailingComments(doc *yamlsrc.Doc, block yamlsrc.Block) *yamlsrc.Block {
	for number := block.Last + 1; number <= len(doc.Lines); number++ {
		line := doc.Lines[number-1]
		if line.Kind != yamlsrc.Blank || line.Comment != "" && indentOf(line) <= doc.Indent {
			break
		}
		if line.Comment != "" {
			block.Last, block.EndsLiteral, block.KeepsBlanks = number, false, false
		}
	}
	return &block
}
