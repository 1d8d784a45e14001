package agentsmode

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/own"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/internal/typed"
)

// Config is the effective policy of one host in one project. It comes from
// [Load] or [New], never changes, and is safe to share between goroutines.
// Unless a function says otherwise, it panics on a nil or zero Config.
//
// A leaf's key is dotted, although lanes hold dots too:
// "externalOpinionCounts.review.security". Methods take keys in any spelling
// that a file may use.
type Config struct{ holder }

// holder is embedded under this name so that the field is not exported.
type holder = policy.Holder

func (c *Config) table() *policy.Table { return policy.Of(&c.holder) }

// Leaf is one value, and where it was set.
type Leaf struct {
	Key string `json:"key"`
	// Value is the text that [Settings.Set] takes: "force", "2", "claude, codex", "[]".
	Value string `json:"value"`
	Source
}

// Origin is where a leaf's effective value was set.
type Origin struct {
	Source
	// Shadows holds the values of the lower layers, the highest first. For a [Key.Strictest] key it
	// holds those of all the other layers, and Source is the one that binds, or the last to add to a list.
	Shadows []Leaf `json:"shadows"`
}

// File is a file that was looked for.
type File struct {
	Rank  Rank   `json:"rank"`
	Path  string `json:"path"`
	Found bool   `json:"found"`
}

// Host returns the host that the config is for.
func (c *Config) Host() Host { return Host(c.table().At.Host) }

// Location returns the host and the folders that the config was loaded for.
func (c *Config) Location() Location {
	at := &c.table().At
	return Location{
		Host: Host(at.Host), HostChoice: HostChoice(at.HostChoice), Inside: Provider(at.Inside),
		Project: at.Project, MainCheckout: at.MainCheckout, Home: at.Home, State: at.State,
	}
}

// Settings returns a copy of the effective values.
func (c *Config) Settings() Settings { return settingsOf(c.table().Entries) }

func settingsOf(entries []*policy.Entry) Settings {
	var s Settings
	for _, e := range entries {
		typed.Store(&s, *e.Leaf)
	}
	return s
}

// Adapter returns a copy of what the layers set under adapters for one provider.
// It holds nothing of what is built in.
func (c *Config) Adapter(name Provider) Adapter {
	path := overlay.TopPath(contract.KeyAdapters).Child(string(name))
	return settingsOf(c.table().Under(path)).Adapters[name]
}

// Lookup returns the effective leaf with a key, which may also be one of the
// [Config.Unknown] keys, or a dotted key below one. For a key of ours in canonical spelling
// it allocates nothing.
func (c *Config) Lookup(key string) (Leaf, bool) {
	e, value := c.find(key)
	switch {
	case e != nil:
		return leafOf(e), true
	case len(value.Settings) > 0:
		return ownLeaf(value), true
	default:
		return Leaf{}, false
	}
}

// find returns the entry of a key of ours, or else the value of a program's own.
func (c *Config) find(key string) (*policy.Entry, own.Value) {
	t := c.table()
	if e := t.Index[key]; e != nil || contract.KeyIndex(key) >= 0 {
		return e, own.Value{}
	}
	key = strings.Clone(key) // which keeps the caller's key off the heap on the path above
	path, err := overlay.ParsePath(key)
	if err != nil {
		return nil, t.Own.Find(key)
	}
	return t.Index[path.Key], own.Value{}
}

func leafOf(e *policy.Entry) Leaf {
	return Leaf{Key: e.Leaf.Key, Value: e.Leaf.Value, Source: Source{Rank: Rank(e.Rank), Path: e.Path, Line: e.Line}}
}

func ownLeaf(v own.Value) Leaf {
	top := v.Top()
	return Leaf{Key: v.Key, Value: v.Merged().Name(), Source: Source{Rank: Rank(top.Rank), Path: top.Path, Line: top.Line}}
}

