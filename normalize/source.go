package normalize

import (
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/typed"
)

// Options says where the bytes given to [Source] stand.
type Options struct {
	// Host is the one host that reads the file. Only a Codex file is filled with
	// externalClaudeProfile, and another host's loses it. If Host is empty, any
	// host may read the file, and that key is left as it is.
	Host agentsmode.Host
	// Path names the file in diagnostics. It is not opened.
	Path string
	// Below holds the lower layers. A key that one of them sets is not filled
	// in, since that would mask it.
	Below []agentsmode.Layer
	// Sparse fills in nothing, as the line "# agents-mode: sparse" does.
	Sparse bool
}

// Source returns src in canonical form, and a diagnostic for each change.
// If src is canonical already there are none. It touches no file.
func Source(src []byte, opts Options) ([]byte, diag.List, error) {
	host := agentsmode.HostCodex // which has every key
	if opts.Host != "" {
		var err error
		if host, err = agentsmode.ParseHost(string(opts.Host)); err != nil {
			return nil, nil, err
		}
	}
	place := overlay.Place{NotForCodex: func() bool { return host != agentsmode.HostCodex }}
	file := overlay.Parse(opts.Path, src, place)
	below, err := agentsmode.New(host, append(slices.Clone(opts.Below), adaptersOf(file))...)
	if err != nil {
		return nil, nil, err
	}
	place.OtherAdapters = func() []string {
		var names []string
		for name := range below.Settings().Adapters {
			names = append(names, string(name))
		}
		return names
	}
	if file.NamesOwnAdapters() {
		file = overlay.Parse(opts.Path, src, place) // now its near misses can be told
	}
	if err := file.Diags.Err(); err != nil {
		return nil, nil, err
	}
	d := newDraft(file, place)
	d.fill(func(missing []overlay.Leaf) []overlay.Leaf {
		return slices.DeleteFunc(missing, func(leaf overlay.Leaf) bool {
			lower, _ := below.Lookup(leaf.Key)
			return opts.Sparse || lower.Rank != agentsmode.RankDefaults || leaf.Key == contract.KeyClaudeProfile && opts.Host == ""
		})
	})
	out, err := d.finish(src)
	if err != nil {
		return nil, nil, err
	}
	return out, d.changes, nil
}

// adaptersOf returns a layer with just a file's adapters, which the layers below it may name.
func adaptersOf(file *overlay.File) agentsmode.Layer {
	var layer agentsmode.Layer
	for _, leaf := range file.Leaves {
		if leaf.TopName() == contract.KeyAdapters {
			typed.Store(&layer.Settings, leaf)
		}
	}
	return layer
}
