package agentsmode

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/policy"
)

type entry = policy.Entry

func sourceOf(e *entry) Source { return Source{Rank: Rank(e.Rank), Path: e.Path, Line: e.Line} }

func leafOf(e *entry) Leaf { return Leaf{Key: e.Leaf.Key, Value: e.Leaf.Value, Source: sourceOf(e)} }

func rankOrder(a, b Rank) int {
	return slices.Index(contract.Ranks, string(a)) - slices.Index(contract.Ranks, string(b))
}

// build stacks the layers on the defaults, the lowest first.
func (b *builder) build() (*Config, error) {
	b.checkAdapterNames()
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
	c := &Config{location: b.location, files: b.files, diags: b.diags}
	table := c.table()
	table.Index = make(map[string]*entry, size)
	keys := c.stack(make([]string, 0, size), defaults, entry{Rank: contract.RankDefaults})
	builtIn := len(keys)
	keys = c.stack(keys, b.ownLaneCounts(), entry{Rank: contract.RankDefaults})
	for _, layer := range slices.Backward(b.layers) {
		source := entry{Rank: string(layer.rank), Path: layer.Doc.Path, Marked: layer.untrusted}
		keys = c.stack(keys, layer.Leaves, source)
		c.stackUnknown(layer.Unknown, source)
		layer.Release()
	}
	c.entries = make([]*entry, len(keys))
	for i, key := range keys {
		c.entries[i] = table.Index[key]
	}
	if len(keys) > builtIn {
		c.tidy()
	}
	table.Arrange(c.entries)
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

// stack puts a layer's leaves on top, each in a copy of source, and appends the keys that are new.
func (c *Config) stack(keys []string, leaves []overlay.Leaf, source entry) []string {
	index := c.table().Index
	entries := make([]entry, len(leaves))
	for i := range leaves {
		leaf := &leaves[i]
		if leaf.Key == contract.KeyClaudeProfile && c.location.Host != HostCodex {
			continue
		}
		below := index[leaf.Key]
		entries[i] = source
		entries[i].Leaf, entries[i].Line, entries[i].Shadows = leaf, leaf.Line(), below
		index[leaf.Key] = &entries[i]
		if below == nil {
			keys = append(keys, leaf.Key)
		} else if contract.Keys[leaf.Top].Strictest {
			index[leaf.Key] = entries[i].Bind()
		}
	}
	return keys
}

// tidy drops the empty maps that another layer fills, and restores canonical order.
func (c *Config) tidy() {
	occupied := overlay.Occupancy{}
	if slices.ContainsFunc(c.entries, func(e *entry) bool { return e.Leaf.IsMap() }) {
		for _, e := range c.entries {
			occupied.Add(e.Leaf.Path)
		}
	}
	c.entries = slices.DeleteFunc(c.entries, func(e *entry) bool {
		filled := occupied.Fills(*e.Leaf)
		if filled {
			delete(c.table().Index, e.Leaf.Key)
		}
		return filled
	})
	overlay.Sort(c.entries, func(e *entry) *overlay.Path { return &e.Leaf.Path },
		func(depth int, a, b *overlay.Path) int { return strings.Compare(a.Names[depth], b.Names[depth]) })
}

func digest(entries []*entry) string {
	const chunk = 1024
	hash, text := sha256.New(), make([]byte, 0, 2*chunk)
	for i, e := range entries {
		text = append(append(text, e.Leaf.Key...), 0)
		text = append(append(text, e.Leaf.Value...), 0)
		if len(text) > chunk || i == len(entries)-1 {
			hash.Write(text)
			text = text[:0]
		}
	}
	return hex.EncodeToString(hash.Sum(text)[:8])
}
