package normalize

import (
	"context"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/internal/typed"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
	"github.com/agentsmode/agents-mode/preset"
)

// InstallOptions says what [Install] writes, and where.
type InstallOptions struct {
	EditOptions
	// Preset gives every key its value. If it is empty, the defaults are filled in.
	// In the local scope, both leave alone whatever the project's shared file sets.
	Preset preset.Preset
	// Values go on top of the preset, and into an existing file too.
	Values agentsmode.Settings
	// Force lets the preset replace the values of an existing file. Comments,
	// unknown keys and the user's own lanes and profiles stay even then.
	Force bool
}

// Install writes a first file, or normalizes the one that is there, legacy or
// not. The first report is for that file, and lists each lower layer's value
// that it masks, and each higher file that masks it. A global install also creates the shared global file, sparse,
// if there is none.
func Install(ctx context.Context, opts InstallOptions) ([]Report, error) {
	w, t, err := opts.open()
	if err != nil {
		return nil, err
	}
	presetLeaves, values, err := opts.leaves(w.at.Host)
	if err != nil {
		return nil, err
	}
	presetLeaves, leftAlone := w.withoutShared(t, presetLeaves, values)
	var written []overlay.Leaf
	presetKept := false
	report, err := w.rewrite(ctx, t, job{edit: func(d *draft, fresh bool) error {
		leaves := values
		if presetKept = !fresh && !opts.Force; !presetKept {
			leaves = slices.Concat(presetLeaves, values)
			d.lossy = len(presetLeaves) > 0
		}
		if fresh && len(leaves) == 0 { // with nothing to fill in either, there would be no file
			d.addMarker = len(w.filler(ctx, t, t.path)(slices.Clone(overlay.Defaults()))) == 0
		}
		d.addMarker = d.addMarker || fresh && t.rank == contract.RankSharedProject
		written = leaves
		return d.setAll(leaves)
	}})
	if err != nil {
		return nil, err
	}
	if presetKept && opts.Preset != "" {
		report.Diagnostics = append(report.Diagnostics, diag.Warningf(diag.CodeExists, "there is a file already, so its values were kept and the preset was not applied").
			At(t.path, 0).WithRemedy("use --force to replace them with the preset's"))
	}
	if !presetKept {
		report.Diagnostics = append(report.Diagnostics, leftAlone...)
	}
	report.Diagnostics = append(append(report.Diagnostics, w.masked(t)...), w.overruled(t, written)...)
	reports := []Report{report}
	if shared, _ := w.scoped(ScopeShared); t.rank == contract.RankGlobal && !layout.Exists(shared.path) {
		report, err = w.rewrite(ctx, shared, job{edit: func(d *draft, fresh bool) error {
			d.addMarker = fresh
			return nil
		}})
		if err != nil {
			return reports, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}

func (o InstallOptions) leaves(host agentsmode.Host) (ofPreset, values []overlay.Leaf, err error) {
	if o.Preset != "" {
		p, err := preset.Parse(string(o.Preset))
		if err != nil {
			return nil, nil, err
		}
		settings := p.Settings(host)
		ofPreset = overlay.DecodeValue("", typed.Node(&settings), overlay.Place{}).Leaves
	}
	values, err = leavesOf(o.Values)
	return ofPreset, values, err
}

// withoutShared returns a preset's leaves without those that would hide the project's
// shared file, and a note for each value that the preset would have changed.
func (w *workspace) withoutShared(t target, leaves, given []overlay.Leaf) ([]overlay.Leaf, diag.List) {
	if t.rank != contract.RankLocal {
		return leaves, nil
	}
	var notes diag.List
	files, _ := w.stack(string(w.at.Host), t) // loading reports the error
	for _, f := range files {
		if f.Rank != contract.RankSharedProject || t.isAt(f) {
			continue
		}
		data, _, _ := textfile.Read(f.Path, yamlsrc.MaxBytes) // and this one
		shared := overlay.Parse(f.Path, data, overlay.Place{})
		leaves = slices.DeleteFunc(leaves, func(l overlay.Leaf) bool {
			set, found := shared.Find(l.Key)
			isGiven := slices.ContainsFunc(given, func(g overlay.Leaf) bool { return g.Key == l.Key })
			if found && set.Value != l.Value && !isGiven {
				note := diag.Notef(diag.CodeMasked, "%s is left to the project, which sets %s; the preset has %s", l.Key, set.Value, l.Value)
				notes = append(notes, note.At(f.Path, set.Line()).WithRemedy("to choose your own, run `agentsmode set`"))
			}
			return found
		})
	}
	return leaves, notes
}

// leavesOf checks settings that are to be written.
func leavesOf(settings agentsmode.Settings) ([]overlay.Leaf, error) {
	given := overlay.DecodeValue("", typed.Node(&settings), overlay.Place{})
	return given.Leaves, given.StrictErr()
}

// masked returns a note for each value of a lower layer that t replaces with another.
func (w *workspace) masked(t target) diag.List {
	opts := w.opts
	opts.Override = agentsmode.Settings{}
	cfg, err := agentsmode.LoadFile(t.path, opts)
	if err != nil {
		return diag.From(err)
	}
	var notes diag.List
	for _, leaf := range cfg.Leaves("") {
		below := cfg.Origin(leaf.Key).Shadows
		if leaf.Path == t.path && !contract.IsStrictest(leaf.Key) && len(below) > 0 && below[0].Rank != agentsmode.RankDefaults && below[0].Value != leaf.Value {
			notes = append(notes, diag.Notef(diag.CodeMasked, "%s: %s is masked by %s in the %s file", leaf.Key, below[0].Value, leaf.Value, t.rank).
				At(below[0].Path, below[0].Line).WithRemedy("unset it in "+t.path+" to let this value through"))
		}
	}
	return notes
}

// overruled returns a warning for each higher file that keeps values just written to t from taking effect.
func (w *workspace) overruled(t target, written []overlay.Leaf) diag.List {
	cfg, err := agentsmode.Load(w.opts)
	if err != nil {
		return nil // the file is written, and the next read reports this
	}
	keys := map[string][]string{}
	for _, leaf := range cfg.Leaves("") {
		hidden := slices.ContainsFunc(cfg.Origin(leaf.Key).Shadows, func(l agentsmode.Leaf) bool { return l.Path == t.path && l.Value != leaf.Value })
		if hidden && !contract.IsStrictest(leaf.Key) && slices.ContainsFunc(written, func(l overlay.Leaf) bool { return l.Key == leaf.Key }) {
			top, _, _ := strings.Cut(leaf.Key, ".")
			keys[leaf.Path] = slices.Compact(append(keys[leaf.Path], top))
		}
	}
	var warnings diag.List
	for _, f := range cfg.Files() {
		if len(keys[f.Path]) > 0 {
			warnings = append(warnings, diag.Warningf(diag.CodeMasked, "this %s file overrules the new values of %s", f.Rank, strings.Join(keys[f.Path], ", ")).
				At(f.Path, 0).WithRemedy("unset those keys here for the new values to take effect"))
		}
	}
	return warnings
}
