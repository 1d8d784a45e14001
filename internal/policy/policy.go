// Package policy holds a config's effective values as they were decoded, each with its place.
// Deciding reads them here by pointer, so it copies and parses nothing.
//
// Nothing may modify a table once its config is built.
package policy

import (
	"cmp"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/own"
)

// Entry is one layer's value for one key, on top of the entry that it shadows.
// A nil Entry is a key that no layer sets.
type Entry struct {
	Leaf       *overlay.Leaf
	Rank, Path string
	Line       int
	Shadows    *Entry
	// own is what the layer itself set, if Leaf joins that with the lists of lower layers.
	own *overlay.Leaf
	// Marked says that the calling program marked the layer as someone else's.
	Marked bool
}

// IsUntrusted reports whether a command that e sets needs trust.
func (e *Entry) IsUntrusted() bool { return e.Marked || contract.InProject(e.Rank) }

// AsSet returns what e's layer itself set.
func (e *Entry) AsSet() *overlay.Leaf { return cmp.Or(e.own, e.Leaf) }

// Value returns a scalar's value, or "" if it is not set.
func (e *Entry) Value() string {
	if e == nil {
		return ""
	}
	return e.Leaf.Value
}

// List returns a list's items, or nil if it is not set.
func (e *Entry) List() []string {
	if e == nil {
		return nil
	}
	return e.Leaf.List
}

// Count returns a count of opinions, or 1 if it is not set.
func (e *Entry) Count() int {
	if e == nil {
		return 1
	}
	return e.Leaf.Count()
}

// Table is all that a config holds.
type Table struct {
	At     layout.Location
	Files  []File // the highest first
	Diags  diag.List
	Digest string

	Entries  []*Entry          // the effective ones, in canonical order
	Sections [][]*Entry        // those at and below each of contract.Keys
	Index    map[string]*Entry // by dotted key
	Own      own.Value         // the root of the keys that are not ours
}

// File is a file that was looked for, or given.
type File struct {
	layout.File
	Found bool
}

// Section returns the entries at and below a top-level key.
func (t *Table) Section(key string) []*Entry { return t.Sections[contract.KeyIndex(key)] }

// Top returns the entry of a top-level key that is no map.
func (t *Table) Top(key string) *Entry {
	if section := t.Section(key); len(section) > 0 {
		return section[0]
	}
	return nil
}

// Below returns the entry that some names lead to from a top-level key.
func (t *Table) Below(key string, names ...string) *Entry {
	if len(t.Section(key)) == 0 {
		return nil
	}
	dotted := append(make([]byte, 0, 128), key...) // on the stack, unless the names are very long
	for _, name := range names {
		dotted = append(append(dotted, '.'), name...)
	}
	return t.Index[string(dotted)]
}

// Under returns the entries at and below a path.
func (t *Table) Under(path overlay.Path) []*Entry {
	return slices.DeleteFunc(slices.Clone(t.Sections[path.Top]), func(e *Entry) bool { return !path.Holds(e.Leaf.Path) })
}

// Adapter returns one field of an adapter.
func (t *Table) Adapter(name, field string) *Entry { return t.Below(contract.KeyAdapters, name, field) }

// UntrustedCommand returns an entry of an untrusted layer that shapes a provider's command line, or nil.
// One of a marked layer goes first.
func (t *Table) UntrustedCommand(provider string, isWrapper bool) *Entry {
	reserve := t.Top(contract.KeyReserve)
	switch {
	case isWrapper && reserve.IsUntrusted():
		return reserve
	case isWrapper:
		return nil
	}
	var found *Entry
	for _, field := range contract.CommandFields {
		e := t.Adapter(provider, field)
		if e != nil && e.IsUntrusted() && found.Owner() == "" {
			found = e
		}
	}
	return found
}

// Owner names whose a command is, if e is what [Table.UntrustedCommand] returned for it.
// It is "" for the project.
func (e *Entry) Owner() string {
	if e == nil || !e.Marked {
		return ""
	}
	return cmp.Or(e.Path, "someone else's layer")
}

// Holder is embedded in a config. It lets this module reach the table, and adds nothing to the config's API.
type Holder struct{ own Table }

func (h *Holder) table() *Table { return &h.own }

// Of returns the table of a config.
func Of(config interface{ table() *Table }) *Table { return config.table() }
