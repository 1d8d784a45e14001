// Package policy holds a config's effective values as they were decoded, each with its place.
// Deciding reads them here by pointer, so it copies and parses nothing.
//
// Nothing may modify a table once its config is built.
package policy

import (
	"cmp"
	"slices"

	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
)

// Entry is one layer's value for one key, on top of the entry that it shadows.
// A nil Entry is a key that no layer sets.
type Entry struct {
	Leaf       *overlay.Leaf
	Rank, Path string
	Line       int
	Shadows    *Entry
	// Own is what the layer itself set, if Leaf joins that with the lists of lower layers.
	Own *overlay.Leaf
	// Marked says that the calling program marked the layer as someone else's.
	Marked bool
}

// IsUntrusted reports whether a command that e sets needs trust.
func (e *Entry) IsUntrusted() bool { return e.Marked || contract.InProject(e.Rank) }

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

// Table holds the effective entries.
type Table struct {
	Sections     [][]*Entry        // at and below each of contract.Keys, in canonical order
	Index        map[string]*Entry // by dotted key
	adapters     map[string]*Adapter
	requirements map[string]*Requirement

	// The top-level keys that routing reads by name.
	Consultant, Delegation, Parallel, MCP *Entry
	Provider, Profile, Reserve, ModelMode *Entry
	OverflowLanes, DefaultEffort, Denied  *Entry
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
	dotted := append(make([]byte, 0, 128), key...) // on the stack, unless the names are very long
	for _, name := range names {
		dotted = append(append(dotted, '.'), name...)
	}
	return t.Index[string(dotted)]
}

// Adapter is what the layers set for one adapter that bears on routing.
type Adapter struct {
	Command, Vendor, Model, OverflowModel *Entry
	// Untrusted is an entry of an untrusted layer that sets its command or any of its arguments, or nil.
	Untrusted *Entry
}

// Adapter returns the entries of an adapter. It is never nil.
func (t *Table) Adapter(name string) *Adapter {
	if a := t.adapters[name]; a != nil {
		return a
	}
	return &unset
}

var unset Adapter

// UntrustedCommand returns an entry of an untrusted layer that shapes a provider's command line, or nil.
func (t *Table) UntrustedCommand(provider string, isWrapper bool) *Entry {
	switch {
	case !isWrapper:
		return t.Adapter(provider).Untrusted
	case t.Reserve.IsUntrusted():
		return t.Reserve
	default:
		return nil
	}
}

// Owner names whose a command is, if e is what [Table.UntrustedCommand] returned for it.
// It is "" for the project.
func (e *Entry) Owner() string {
	if e == nil || !e.Marked {
		return ""
	}
	return cmp.Or(e.Path, "someone else's layer")
}

// Arrange completes a table whose Index is filled, from its entries in canonical order.
func (t *Table) Arrange(entries []*Entry) {
	t.Sections = make([][]*Entry, len(contract.Keys))
	start := 0
	for i, e := range entries {
		if t.Sections[e.Leaf.Top] == nil {
			start = i
		}
		t.Sections[e.Leaf.Top] = entries[start : i+1]
	}
	t.Consultant = t.Top(contract.KeyConsultant)
	t.Delegation = t.Top(contract.KeyDelegation)
	t.Parallel = t.Top(contract.KeyParallel)
	t.MCP = t.Top(contract.KeyMCP)
	t.Provider = t.Top(contract.KeyProvider)
	t.Profile = t.Top(contract.KeyProfile)
	t.Reserve = t.Top(contract.KeyReserve)
	t.ModelMode = t.Top(contract.KeyModelMode)
	t.OverflowLanes = t.Top(contract.KeyOverflowLanes)
	t.DefaultEffort = t.Top(contract.KeyDefaultEffort)
	t.Denied = t.Top(contract.KeyDenied)
	t.groupAdapters()
	t.groupRequirements()
}

func (t *Table) groupAdapters() {
	for _, e := range t.Section(contract.KeyAdapters) {
		name, field := e.Leaf.Names[0], e.Leaf.Names[1]
		if t.adapters == nil {
			t.adapters = map[string]*Adapter{}
		}
		if t.adapters[name] == nil {
			t.adapters[name] = new(Adapter)
		}
		a := t.adapters[name]
		switch field {
		case contract.FieldCommand:
			a.Command = e
		case contract.FieldVendor:
			a.Vendor = e
		case contract.FieldModel:
			a.Model = e
		case contract.FieldOverflowModel:
			a.OverflowModel = e
		}
		if e.IsUntrusted() && slices.Contains(contract.CommandFields, field) && a.Untrusted.Owner() == "" {
			a.Untrusted = e
		}
	}
}

// Holder is embedded in a config. It lets this module reach the table, and adds nothing to the config's API.
type Holder struct{ own Table }

func (h *Holder) table() *Table { return &h.own }

// Of returns the table of a config.
func Of(config interface{ table() *Table }) *Table { return config.table() }
