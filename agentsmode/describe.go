package agentsmode

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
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
	unknown := c.Unknown()
	top, isUnknown := c.ownTop(key)
	if key != "" && !isUnknown {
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
	if key != "" {
		values, _ = narrow(values, key)
		maps.DeleteFunc(unknown, func(name string, _ json.RawMessage) bool { return !isUnknown || name != top.Key })
	}
	if below, ok := strings.CutPrefix(key, top.Key+"."); ok && isUnknown {
		unknown[top.Key], _ = narrow(unknown[top.Key], below)
	}
	d := Description{
		Location:    c.Location(),
		NoFile:      c.NoFile(),
		Leaves:      c.Leaves(key),
		Values:      values,
		Sources:     map[string]Origin{},
		Unknown:     unknown,
		Files:       c.Files(),
		Diagnostics: append(c.Warnings(), c.Migrations()...),
	}
	for _, leaf := range d.Leaves {
		d.Sources[leaf.Key] = c.Origin(leaf.Key)
	}
	for _, name := range slices.Sorted(maps.Keys(unknown)) {
		d.addOwn(c.unknown[name], cmp.Or(key, name))
	}
	return d, nil
}

// addOwn adds the leaves at or below a key of the calling program's.
func (d *Description) addOwn(top foreign, key string) {
	value, ok := top.Find(key)
	if !ok || top.posesAsOurs {
		return
	}
	d.Sources[top.Key] = originOf(ownEntry(top.Value))
	for _, leaf := range value.Leaves() {
		e := ownEntry(leaf)
		d.Leaves = append(d.Leaves, leafOf(e))
		d.Sources[leaf.Key] = originOf(e)
	}
}

// Value returns the JSON at a key, which is spelled as in Leaves. It is nil if d has nothing there.
func (d Description) Value(key string) json.RawMessage {
	if _, value := narrow(d.Values, key); value != nil {
		return value
	}
	_, value := narrowMembers(d.Unknown, key)
	return value
}

// narrow returns a JSON object with nothing but a dotted key left in it, and that key's value.
func narrow(object json.RawMessage, key string) (narrowed, value json.RawMessage) {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(object, &members) // anything else has no members
	return narrowMembers(members, key)
}

func narrowMembers(members map[string]json.RawMessage, key string) (narrowed, value json.RawMessage) {
	// A name may hold dots, as a lane's does, so the longest is tried first.
	if whole, ok := members[key]; ok {
		return objectOf(key, whole), whole
	}
	narrowed = json.RawMessage("{}")
	for end := strings.LastIndex(key, "."); end >= 0 && value == nil; end = strings.LastIndex(key[:end], ".") {
		if member, ok := members[key[:end]]; ok {
			narrowed, value = narrow(member, key[end+1:])
			narrowed = objectOf(key[:end], narrowed)
		}
	}
	return narrowed, value
}

func objectOf(name string, value json.RawMessage) json.RawMessage {
	object, _ := json.Marshal(map[string]json.RawMessage{name: value}) // the value was JSON before
	return object
}
