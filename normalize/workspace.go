package normalize

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/internal/typed"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// workspace is the files around one operation.
type workspace struct {
	opts agentsmode.Options
	at   agentsmode.Location
	// lower caches files as lower layers, by path. One that was normalized is
	// here in its new form, written or not, so that a dry run sees what a real one would.
	lower map[string]*overlay.File
}

func open(opts agentsmode.Options) (*workspace, error) {
	at, err := agentsmode.Locate(opts)
	return &workspace{opts: opts, at: at, lower: map[string]*overlay.File{}}, err
}

// target is a file to work on.
type target struct {
	path    string
	rank    string // "" for a file in no known place
	project string
}

// layers returns the host's own files, the lowest first.
func (w *workspace) layers() []target {
	if w.opts.NoFiles {
		return nil
	}
	var targets []target
	for _, f := range slices.Backward(layout.Files(string(w.at.Host), w.at.Project, w.at.Home)) {
		if f.Rank != contract.RankSquad {
			targets = append(targets, target{f.Path, f.Rank, w.at.Project})
		}
	}
	return targets
}

func (t target) isLegacy() bool {
	return t.rank == contract.RankLocalLegacy || t.rank == contract.RankGlobalLegacy
}

// legacyPath returns the file that t may be carried forward from, or "".
func (t target) legacyPath() string {
	if t.rank != contract.RankLocal && t.rank != contract.RankGlobal {
		return ""
	}
	return t.path[:len(t.path)-len(contract.FileName)] + contract.LegacyFileName
}

// successor returns the file that a legacy file is carried forward into.
func (t target) successor() target {
	rank := contract.RankGlobal
	if contract.InProject(t.rank) {
		rank = contract.RankLocal
	}
	return target{t.path[:len(t.path)-len(contract.LegacyFileName)] + contract.FileName, rank, t.project}
}

// place says where t stands. The adapters in defining count as defined.
func (w *workspace) place(t target, defining ...string) overlay.Place {
	return overlay.Place{
		InProject: contract.InProject(t.rank),
		NotForCodex: func() bool {
			return layout.NotForCodex(t.path, t.project, w.at.Home) &&
				!slices.ContainsFunc(layout.Files(contract.Codex, t.project, w.at.Home), t.isAt)
		},
		OtherAdapters: sync.OnceValue(func() []string { return append(w.otherAdapters(t), defining...) }),
	}
}

// otherAdapters returns the names that the layers above and below t define under adapters.
func (w *workspace) otherAdapters(t target) []string {
	spot, _ := layout.Identify(t.path, w.at.Home)
	files, _ := w.stack(cmp.Or(spot.Host, string(w.at.Host)), t) // loading reports the error
	names := overlay.AdaptersInFiles(slices.DeleteFunc(files, t.isAt))
	for _, layer := range w.givenLayers(contract.RankOverride) {
		names = append(names, overlay.AdaptersIn(layer.Leaves)...)
	}
	return names
}

// stack returns the files that a host reads in t's project, the highest first.
func (w *workspace) stack(host string, t target) ([]layout.File, error) {
	return layout.Stack(host, t.project, layout.MainCheckout(t.project, w.at.Home), w.at.Home)
}

// givenLayers returns the calling program's layers at and below a rank.
func (w *workspace) givenLayers(rank string) []*overlay.File {
	own := []agentsmode.Layer{{Rank: agentsmode.RankOverride, Settings: w.opts.Override}, {Settings: w.opts.Program}}
	var files []*overlay.File
	for _, layer := range slices.Concat(own, w.opts.Layers) {
		switch {
		case rankIndex(cmp.Or(string(layer.Rank), contract.RankProgram)) < rankIndex(rank):
		case len(layer.Data) > 0:
			files = append(files, overlay.Parse(layer.Path, layer.Data, overlay.Place{}))
		default:
			files = append(files, overlay.DecodeValue(layer.Path, typed.Node(&layer.Settings), overlay.Place{}))
		}
	}
	return files
}

func rankIndex(rank string) int { return slices.Index(contract.Ranks, rank) }

// isAt reports whether a layer's path leads to t, even if there is no file yet.
func (t target) isAt(f layout.File) bool { return layout.RealPath(f.Path) == layout.RealPath(t.path) }

func (w *workspace) tracked(ctx context.Context, path string) bool {
	return git.Tracks(ctx, layout.RealPath(path), w.opts.Env)
}

// filler returns the rule for filling t, whose content comes from the file at
// source. Links can put one file into several hosts' layers, so it goes by all of them.
func (w *workspace) filler(ctx context.Context, t target, source string) filler {
	return func(missing []overlay.Leaf) []overlay.Leaf {
		if len(missing) == 0 {
			return nil
		}
		forCodex := t.rank == "" && w.at.Host == agentsmode.HostCodex && w.at.HostChoice == agentsmode.HostGiven
		isThis := func(f layout.File) bool { return layout.SameFile(f.Path, source) || t.isAt(f) }
		for _, host := range contract.HostNames() {
			files, err := w.stack(host, t)
			if err != nil {
				return nil
			}
			i := slices.IndexFunc(files, isThis)
			if i < 0 {
				continue
			}
			if slices.ContainsFunc(files[i:], func(f layout.File) bool { return f.Rank == contract.RankSharedProject && isThis(f) }) {
				return nil
			}
			forCodex = forCodex || host == contract.Codex && contract.PerHost(files[i].Rank)
			for _, f := range files[i+1:] {
				if len(missing) > 0 && f.Rank != contract.RankSquad && !isThis(f) {
					missing = unsetIn(w.lowerFile(target{f.Path, f.Rank, t.project}), missing)
				}
			}
		}
		for _, layer := range w.givenLayers(cmp.Or(t.rank, contract.RankSharedProject)) {
			missing = unsetIn(layer, missing)
		}
		missing = slices.DeleteFunc(missing, func(l overlay.Leaf) bool { return l.Key == contract.KeyClaudeProfile && !forCodex })
		if len(missing) == 0 || w.tracked(ctx, source) {
			return nil
		}
		return missing
	}
}

// unsetIn returns the leaves that a lower layer does not set. A nil file is one that cannot be read, and may set any.
func unsetIn(lower *overlay.File, leaves []overlay.Leaf) []overlay.Leaf {
	if lower == nil {
		return nil
	}
	set := make(map[string]bool, len(lower.Leaves))
	for _, leaf := range lower.Leaves {
		set[leaf.Key] = true
	}
	return slices.DeleteFunc(leaves, func(l overlay.Leaf) bool { return set[l.Key] })
}

// lowerFile returns a layer's content, or nil if it is broken.
func (w *workspace) lowerFile(t target) *overlay.File {
	file, cached := w.lower[t.path]
	if !cached {
		if data, _, err := textfile.Read(t.path, yamlsrc.MaxBytes); err == nil || textfile.Missing(err) {
			if file = overlay.Parse(t.path, data, w.place(t)); file.Diags.Err() != nil {
				file = nil
			}
		}
		w.lower[t.path] = file
	}
	return file
}
