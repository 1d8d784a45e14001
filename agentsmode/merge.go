package agentsmode

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// entry is one layer's value for one key, on top of the entry that it shadows.
type entry struct {
	leaf    *overlay.Leaf
	source  Source
	shadows *entry
}

func (e *entry) public() Leaf { return Leaf{Key: e.leaf.Key, Value: e.leaf.Value, Source: e.source} }

// foreign is the merged value of a key that is not ours.
type foreign struct {
	value       *yamlsrc.Node
	top         *entry
	posesAsOurs bool // its name is the dotted key of a leaf of ours
}

func rankOrder(a, b Rank) int {
	return slices.Index(contract.Ranks, string(a)) - slices.Index(contract.Ranks, string(b))
}

// build stacks the layers on the defaults, the lowest first.
func (b *builder) build() (*Config, error) {
	if err := b.diags.Err(); err != nil {
		return nil, err
	}
	slices.SortStableFunc(b.layers, func(x, y decodedLayer) int { return rankOrder(x.rank, y.rank) })
	slices.SortStableFunc(b.files, func(x, y File) int { return rankOrder(x.Rank, y.Rank) })

	defaults := overlay.Defaults()
	size := len(defaults)
	for _, layer := range b.layers {
		size = max(size, len(layer.Leaves))
	}
	c := &Config{location: b.location, files: b.files, diags: b.diags, index: make(map[string]*entry, size)}
	keys := c.stack(make([]string, 0, size), defaults, Source{Rank: RankDefaults})
	builtIn := len(keys)
	keys = c.stack(keys, b.ownLaneCounts(), Source{Rank: RankDefaults})
	for _, layer := range slices.Backward(b.layers) {
		source := Source{Rank: layer.rank, Path: layer.Doc.Path}
		keys = c.stack(keys, layer.Leaves, source)
		c.stackUnknown(layer.Unknown, source)
		layer.Release()
	}
	c.entries = make([]*entry, len(keys))
	for i, key := range keys {
		c.entries[i] = c.index[key]
	}
	if len(keys) > builtIn {
		c.tidy()
	}
	c.sections = make([][]*entry, len(contract.Keys))
	start := 0
	for i, e := range c.entries {
		if c.sections[e.leaf.Top] == nil {
			start = i
		}
		c.sections[e.leaf.Top] = c.entries[start : i+1]
	}
	c.digest = digest(c.entries)
	return c, nil
}

// ownLaneCounts returns the default count of each lane that the layers add.
func (b *builder) ownLaneCounts() []overlay.Leaf {
	lanes := map[string]bool{}
	for _, layer := range b.layers {
		for i := range layer.Leaves {
			if leaf := &layer.Leaves[i]; leaf.Shape.Kind == contract.Candidates && contract.LaneIndex(leaf.Names[1]) < 0 {
				lanes[leaf.Names[1]] = true
			}
		}
	}
	counts, parent := make([]overlay.Leaf, 0, len(lanes)), overlay.TopPath(contract.KeyCounts)
	for lane := range lanes {
		counts = append(counts, overlay.Leaf{Path: parent.Child(lane), Value: "1"})
	}
	return counts
}

// stack puts a layer's leaves on top, and appends the keys that are new.
func (c *Config) stack(keys []string, leaves []overlay.Leaf, source Source) []string {
	entries := make([]entry, len(leaves))
	for i := range leaves {
		leaf := &leaves[i]
		if leaf.Key == contract.KeyClaudeProfile && c.location.Host != HostCodex {
			continue
		}
		source.Line = leaf.Line()
		entries[i] = entry{leaf: leaf, source: source, shadows: c.index[leaf.Key]}
		if c.index[leaf.Key] = &entries[i]; entries[i].shadows == nil {
			keys = append(keys, leaf.Key)
		}
	}
	return keys
}

func (c *Config) stackUnknown(pairs []yamlsrc.Pair, source Source) {
	if len(pairs) > 0 && c.unknown == nil {
		c.unknown = map[string]foreign{}
	}
	for _, pair := range pairs {
		name, value := pair.Key.Name(), pair.Value
		below, shadowed := c.unknown[name]
		if shadowed {
			if value.Kind == yamlsrc.Null {
				continue
			}
			value = overlay.MergeUnknown(value, below.value)
		}
		source.Line = pair.Key.Line
		leaf := &overlay.Leaf{Path: overlay.Path{Key: name}, Value: value.Name()}
		c.unknown[name] = foreign{value, &entry{leaf: leaf, source: source, shadows: below.top}, overlay.IsBelowOurs(name)}
	}
}

// tidy drops the empty maps that another layer fills, and restores canonical order.
func (c *Config) tidy() {
	occupied := overlay.Occupancy{}
	if slices.ContainsFunc(c.entries, func(e *entry) bool { return e.leaf.IsMap() }) {
		for _, e := range c.entries {
			occupied.Add(e.leaf.Path)
		}
	}
	c.entries = slices.DeleteFunc(c.entries, func(e *entry) bool {
		filled := occupied.Fills(*e.leaf)
		if filled {
			delete(c.index, e.leaf.Key)
		}
		return filled
	})
	overlay.Sort(c.entries, func(e *entry) *overlay.Path { return &e.leaf.Path },
		func(depth int, a, b *overlay.Path) int { return strings.Compare(a.Names[depth], b.Names[depth]) })
}

func digest(entries []*entry) string {
	const chunk = 1024
	hash, text := sha256.New(), make([]byte, 0, 2*chunk)
	for i, e := range entries {
		text = append(append(text, e.leaf.Key...), 0)
		text = append(append(text, e.leaf.Value...), 0)
		if len(text) > chunk || i == len(entries)-1 {
			hash.Write(text)
			text = text[:0]
		}
	}
	return hex.EncodeToString(hash.Sum(text)[:8])
}
