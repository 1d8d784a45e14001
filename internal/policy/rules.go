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
func (t *Table) Requirement(lane string) *Requirement { return t.requirements[lane] }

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

func (t *Table) groupRequirements() {
	for _, e := range t.Section(contract.KeyRequirements) {
		lane, field := e.Leaf.Names[0], e.Leaf.Names[1]
		if t.requirements == nil {
			t.requirements = map[string]*Requirement{}
		}
		if t.requirements[lane] == nil {
			t.requirements[lane] = new(Requirement)
		}
		switch r := t.requirements[lane]; field {
		case contract.FieldOpinions:
			r.Opinions = e
		case contract.FieldVendors:
			r.Vendors = e
		case contract.FieldPaths:
			r.Paths = e
		case contract.FieldFailOn:
			r.FailOn = e
		}
	}
}

// Bind returns the entry in force once e is put on top of those that it shadows, for a key whose
// strictest value counts. The one that binds comes first, and the others follow, the highest first.
func (e *Entry) Bind() *Entry {
	low := e.Shadows
	if low == nil {
		return e
	}
	switch leaf := overlay.Stricter(e.Leaf, low.Leaf); leaf {
	case e.Leaf:
		return e
	case low.Leaf:
		e.Shadows, low.Shadows = low.Shadows, e
		return low
	default:
		both := *e
		both.Leaf, both.Own = leaf, e.Leaf
		return &both
	}
}

// Over is [Entry.Bind] for the entries of two configs, and changes neither. e may be nil.
func (e *Entry) Over(low *Entry) *Entry {
	if e == nil {
		return low
	}
	high := *e
	if e.Own != nil {
		high.Leaf, high.Own = e.Own, nil
	}
	below := *e.Shadows.Over(low)
	high.Shadows = &below
	return high.Bind()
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
		own := e.Leaf
		if e.Own != nil {
			own = e.Own
		}
		if slices.Contains(own.List, item) {
			return e
		}
	}
	return nil
}

// Denial returns the entry that denies a candidate, its provider, or the built-in provider that its command
// starts. It is nil if none does. wrapper is the command of reserve's wrapper, if it has one.
func (t *Table) Denial(candidate, provider, wrapper string) *Entry {
	names := []string{candidate, provider, adapter.Starting(wrapper, "")}
	if command := t.Adapter(provider).Command.List(); len(command) > 0 {
		names = append(names, adapter.Starting(command[0], ""))
	}
	if wrapper == contract.WrapperCommand(contract.ReserveWrapper) {
		names = append(names, contract.ReserveProvider)
	}
	for _, name := range names {
		if e := t.Denied.Listing(name); e != nil {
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
	for e != nil && e.Rank != contract.RankSharedProject {
		e = e.Shadows
	}
	return e
}
