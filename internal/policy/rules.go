package policy

import (
	"slices"

	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
)

// Requirement is the entries that bind one lane. Any of them may be nil.
type Requirement struct{ Opinions, Vendors, Paths, FailOn *Entry }

// Requirement returns what a lane requires, or nil.
func (t *Table) Requirement(lane string) *Requirement {
	field := func(name string) *Entry { return t.Below(contract.KeyRequirements, lane, name) }
	r := Requirement{field(contract.FieldOpinions), field(contract.FieldVendors), field(contract.FieldPaths), field(contract.FieldFailOn)}
	if r == (Requirement{}) {
		return nil
	}
	found := r // only this copy goes to the heap
	return &found
}

// Entries returns those that are set.
func (r *Requirement) Entries() []*Entry {
	return slices.DeleteFunc([]*Entry{r.Opinions, r.Vendors, r.Paths, r.FailOn}, func(e *Entry) bool { return e == nil })
}

// Least returns the entry that decides the fewest opinions, or nil. Each vendor takes an opinion.
func (r *Requirement) Least() *Entry {
	if r == nil {
		return nil
	}
	if r.Opinions == nil || r.Vendors.Count() > r.Opinions.Count() {
		return r.Vendors
	}
	return r.Opinions
}

// Lacks returns the items of other's list that are not in e's.
func (e *Entry) Lacks(other *Entry) []string { return overlay.Without(other.List(), e.List()) }

// IsAsStrictAs reports whether e demands all that other does, for a key whose strictest value counts.
func (e *Entry) IsAsStrictAs(other *Entry) bool {
	return other == nil || e != nil && overlay.Stricter(e.Leaf, other.Leaf) == e.Leaf
}

// Listing returns the entry of the layer that puts an item into a merged list, or nil.
func (e *Entry) Listing(item string) *Entry {
	for ; e != nil; e = e.Shadows {
		if slices.Contains(e.AsSet().List, item) {
			return e
		}
	}
	return nil
}

// Denial returns the entry that denies a candidate, its provider, or the built-in provider that its command
// starts. It is nil if none does. wrapper is the command of reserve's wrapper, if it has one.
func (t *Table) Denial(candidate, provider, wrapper string) *Entry {
	denied := t.Top(contract.KeyDenied)
	if denied == nil {
		return nil
	}
	names := []string{candidate, provider, adapter.Starting(wrapper, "")}
	if command := t.Adapter(provider, contract.FieldCommand).List(); len(command) > 0 {
		names = append(names, adapter.Starting(command[0], ""))
	}
	if wrapper == contract.WrapperCommand(contract.ReserveWrapper) {
		names = append(names, contract.ReserveProvider)
	}
	for _, name := range names {
		if e := denied.Listing(name); e != nil {
			return e
		}
	}
	return nil
}

// Shared returns the entry of the project's shared file that e overrules, if e is in a personal file.
func (e *Entry) Shared() *Entry {
	if e == nil || e.Shadows == nil || e.Rank != contract.RankLocal && e.Rank != contract.RankLocalLegacy {
		return nil
	}
	return e.From(contract.RankSharedProject)
}

// From returns e, or the first entry that it shadows, that has a rank. It is nil if none has.
func (e *Entry) From(rank string) *Entry {
	for e != nil && e.Rank != rank {
		e = e.Shadows
	}
	return e
}
