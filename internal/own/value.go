// Package own reads the keys that belong to the calling program, through all the layers that set them.
package own

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// Setting is what one layer gives a key.
type Setting struct {
	Node       *yamlsrc.Node
	Rank, Path string
	Line       int
}

// Value is a key and its settings, the highest first. Maps merge, and anything else replaces.
// A null leaves the key to the layers below.
type Value struct {
	Key      string
	Settings []Setting
}

// Over returns v with a higher layer's setting on top.
func (v Value) Over(s Setting) Value {
	switch {
	case len(v.Settings) == 0 || v.Top().Node.Kind == yamlsrc.Null && s.Node.Kind != yamlsrc.Null:
		v.Settings = []Setting{s}
	case s.Node.Kind != yamlsrc.Null:
		v.Settings = append([]Setting{s}, v.Settings...)
	}
	return v
}

// Top returns the highest setting.
func (v Value) Top() Setting { return v.Settings[0] }

// Entries returns the entries of a map, those of the highest layer first.
func (v Value) Entries() []Value {
	maps := v.Settings
	if end := slices.IndexFunc(maps, func(s Setting) bool { return s.Node.Kind != yamlsrc.Map }); end >= 0 {
		maps = maps[:end]
	}
	var entries []Value
	position := map[string]int{}
	for _, s := range maps {
		for _, pair := range s.Node.Pairs {
			name := pair.Key.Name()
			if _, seen := position[name]; !seen {
				position[name] = len(entries)
				entries = append(entries, Value{Key: v.Key + "." + name})
			}
		}
	}
	for _, s := range slices.Backward(maps) {
		for _, pair := range s.Node.Pairs {
			entry := &entries[position[pair.Key.Name()]]
			*entry = entry.Over(Setting{pair.Value, s.Rank, s.Path, pair.Key.Line})
		}
	}
	return entries
}

// nameOf returns the name of one of v's entries.
func (v Value) nameOf(entry Value) string { return entry.Key[len(v.Key)+1:] }

// items returns the items of a list.
func (v Value) items() []Value {
	top := v.Top()
	items := make([]Value, len(top.Node.Items))
	for i, item := range top.Node.Items {
		items[i] = Value{fmt.Sprintf("%s[%d]", v.Key, i), []Setting{{item, top.Rank, top.Path, max(item.Line, top.Line)}}}
	}
	return items
}

// Find returns the value at a dotted key, which is v's or lies below it. A name may hold dots too.
func (v Value) Find(key string) (Value, bool) {
	if key == v.Key {
		return v, true
	}
	if !strings.HasPrefix(key, v.Key+".") {
		return Value{}, false
	}
	for _, entry := range v.Entries() {
		if found, ok := entry.Find(key); ok {
			return found, true
		}
	}
	return Value{}, false
}

// Leaves returns each scalar, list and empty map at or below v.
func (v Value) Leaves() []Value {
	entries := v.Entries()
	if len(entries) == 0 {
		return []Value{v}
	}
	var leaves []Value
	for _, entry := range entries {
		leaves = append(leaves, entry.Leaves()...)
	}
	return leaves
}

// Merged returns the effective value.
func (v Value) Merged() *yamlsrc.Node {
	top := v.Top().Node
	if top.Kind != yamlsrc.Map || len(v.Settings) == 1 {
		return top
	}
	merged := &yamlsrc.Node{Kind: yamlsrc.Map}
	for _, entry := range v.Entries() {
		merged.Pairs = append(merged.Pairs, yamlsrc.Pair{Key: yamlsrc.String(v.nameOf(entry)), Value: entry.Merged()})
	}
	return merged
}

// JSON returns the effective value as JSON.
func (v Value) JSON() json.RawMessage { return v.Merged().JSON() }

// Fingerprint writes the effective value in a form that depends neither on layers nor on the order of a map.
func (v Value) Fingerprint(w io.Writer) {
	switch v.Top().Node.Kind {
	case yamlsrc.Map:
		entries := v.Entries()
		slices.SortFunc(entries, func(a, b Value) int { return strings.Compare(a.Key, b.Key) })
		fingerprintAll(w, "map", slices.DeleteFunc(entries, Value.IsNull))
	case yamlsrc.List:
		fingerprintAll(w, "list", v.items())
	default:
		fmt.Fprintf(w, "%q %s\n", v.Top().Node.Text, v.JSON()) // 007 and 7 are one number, but two strings
	}
}

func fingerprintAll(w io.Writer, kind string, values []Value) {
	fmt.Fprintf(w, "%s of %d\n", kind, len(values))
	for _, v := range values {
		fmt.Fprintf(w, "%q ", v.Key)
		v.Fingerprint(w)
	}
}

// IsNull reports whether no layer gives the key a value.
func (v Value) IsNull() bool { return len(v.Settings) == 0 || v.Top().Node.Kind == yamlsrc.Null }
