package normalize

import (
	"cmp"
	"context"
	"slices"

	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/stack"
)

// fillable returns the defaults that the draft lacks, and that would hide nothing if they were written.
func (d *draft) fillable(ctx context.Context) []overlay.Leaf {
	f := d.file
	if d.isSparse() || f.Rank == contract.RankSharedProject {
		return nil
	}
	missing := unsetIn(d.leaves, slices.Clone(overlay.Defaults()))
	for _, layer := range f.stack.Layers {
		if stack.RankIndex(layer.Rank) >= stack.RankIndex(cmp.Or(f.Rank, contract.RankSharedProject)) {
			missing = unsetIn(layer.Leaves, missing)
		}
	}
	missing = slices.DeleteFunc(missing, func(l overlay.Leaf) bool { return l.Key == contract.KeyClaudeProfile && !d.isCodexFile() })
	// Links can put one file into several hosts' layers. Our own host most often settles it.
	for _, host := range append([]string{f.stack.At.Host}, contract.HostNames()...) {
		if len(missing) > 0 {
			missing = d.unsetBelow(host, missing)
		}
	}
	if len(missing) == 0 || !f.inMemory() && f.isTracked(ctx, d.source) {
		return nil
	}
	return missing
}

// isAt reports whether a layer's path leads to the draft's file, or to the legacy one that it comes from.
func (d *draft) isAt(other layout.File) bool {
	return other.LeadsTo(d.Path) || d.isCarried() && other.LeadsTo(d.source)
}

// isCodexFile reports whether the file is one of Codex's own. One in no known place is, if the caller says so.
func (d *draft) isCodexFile() bool {
	at := d.file.stack.At
	if (d.file.Rank == "" || d.file.inMemory()) && at.Host == contract.Codex && at.HostChoice == contract.HostGiven {
		return true
	}
	files, _ := at.Stack(contract.Codex) // after an error nothing is filled
	return slices.ContainsFunc(files, func(f layout.File) bool { return contract.PerHost(f.Rank) && d.isAt(f) })
}

// unsetBelow returns the leaves that no file below the draft's sets for a host. A broken file may set any.
func (d *draft) unsetBelow(host string, leaves []overlay.Leaf) []overlay.Leaf {
	files, err := d.file.stack.At.Stack(host)
	if err != nil {
		return nil
	}
	isBelow := false
	for _, f := range files {
		isThis := d.isAt(f)
		switch {
		case isThis && f.Rank == contract.RankSharedProject:
			return nil
		case isThis:
			isBelow = true
		case isBelow && f.Rank != contract.RankSquad:
			lower, ok := d.file.lower(f)
			if !ok {
				return nil
			}
			leaves = unsetIn(lower, leaves)
		}
	}
	return leaves
}

// lower returns the leaves of a file below f, and false if it is broken.
func (f file) lower(other layout.File) ([]overlay.Leaf, bool) {
	reading := stack.Read(other)[0]
	if data, ok := f.unwritten[other.Path]; ok {
		reading.Data = data
	}
	if reading.Data == nil {
		return nil, reading.Failure.Code == ""
	}
	f.File = other
	parsed := f.parse(f.Path, reading.Data)
	return parsed.Leaves, parsed.Diags.Err() == nil
}

// unsetIn returns the leaves whose keys a layer does not set.
func unsetIn(layer, leaves []overlay.Leaf) []overlay.Leaf {
	set := make(map[string]bool, len(layer))
	for _, leaf := range layer {
		set[leaf.Key] = true
	}
	return slices.DeleteFunc(leaves, func(l overlay.Leaf) bool { return set[l.Key] })
}

func (f file) isTracked(ctx context.Context, path string) bool {
	return git.Tracks(ctx, layout.RealPath(path), f.stack.Env)
}
