package normalize

import (
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// draft is what a file is to hold. It starts as what the file holds now.
type draft struct {
	file      *overlay.File
	place     overlay.Place
	leaves    []overlay.Leaf
	unknown   []yamlsrc.Pair
	addMarker bool // write the sparse marker
	lossy     bool // a value goes that nobody asked to change
	changes   diag.List
}

func newDraft(file *overlay.File, place overlay.Place) *draft {
	d := &draft{file: file, place: place, leaves: slices.Clone(file.Leaves), unknown: slices.Clone(file.Unknown), changes: diag.List{}}
	for _, found := range file.Diags {
		if found.Code == diag.CodeMigrated || found.Code == diag.CodeShippedOrder {
			d.changes = append(d.changes, found)
		}
	}
	return d
}

func (d *draft) changed(code diag.Code, line int, format string, args ...any) {
	d.changes = append(d.changes, diag.Notef(code, format, args...).At(d.file.Doc.Path, line))
}

func (d *draft) isSparse() bool { return d.addMarker || hasSparseMarker(d.file) }

func hasSparseMarker(file *overlay.File) bool {
	return slices.ContainsFunc(file.Doc.Lines, func(l yamlsrc.Line) bool { return isSparseMarker(l.Comment) })
}

func (d *draft) markSparse() { d.addMarker = d.addMarker || !d.isSparse() }

func (d *draft) index(key string) int {
	return slices.IndexFunc(d.leaves, func(l overlay.Leaf) bool { return l.Key == key })
}

func (d *draft) set(leaf overlay.Leaf) {
	switch i := d.index(leaf.Key); {
	case i < 0:
		d.leaves = overlay.PruneEmptyMaps(append(d.leaves, leaf))
		d.changed(diag.CodeEdited, 0, "set %s to %s", leaf.Key, leaf.Value)
	case d.leaves[i].Value != leaf.Value:
		d.changed(diag.CodeEdited, d.leaves[i].Line(), "changed %s from %s to %s", leaf.Key, d.leaves[i].Value, leaf.Value)
		d.leaves[i] = leaf
	}
}

func (d *draft) disablesReserve() bool {
	i := d.index(contract.KeyReserve)
	return i >= 0 && d.leaves[i].Value == contract.Disabled
}

// dropReserve does to the user's own orders what the next read would, once an edit disables reserve.
func (d *draft) dropReserve() {
	if !d.disablesReserve() {
		return
	}
	for i, leaf := range d.leaves {
		if leaf.Shape.Kind == contract.Candidates && !leaf.IsShipped() && slices.Contains(leaf.List, contract.Reserve) {
			d.leaves[i], d.lossy = overlay.ListLeaf(leaf.Path, overlay.WithoutReserve(leaf.List)), true
			d.changed(diag.CodeMigrated, leaf.Line(), "%s: removed reserve, which this file disables", leaf.Key)
		}
	}
}

// filler returns those of a file's missing defaults that may be written into it.
type filler func(missing []overlay.Leaf) []overlay.Leaf

func (d *draft) fill(may filler) {
	if d.isSparse() {
		return
	}
	present := make(map[string]bool, len(d.leaves))
	for _, leaf := range d.leaves {
		present[leaf.Key] = true
	}
	var missing []overlay.Leaf
	for _, leaf := range overlay.Defaults() {
		if !present[leaf.Key] {
			missing = append(missing, leaf)
		}
	}
	for _, leaf := range may(missing) {
		d.leaves = append(d.leaves, leaf)
		d.changed(diag.CodeFilled, 0, "filled in %s with its default, %s", leaf.Key, leaf.Value)
	}
}

// finish returns the draft as canonical bytes, once it has checked them.
func (d *draft) finish(before []byte) ([]byte, error) {
	d.dropReserve()
	after := d.render(keptBlocks(d.file, d.unknown))
	if string(after) == string(before) {
		d.changes = diag.List{}
		return before, nil
	}
	if err := d.checkAdapterNames(); err != nil {
		return nil, err
	}
	if len(d.changes) == 0 {
		d.changed(diag.CodeReformatted, 0, "brought the order, spelling and stock comments into canonical form")
	}
	return d.checked(after)
}

// checked returns the rendered draft if it reads back right, or else a plainer rendering that does.
func (d *draft) checked(rendered []byte) ([]byte, error) {
	if d.verify(rendered) == nil {
		return rendered, nil
	}
	// Some unknown key reads differently in its new place, so spell them all out.
	rendered = d.render(nil)
	if err := d.verify(rendered); err != nil {
		return nil, err
	}
	return rendered, nil
}

// checkAdapterNames refuses an edit that leaves a near miss of an adapter's name in the file.
func (d *draft) checkAdapterNames() error {
	if !slices.ContainsFunc(d.leaves, func(l overlay.Leaf) bool { return len(l.OwnAdapters()) > 0 }) {
		return nil
	}
	return overlay.CheckAdapterNames(d.leaves, append(overlay.AdaptersIn(d.leaves), d.place.OtherAdapters()...)).Err()
}

// keptBlocks returns, by name, the blocks of the unknown keys whose bytes can stay.
func keptBlocks(file *overlay.File, unknown []yamlsrc.Pair) map[string]*yamlsrc.Block {
	if len(unknown) == 0 {
		return nil
	}
	wanted := make(map[yamlsrc.Pair]bool, len(unknown))
	for _, pair := range unknown {
		wanted[pair] = true
	}
	kept := map[string]*yamlsrc.Block{}
	lost := map[string]bool{} // anchors that will not be written
	for _, block := range file.Doc.Blocks {
		keep := !block.Flow && len(block.Pairs) == 1 && wanted[block.Pairs[0]] &&
			!slices.ContainsFunc(block.Aliases, func(name string) bool { return lost[name] })
		for _, name := range block.Anchors {
			lost[name] = !keep
		}
		if keep {
			delete(wanted, block.Pairs[0])
			kept[block.Pairs[0].Key.Name()] = withTrailingComments(file.Doc, block)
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
