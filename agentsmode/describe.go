package agentsmode

import (
	"encoding/json"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/jsonsrc"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/own"
)

// Description is the effective values at or below one key, and where they come from.
// Without Leaves, its JSON is that of `agentsmode show --json`.
type Description struct {
	Location
	// NoFile is [Config.NoFile].
	NoFile bool `json:"noFile"`
	// Leaves holds our values in canonical order, then those of the unknown keys, by their top-level name.
	// It is empty if no layer sets the key.
	Leaves []Leaf `json:"leaves,omitempty"`
	// Values is the JSON of [Settings], with nothing but the key left in it.
	Values json.RawMessage `json:"values"`
	// Sources holds the origin of each leaf and of each key in Unknown, by its key.
	Sources map[string]Origin `json:"sources"`
	// Unknown is [Config.Unknown], with nothing but the key left in it.
	Unknown map[string]json.RawMessage `json:"unknown"`
	// Files is [Config.Files].
	Files []File `json:"files"`
	// Diagnostics holds the warnings of the whole config, then its migrations.
	Diagnostics diag.List `json:"diagnostics"`
}

// Describe returns the effective values at or below a key, or all of them for "".
// The key is one of ours, whether or not a layer sets it, or is at or below one of
// [Config.Unknown]. Any other is an error.
func (c *Config) Describe(key string) (Description, error) {
	found, missing := c.table().Own.Follow(key)
	if key != "" && len(found) == 0 {
		canonical, err := ParseKey(key)
		if err != nil {
			return Description{}, err
		}
		key = canonical
	}
	values, err := json.Marshal(c.Settings())
	if err != nil {
		return Description{}, err
	}
	d := Description{
		Location:    c.Location(),
		NoFile:      c.NoFile(),
		Leaves:      c.Leaves(key),
		Values:      values,
		Sources:     map[string]Origin{},
		Unknown:     c.Unknown(),
		Files:       c.Files(),
		Diagnostics: append(c.Warnings(), c.Migrations()...),
	}
	for _, leaf := range d.Leaves {
		d.Sources[leaf.Key] = c.Origin(leaf.Key)
	}
	if key == "" {
		for _, top := range c.ownKeys() {
			d.addOwn(top, top)
		}
		return d, nil
	}
	if len(missing) == 0 {
		d.addOwn(found[0], found[len(found)-1])
	}
	ours, _ := narrow(membersOf(d.Values), key)
	d.Values = objectOf(ours)
	d.Unknown, _ = narrow(d.Unknown, key)
	return d, nil
}

// addOwn adds the leaves of a value that lies at or below a top-level key of the calling program's.
func (d *Description) addOwn(top, value own.Value) {
	if overlay.IsBelowOurs(top.Name) {
		return
	}
	d.Sources[top.Key] = originOf(nil, top)
	for _, leaf := range value.Leaves() {
		d.Leaves = append(d.Leaves, ownLeaf(leaf))
		d.Sources[leaf.Key] = originOf(nil, leaf)
	}
}

// Value returns the JSON at a key, which is spelled as in Leaves. It is nil if d has nothing there.
func (d Description) Value(key string) json.RawMessage {
	_, value := narrow(membersOf(d.Values), key)
	if value == nil {
		_, value = narrow(d.Unknown, key)
	}
	return value
}

// members is a JSON object.
type members = map[string]json.RawMessage

// narrow returns an object with nothing but a dotted key left in it, and that key's value.
func narrow(object members, key string) (narrowed members, value json.RawMessage) {
	entriesOf := func(m jsonsrc.Member) []jsonsrc.Member { return slices.Collect(jsonsrc.Members(m.Value)) }
	found, missing := own.Follow(jsonsrc.Member{Value: objectOf(object)}, key, entriesOf, func(m jsonsrc.Member) string { return m.Name })
	narrowed = members{}
	for i, m := range slices.Backward(found) {
		if i == len(found)-1 && len(missing) == 0 {
			narrowed, value = members{m.Name: m.Value}, m.Value
		} else {
			narrowed = members{m.Name: objectOf(narrowed)}
		}
	}
	return narrowed, value
}

func membersOf(object json.RawMessage) members {
	var m members
	_ = json.Unmarshal(object, &m) // anything else has no members
	return m
}

func objectOf(m members) json.RawMessage {
	object, _ := json.Marshal(m) // its values were JSON before
	return object
}
