package stack

import (
	"slices"

	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/own"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// Merge checks the layers, and puts them on the defaults, the lowest first. It fills the table of a new config.
func (s *Stack) Merge(t *policy.Table) error {
	t.At, t.Diags = s.At, s.Check(s.Adapters)
	if err := t.Diags.Err(); err != nil {
		return err
	}
	layers := slices.Clone(s.Layers)
	slices.SortStableFunc(layers, func(a, b Layer) int { return RankIndex(a.Rank) - RankIndex(b.Rank) })
	size := len(overlay.Defaults())
	for _, layer := range layers {
		size = max(size, len(layer.Leaves))
		if layer.IsFile {
			t.Files = append(t.Files, policy.File{File: layout.File{Rank: layer.Rank, Path: layer.Path}, Found: layer.Found})
		}
	}
	t.Index, t.Entries = make(map[string]*policy.Entry, size), make([]*policy.Entry, 0, size)
	t.Add(overlay.Defaults(), policy.Entry{Rank: contract.RankDefaults})
	builtIn := len(t.Entries)
	t.Add(s.ownLaneCounts(), policy.Entry{Rank: contract.RankDefaults})
	for _, layer := range slices.Backward(layers) {
		t.Add(layer.Leaves, policy.Entry{Rank: layer.Rank, Path: layer.Path, Marked: layer.Untrusted})
		if len(layer.Unknown) > 0 {
			root := &yamlsrc.Node{Kind: yamlsrc.Map, Pairs: layer.Unknown}
			t.Own = t.Own.Over(own.Setting{Node: root, Rank: layer.Rank, Path: layer.Path})
		}
		if s.Docs == nil {
			layer.Release()
		}
	}
	t.Arrange(builtIn)
	t.Diags = append(t.Diags, hiddenByFilling(t, layers)...)
	var err error
	t.Own, err = t.Own.Override(s.OverrideOwn)
	return err
}

// ownLaneCounts returns the default count of each lane that the layers add.
func (s *Stack) ownLaneCounts() []overlay.Leaf {
	lanes := map[string]bool{}
	for _, layer := range s.Layers {
		for i := range layer.Leaves {
			leaf := &layer.Leaves[i]
			if leaf.Shape.Kind == contract.Candidates && contract.LaneIndex(leaf.Names[1]) < 0 {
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
