package normalize

import (
	"bytes"
	"context"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// change says what to do to a file, besides making it canonical. The zero value does nothing more.
type change struct {
	// apply changes the draft.
	apply func(d *draft) error
	// mend returns the one entry that the change is about, for a file that has errors. Without it they are refused.
	mend func(broken *overlay.File) (mending, error)
	// defining holds the adapters that it is about to define, so that a file which awaits one can be opened.
	defining []string
	sparse   bool // fill in nothing
}

// draft is what a file is to hold, and the report on that. It starts as what the file holds now.
type draft struct {
	Report
	file     file
	defining []string
	source   string // the file itself, or the legacy one that stands in for it
	data     []byte // of source; nil if there is neither

	original, text *overlay.File // as it was opened, and as it lends its comments and blocks now
	leaves         []overlay.Leaf
	unknown        []yamlsrc.Pair
	notes          diag.List // the changes that count if the bytes change
	addMarker      bool      // write the sparse marker
	mended         bool
	lossy          bool // a value goes that nobody asked to change
}

// revise parses a file, changes it and checks the result. It writes nothing.
func (f file) revise(ctx context.Context, c change) (*draft, error) {
	source, data, err := f.read()
	if err != nil {
		return nil, err
	}
	d := &draft{file: f, defining: c.defining, source: source, data: data}
	d.Report = Report{Path: f.Path, After: data, Changes: diag.List{}}
	d.start(d.parse(data))
	if err := d.mend(c); err != nil {
		return nil, err
	}
	d.Diagnostics = d.text.Diags.Filter(diag.SeverityError)
	if len(d.Diagnostics) == 0 {
		if err := d.rewrite(ctx, c); err != nil {
			return nil, err
		}
	}
	if d.isCarried() {
		d.Changes = append(d.Changes, diag.Notef(diag.CodeLegacyFile, "carried forward into %s", f.Path).At(source, 0))
	} else {
		d.Before = data
	}
	d.Changed = d.isCarried() || !bytes.Equal(d.Before, d.After)
	return d, nil
}

// rewrite applies a change to a file with no errors, and puts the canonical bytes in After.
func (d *draft) rewrite(ctx context.Context, c change) error {
	if c.apply != nil {
		if err := c.apply(d); err != nil {
			return err
		}
	}
	if !c.sparse {
		for _, leaf := range d.fillable(ctx) {
			d.leaves = append(d.leaves, leaf)
			d.note(diag.CodeFilled, 0, "filled in %s with its default, %s", leaf.Key, leaf.Value)
		}
	}
	d.dropReserve()
	after := d.render(d.keptBlocks()).bytes()
	if bytes.Equal(after, d.After) {
		return nil
	}
	others := func() []string { return append(d.file.otherAdapters(), d.defining...) }
	if err := overlay.CheckAdapterNames(d.leaves, others); err != nil {
		return err
	}
	if len(d.notes) == 0 {
		d.note(diag.CodeReformatted, 0, "brought the order, spelling and stock comments into canonical form")
	}
	d.Changes = append(d.Changes, d.notes...)
	var err error
	d.After, err = d.checked(after)
	return err
}

func (d *draft) parse(data []byte) *overlay.File { return d.file.parse(d.source, data, d.defining...) }

// start makes the draft hold just what a parsed file does.
func (d *draft) start(parsed *overlay.File) {
	d.original, d.text = parsed, parsed
	d.leaves, d.unknown = slices.Clone(parsed.Leaves), slices.Clone(parsed.Unknown)
	d.notes = slices.DeleteFunc(slices.Clone(parsed.Diags), func(found diag.Diagnostic) bool {
		return found.Code != diag.CodeMigrated && found.Code != diag.CodeShippedOrder
	})
}

func (d *draft) note(code diag.Code, line int, format string, args ...any) {
	d.notes = append(d.notes, diag.Notef(code, format, args...).At(d.source, line))
}

func (d *draft) isNew() bool     { return d.data == nil }
func (d *draft) isCarried() bool { return d.source != d.Path }
func (d *draft) isSparse() bool  { return d.addMarker || hasSparseMarker(d.text) }

func hasSparseMarker(file *overlay.File) bool {
	return slices.ContainsFunc(file.Doc.Lines, func(l yamlsrc.Line) bool { return isSparseMarker(l.Comment) })
}

// setAll sets leaves, unless one cannot stay in this file.
func (d *draft) setAll(leaves []overlay.Leaf) error {
	for _, leaf := range leaves {
		if leaf.Key == contract.KeyClaudeProfile && d.file.notForCodex() {
			return diag.Errorf(diag.CodeBadRequest, "only the codex host reads %s, and never from this file", leaf.Key).At(d.source, 0).
				WithRemedy("set it for the host codex, or in the scope project or shared")
		}
		d.set(leaf)
	}
	return nil
}

func (d *draft) set(leaf overlay.Leaf) {
	i := overlay.Index(d.leaves, leaf.Key)
	switch {
	case i < 0:
		d.leaves = overlay.PruneEmptyMaps(append(d.leaves, leaf))
		d.note(diag.CodeEdited, 0, "set %s to %s", leaf.Key, leaf.Value)
	case d.leaves[i].Value != leaf.Value:
		d.note(diag.CodeEdited, d.leaves[i].Line(), "changed %s from %s to %s", leaf.Key, d.leaves[i].Value, leaf.Value)
		d.leaves[i] = leaf
	}
}

// dropReserve does to the user's own orders what the next read would, once an edit disables reserve.
func (d *draft) dropReserve() {
	if !overlay.DisablesReserve(d.leaves) {
		return
	}
	for i, leaf := range d.leaves {
		if leaf.Shape.Kind == contract.Candidates && !leaf.IsShipped() && slices.Contains(leaf.List, contract.Reserve) {
			d.leaves[i], d.lossy = overlay.ListLeaf(leaf.Path, overlay.WithoutReserve(leaf.List)), true
			d.note(diag.CodeMigrated, leaf.Line(), "%s: removed reserve, which this file disables", leaf.Key)
		}
	}
}
