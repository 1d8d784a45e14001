package normalize

import (
	"context"
	"errors"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/stack"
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
func Source(src []byte, opts Options) ([]byte, diag.List, error) {
	return opts.edit(src, func(file) (change, error) { return change{}, nil })
}

// SetSource is [Set] on bytes: it returns src with one leaf set, in canonical
// form, and a diagnostic for each change. An empty src is a new, sparse file.
//
// If src has errors, the edit is made only if it removes one and adds none.
// Those that remain follow the changes in the list.
func SetSource(src []byte, key, value string, opts Options) ([]byte, diag.List, error) {
	return opts.edit(src, func(f file) (change, error) { return setting(f, key, value) })
}

// UnsetSource is [Unset] on bytes, with results as for [SetSource]. If src
// does not set the key, it is returned as it is.
func UnsetSource(src []byte, key string, opts Options) ([]byte, diag.List, error) {
	out, changes, err := opts.edit(src, func(file) (change, error) { return unsetting(key), nil })
	if errors.Is(err, errNothingToUnset) {
		return src, diag.List{}, nil
	}
	return out, changes, err
}

// ForkSource is [Fork] on bytes, with results as for [SetSource]. It copies the
// lanes that the profile has in src, opts.Below and the defaults together.
func ForkSource(src []byte, from, name agentsmode.Profile, opts Options) ([]byte, diag.List, error) {
	return opts.edit(src, func(f file) (change, error) { return forking(f, from, name) })
}

// Render returns settings as a canonical file. The file is sparse, so it sets
// just what settings does, and [agentsmode.ParseSettings] gives that back.
func Render(settings agentsmode.Settings, opts Options) ([]byte, error) {
	out, _, err := opts.edit(nil, func(file) (change, error) {
		leaves, err := leavesOf(settings)
		return settingAll(leaves), err
	})
	return out, err
}

// edit makes a change to src, with the lower layers in place of the files around it.
func (o Options) edit(src []byte, changeOf func(file) (change, error)) ([]byte, diag.List, error) {
	f := file{File: layout.File{Rank: contract.RankOverride, Path: o.Path}, stack: stack.Stack{Docs: stack.Docs{}}}
	if len(src) > 0 {
		f.data = src
	}
	f.stack.At.Host = contract.Codex // it stands in for any, since it has every key
	if o.Host != "" {
		host, err := agentsmode.ParseHost(string(o.Host))
		if err != nil {
			return nil, nil, err
		}
		f.stack.At = layout.Location{Host: string(host), HostChoice: contract.HostGiven}
	}
	addGiven(&f.stack, o.Below...)
	c, err := changeOf(f)
	if err != nil {
		return nil, nil, err
	}
	above := func() []string { return append(overlay.AdaptersIn(f.parse(f.Path, f.data).Leaves), c.defining...) }
	if err := f.stack.Check(above).Err(); err != nil {
		return nil, nil, err
	}
	c.sparse = o.Sparse
	d, err := f.revise(context.Background(), c)
	if err != nil {
		return nil, nil, err
	}
	return d.After, append(d.Changes, d.Diagnostics...), nil
}
