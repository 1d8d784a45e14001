package normalize

import (
	"cmp"
	"errors"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
)

// Options says where the bytes given to [Source], or to an edit such as [SetSource], stand.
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
func Source(src []byte, opts Options) ([]byte, diag.List, error) { return opts.run(job{}, src) }

// SetSource is [Set] on bytes: it returns src with one leaf set, in canonical
// form, and a diagnostic for each change. An empty src is a new, sparse file.
//
// If src has errors, the edit is made only if it removes one and adds none.
// Those that remain follow the changes in the list.
func SetSource(src []byte, key, value string, opts Options) ([]byte, diag.List, error) {
	j, err := setJob(key, value, func() (*agentsmode.Config, error) { return opts.stack(src) })
	if err != nil {
		return nil, nil, err
	}
	return opts.run(j, src)
}

// UnsetSource is [Unset] on bytes, with results as for [SetSource]. If src
// does not set the key, it is returned as it is.
func UnsetSource(src []byte, key string, opts Options) ([]byte, diag.List, error) {
	out, changes, err := opts.run(unsetJob(key), src)
	if errors.Is(err, errNothingToUnset) {
		return src, diag.List{}, nil
	}
	return out, changes, err
}

// ForkSource is [Fork] on bytes, with results as for [SetSource]. It copies the
// lanes that the profile has in src, opts.Below and the defaults together.
func ForkSource(src []byte, from, name agentsmode.Profile, opts Options) ([]byte, diag.List, error) {
	cfg, err := opts.stack(src)
	if err != nil {
		return nil, nil, err
	}
	j, err := forkJob(cfg, from, name)
	if err != nil {
		return nil, nil, err
	}
	return opts.run(j, src)
}

// Render returns settings as a canonical file. The file is sparse, so it sets
// just what settings does, and [agentsmode.ParseSettings] gives that back.
func Render(settings agentsmode.Settings, opts Options) ([]byte, error) {
	leaves, err := leavesOf(settings)
	if err != nil {
		return nil, err
	}
	out, _, err := opts.run(job{defining: overlay.AdaptersIn(leaves), edit: func(d *draft, _ bool) error {
		d.markSparse()
		return d.setAll(leaves)
	}}, nil)
	return out, err
}

// host returns the host to read the bytes as. Codex stands in for any, since it has every key.
func (o Options) host() (agentsmode.Host, error) {
	return agentsmode.ParseHost(string(cmp.Or(o.Host, agentsmode.HostCodex)))
}

// stack merges src over the lower layers.
func (o Options) stack(src []byte) (*agentsmode.Config, error) {
	host, err := o.host()
	if err != nil {
		return nil, err
	}
	top := agentsmode.Layer{Rank: agentsmode.RankOverride, Path: o.Path, Data: src}
	return agentsmode.New(host, append([]agentsmode.Layer{top}, o.Below...)...)
}

// run does a job on src, with the lower layers in place of the files around it.
func (o Options) run(j job, src []byte) ([]byte, diag.List, error) {
	host, err := o.host()
	if err != nil {
		return nil, nil, err
	}
	place := overlay.Place{NotForCodex: func() bool { return host != agentsmode.HostCodex }}
	below, err := agentsmode.New(host, append(slices.Clone(o.Below), o.adaptersAbove(src, place, j.defining))...)
	if err != nil {
		return nil, nil, err
	}
	place.OtherAdapters = func() []string {
		var names []string
		for name := range below.Settings().Adapters {
			names = append(names, string(name))
		}
		return append(names, j.defining...)
	}
	if len(src) == 0 && j.edit != nil {
		src = nil // there is no file yet
	}
	out, err := j.run(original{o.Path, src}, place, func(missing []overlay.Leaf) []overlay.Leaf {
		return slices.DeleteFunc(missing, func(leaf overlay.Leaf) bool {
			lower, _ := below.Lookup(leaf.Key)
			notForAnyHost := leaf.Key == contract.KeyClaudeProfile && o.Host == ""
			return o.Sparse || lower.Rank != agentsmode.RankDefaults || notForAnyHost
		})
	})
	if err != nil {
		return nil, nil, err
	}
	return out.data, append(out.changes, out.errors...), nil
}

// adaptersAbove returns a layer that defines the adapters of src and of an edit, which the lower layers may name.
func (o Options) adaptersAbove(src []byte, place overlay.Place, defining []string) agentsmode.Layer {
	if len(o.Below) == 0 {
		return agentsmode.Layer{}
	}
	adapters := map[agentsmode.Provider]agentsmode.Adapter{}
	for _, name := range append(overlay.AdaptersIn(overlay.Parse(o.Path, src, place).Leaves), defining...) {
		adapters[agentsmode.Provider(name)] = agentsmode.Adapter{ModelArgs: []string{}} // any field defines the name
	}
	return agentsmode.Layer{Settings: agentsmode.Settings{Adapters: adapters}}
}
