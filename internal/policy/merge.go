package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
)

// Add puts a layer's leaves on top, each in a copy of source. [Table.Arrange] must follow the last layer.
func (t *Table) Add(leaves []overlay.Leaf, source Entry) {
	entries := make([]Entry, len(leaves))
	for i := range leaves {
		leaf, e := &leaves[i], &entries[i]
		if leaf.Key == contract.KeyClaudeProfile && t.At.Host != contract.Codex {
			continue
		}
		*e = source
		e.Leaf, e.Line, e.Shadows = leaf, leaf.Line(), t.Index[leaf.Key]
		if e.Shadows == nil {
			t.Entries = append(t.Entries, e)
		}
		t.Index[leaf.Key] = e.bind()
	}
}

// bind returns the entry in force once e is put on top of those that it shadows. For a key whose
// strictest value counts, the one that binds comes first, and the others follow, the highest first.
func (e *Entry) bind() *Entry {
	low := e.Shadows
	if low == nil || !contract.Keys[e.Leaf.Top].Strictest {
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
		both.Leaf, both.own = leaf, e.Leaf
		return &both
	}
}

// WithRequirements returns a copy of t with the strictest keys of another table below its own.
func (t Table) WithRequirements(other *Table) Table {
	t.Index = maps.Clone(t.Index)
	for _, e := range other.Entries {
		if contract.Keys[e.Leaf.Top].Strictest {
			t.Index[e.Leaf.Key] = t.Index[e.Leaf.Key].over(e)
		}
	}
	t.Entries = slices.Collect(maps.Values(t.Index))
	t.Arrange(0)
	return t
}

// over is [Entry.bind] for the entries of two configs, and changes neither. e may be nil.
func (e *Entry) over(low *Entry) *Entry {
	if e == nil {
		return low
	}
	high := *e
	below := *e.Shadows.over(low)
	high.Leaf, high.own, high.Shadows = e.AsSet(), nil, &below
	return high.bind()
}

// Arrange completes a table whose Entries has some entry of each key in Index.
// The first few of them are known to be in canonical order.
func (t *Table) Arrange(inOrder int) {
	for i, e := range t.Entries {
		t.Entries[i] = t.Index[e.Leaf.Key]
	}
	if len(t.Entries) > inOrder {
		overlay.Sort(t.Entries, func(e *Entry) *overlay.Path { return &e.Leaf.Path },
			func(depth int, a, b *overlay.Path) int { return strings.Compare(a.Names[depth], b.Names[depth]) })
		t.dropFilledMaps()
	}
	t.Sections = make([][]*Entry, len(contract.Keys))
	text, start := make([]byte, 0, 4<<10), 0
	for i, e := range t.Entries {
		if t.Sections[e.Leaf.Top] == nil {
			start = i
		}
		t.Sections[e.Leaf.Top] = t.Entries[start : i+1]
		text = append(append(text, e.Leaf.Key...), 0)
		text = append(append(text, e.Leaf.Value...), 0)
	}
	sum := sha256.Sum256(text)
	t.Digest = hex.EncodeToString(sum[:8])
}

// dropFilledMaps drops each empty map that another layer fills. In canonical order its entries follow it.
func (t *Table) dropFilledMaps() {
	for i := len(t.Entries) - 2; i >= 0; i-- {
		leaf := t.Entries[i].Leaf
		if leaf.IsMap() && leaf.Holds(t.Entries[i+1].Leaf.Path) {
			delete(t.Index, leaf.Key)
			t.Entries = slices.Delete(t.Entries, i, i+1)
		}
	}
}
