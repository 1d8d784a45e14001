package agentsmode

import (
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
	// Leaves holds our values in canonical order, then the unknown keys by name.
	// It is empty if no layer sets the key.
	Leaves []Leaf `json:"leaves,omitempty"`
	// Values is the JSON of [Settings], with nothing but the key left in it.
	Values json.RawMessage `json:"values"`
	// Sources holds the origin of each leaf, by its key.
	Sources map[string]Origin `json:"sources"`
	// Unknown is [Config.Unknown], with nothing but the key left in it.
	Unknown map[string]json.RawMessage `json:"unknown"`
	// Files is [Config.Files].
	Files []File `json:"files"`
	// Diagnostics holds the warnings of the whole config, then its migrations.
	Diagnostics diag.List `json:"diagnostics"`
}

// Describe returns the effective values at or below a key, or all of them for "".
// The key is one of ours, whether or not a layer sets it, or one of [Config.Unknown].
// Any other is an error.
func (c *Config) Describe(key string) (Description, error) {
	unknown := c.Unknown()
	if _, isUnknown := unknown[key]; key != "" && !isUnknown {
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
		maps.DeleteFunc(unknown, func(name string, _ json.RawMessage) bool { return name != key })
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
	for _, name := range slices.Sorted(maps.Keys(unknown)) {
		leaf, _ := c.Lookup(name)
		d.Leaves = append(d.Leaves, leaf)
	}
	for _, leaf := range d.Leaves {
		d.Sources[leaf.Key] = c.Origin(leaf.Key)
	}
	return d, nil
}

// Value returns the JSON at a key, which is spelled as in Leaves. It is nil if d has nothing there.
func (d Description) Value(key string) json.RawMessage {
	if _, value := narrow(d.Values, key); value != nil {
		return value
	}
	return d.Unknown[key]
}

// narrow returns a JSON object with nothing but a dotted key left in it, and that key's value.
func narrow(object json.RawMessage, key string) (narrowed, value json.RawMessage) {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(object, &members) // anything else has no members

	// A lane's name holds dots, so the whole key is tried first.
	if whole, ok := members[key]; ok {
		return objectOf(key, whole), whole
	}
	name, rest, _ := strings.Cut(key, ".")
	member, ok := members[name]
	if !ok {
		return json.RawMessage("{}"), nil
	}
	narrowed, value = narrow(member, rest)
	return objectOf(name, narrowed), value
}

func objectOf(name string, value json.RawMessage) json.RawMessage {
	object, _ := json.Marshal(map[string]json.RawMessage{name: value}) // the value was JSON before
	return object
}
