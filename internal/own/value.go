// Package own reads the keys that belong to the calling program, through all the layers that set them.
package own

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/overlay"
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
// The root, which holds the top-level keys, has no Key.
type Value struct {
	Key, Name string // Name is the last part of Key, and may hold dots too
	Settings  []Setting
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

// maps returns the settings that merge: the maps above the highest value of another kind.
func (v Value) maps() []Setting {
	end := slices.IndexFunc(v.Settings, func(s Setting) bool { return s.Node.Kind != yamlsrc.Map })
	if end < 0 {
		return v.Settings
	}
	return v.Settings[:end]
}

// Entries returns the entries of a map, those of the highest layer first.
func (v Value) Entries() []Value {
	maps, prefix := v.maps(), ""
	if v.Key != "" {
		prefix = v.Key + "."
	}
	var entries []Value
	position := map[string]int{}
	for _, s := range maps {
		for _, pair := range s.Node.Pairs {
			name := pair.Key.Name()
			if _, seen := position[name]; !seen {
				position[name] = len(entries)
				entries = append(entries, Value{Key: prefix + name, Name: name})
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

// items returns the items of a list.
func (v Value) items() []Value {
	top := v.Top()
	items := make([]Value, len(top.Node.Items))
	for i, item := range top.Node.Items {
		items[i] = Value{Key: fmt.Sprintf("%s[%d]", v.Key, i), Settings: []Setting{{item, top.Rank, top.Path, max(item.Line, top.Line)}}}
	}
	return items
}

// Follow returns the way from v to a dotted key.
func (v Value) Follow(key string) (found []Value, missing []string) {
	return Follow(v, key, Value.Entries, func(entry Value) string { return entry.Name })
}

// Find returns the value at a dotted key below the root. It has no settings if no layer has the key.
// A top-level name that spells a dotted key of ours is not found, lest it pass for that.
func (v Value) Find(key string) Value {
	found, missing := v.Follow(key)
	if len(missing) > 0 || overlay.IsBelowOurs(found[0].Name) {
		return Value{}
	}
	return found[len(found)-1]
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

// Merged returns the effective value, which is null if no layer sets it.
func (v Value) Merged() *yamlsrc.Node {
	if len(v.Settings) == 0 {
		return &yamlsrc.Node{}
	}
	top := v.Top().Node
	if top.Kind != yamlsrc.Map || len(v.Settings) == 1 {
		return top
	}
	merged := &yamlsrc.Node{Kind: yamlsrc.Map}
	for _, entry := range v.Entries() {
		merged.Pairs = append(merged.Pairs, yamlsrc.Pair{Key: yamlsrc.String(entry.Name), Value: entry.Merged()})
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