// Origin returns where a leaf was set and what it shadows. The Rank is empty if no layer sets it.
func (c *Config) Origin(key string) Origin { return originOf(c.find(key)) }

// originOf takes what [Config.find] returns.
func originOf(e *policy.Entry, v own.Value) Origin {
	var layers []Leaf
	for ; e != nil; e = e.Shadows {
		leaf := leafOf(e)
		leaf.Value = e.AsSet().Value
		layers = append(layers, leaf)
	}
	for ; len(v.Settings) > 0; v.Settings = v.Settings[1:] {
		layers = append(layers, ownLeaf(v))
	}
	if len(layers) == 0 {
		return Origin{Shadows: []Leaf{}}
	}
	return Origin{Source: layers[0].Source, Shadows: layers[1:]}
}

// Leaves returns the effective leaves at or below a key, in canonical order.
// For "" it returns them all.
func (c *Config) Leaves(key string) []Leaf {
	entries := c.table().Entries
	if top := contract.KeyIndex(key); top >= 0 {
		entries = c.table().Sections[top]
	} else if key != "" {
		path, err := overlay.ParsePath(key)
		if err != nil {
			return nil
		}
		entries = c.table().Under(path)
	}
	leaves := slices.Grow([]Leaf(nil), len(entries))
	for _, e := range entries {
		leaves = append(leaves, leafOf(e))
	}
	return leaves
}

// Profiles returns the profiles that some layer defines, the shipped ones first.
func (c *Config) Profiles() []Profile {
	var profiles []Profile
	for _, e := range c.table().Section(contract.KeyProfiles) {
		profiles = append(profiles, Profile(e.Leaf.Names[0]))
	}
	return slices.Compact(profiles)
}

// Lanes returns the lanes that some profile has: the shipped ones, then the others by name.
func (c *Config) Lanes() []Lane {
	var shipped, own []Lane
	for _, lane := range contract.Lanes {
		shipped = append(shipped, Lane(lane.Name))
	}
	for _, e := range c.table().Section(contract.KeyProfiles) {
		if lane := e.Leaf.Lane(); lane != "" && contract.LaneIndex(lane) < 0 {
			own = append(own, Lane(lane))
		}
	}
	slices.Sort(own)
	return append(shipped, slices.Compact(own)...)
}

// Providers returns the built-in providers, then by name those that the adapters key gives a command.
func (c *Config) Providers() []Provider {
	var providers []Provider
	for _, name := range adapter.Names() {
		providers = append(providers, Provider(name))
	}
	for _, e := range c.table().Section(contract.KeyAdapters) {
		name := Provider(e.Leaf.Names[0])
		if e.Leaf.Names[1] == contract.FieldCommand && !slices.Contains(providers, name) {
			providers = append(providers, name)
		}
	}
	return providers
}

// Files returns every file that was looked for or given, the highest first.
func (c *Config) Files() []File {
	files := []File{}
	for _, f := range c.table().Files {
		files = append(files, File{Rank: Rank(f.Rank), Path: f.Path, Found: f.Found})
	}
	return files
}

// NoFile reports whether there was no file at all. Squad's file counts only if it sets an effort.
func (c *Config) NoFile() bool {
	squadCounts := slices.ContainsFunc(c.table().Entries, func(e *policy.Entry) bool { return e.From(contract.RankSquad) != nil })
	return !slices.ContainsFunc(c.Files(), func(f File) bool { return f.Found && (f.Rank != RankSquad || squadCounts) })
}

// Warnings returns what the layers hold that may not do what was meant.
func (c *Config) Warnings() diag.List { return c.table().Diags.Filter(diag.SeverityWarning) }

// Migrations returns a note for each old form that was read as its current one.
func (c *Config) Migrations() diag.List { return c.table().Diags.Filter(diag.SeverityNote) }

// Digest returns a short fingerprint of the effective values. It does not
// depend on which layer sets them, or on unknown keys.
func (c *Config) Digest() string { return c.table().Digest }
