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
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/internal/typed"
	"github.com/agentsmode/agents-mode/preset"
)

// InstallOptions says what [Install] writes, and where.
type InstallOptions struct {
	EditOptions
	// Preset gives every key its value. If it is empty, the defaults are filled in.
	// In the local scope, both leave alone whatever the project's shared file sets now. They hide
	// what it sets later, until [UnsetDefaults] or [Unset] removes them.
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
	f, err := opts.file()
	if err != nil {
		return nil, err
	}
	presetLeaves, values, err := opts.leaves(agentsmode.Host(f.stack.At.Host))
	if err != nil {
		return nil, err
	}
	presetLeaves, leftAlone := f.withoutShared(presetLeaves, values)
	var written []overlay.Leaf
	presetKept := false
	report, err := f.edit(ctx, change{apply: func(d *draft) error {
		written, presetKept = values, !d.isNew() && !opts.Force
		if !presetKept {
			written = slices.Concat(presetLeaves, values)
			d.lossy = len(presetLeaves) > 0
		}
		// With nothing to set and nothing to fill in, there would be no file.
		isEmpty := d.isNew() && len(written) == 0 && len(d.fillable(ctx)) == 0
		d.addMarker = isEmpty || d.isNew() && f.Rank == contract.RankSharedProject
		return d.setAll(written)
	}})
	if err != nil {
		return nil, err
	}
	if presetKept && opts.Preset != "" {
		report.Diagnostics = append(report.Diagnostics, diag.Warningf(diag.CodeExists, "there is a file already, so its values were kept and the preset was not applied").
			At(f.Path, 0).WithRemedy("use --force to replace them with the preset's"))
	}
	if !presetKept {
		report.Diagnostics = append(report.Diagnostics, leftAlone...)
	}
	report.Diagnostics = append(report.Diagnostics, f.masked(opts.Options)...)
	report.Diagnostics = append(report.Diagnostics, f.overruled(written)...)
	shared := hostFiles(f.stack, opts.Options)[0]
	if f.Rank != contract.RankGlobal || layout.Exists(shared.Path) {
		return []Report{report}, nil
	}
	sharedReport, err := shared.edit(ctx, settingAll(nil))
	if err != nil {
		return []Report{report}, err
	}
	return []Report{report, sharedReport}, nil
}

func (o InstallOptions) leaves(host agentsmode.Host) (ofPreset, values []overlay.Leaf, err error) {
	if o.Preset != "" {
		p, err := preset.Parse(string(o.Preset))
		if err != nil {
			return nil, nil, err
		}
		ofPreset, _ = leavesOf(p.Settings(host)) // a preset is valid
	}
	values, err = leavesOf(o.Values)
	return ofPreset, values, err
}

// withoutShared returns a preset's leaves without those that would hide the project's
// shared file, and a note for each value that the preset would have changed.
func (f file) withoutShared(leaves, given []overlay.Leaf) ([]overlay.Leaf, diag.List) {
	var notes diag.List
	files, _ := f.stack.At.Stack(f.stack.At.Host) // loading reports the error
	for _, other := range files {
		if f.Rank != contract.RankLocal || other.Rank != contract.RankSharedProject || other.LeadsTo(f.Path) {
			continue
		}
		shared, _ := f.lower(other) // and this one
		for _, l := range leaves {
			i := overlay.Index(shared, l.Key)
			if i >= 0 && shared[i].Value != l.Value && overlay.Index(given, l.Key) < 0 {
				note := diag.Notef(diag.CodeMasked, "%s is left to the project, which sets %s; the preset has %s", l.Key, shared[i].Value, l.Value)
				notes = append(notes, note.At(other.Path, shared[i].Line()).WithRemedy("to choose your own, run `agentsmode set`"))
			}
		}
		leaves = unsetIn(shared, leaves)
	}
	return leaves, notes
}

// leavesOf checks settings that are to be written.
func leavesOf(settings agentsmode.Settings) ([]overlay.Leaf, error) {
	if typed.IsZero(&settings) {
		return nil, nil
	}
	given := overlay.DecodeValue("", typed.Node(&settings), overlay.Place{})
	return given.Leaves, given.StrictErr()
}

// masked returns a note for each value of a lower layer that f replaces with another.
func (f file) masked(opts agentsmode.Options) diag.List {
	opts.Override = agentsmode.Settings{}
	cfg, err := agentsmode.LoadFile(f.Path, opts)
	if err != nil {
		return diag.From(err)
	}
	var notes diag.List
	for _, e := range policy.Of(cfg).Entries {
		low := e.Shadows
		hides := low != nil && low.Rank != contract.RankDefaults && low.Value() != e.Value()
		if hides && e.Path == f.Path && !contract.IsStrictest(e.Leaf.Key) {
			notes = append(notes, diag.Notef(diag.CodeMasked, "%s: %s is masked by %s in the %s file", e.Leaf.Key, low.Value(), e.Value(), f.Rank).
				At(low.Path, low.Line).WithRemedy("unset it in "+f.Path+" to let this value through"))
		}
	}
	return notes
}

// overruled returns a warning for each higher file that keeps values just written to f from taking effect.
func (f file) overruled(written []overlay.Leaf) diag.List {
	cfg, err := f.config()
	if err != nil {
		return nil // the file is written, and the next read reports this
	}
	keys := map[string][]string{}
	for _, leaf := range cfg.Leaves("") {
		hidden := slices.ContainsFunc(cfg.Origin(leaf.Key).Shadows, func(l agentsmode.Leaf) bool { return l.Path == f.Path && l.Value != leaf.Value })
		if hidden && !contract.IsStrictest(leaf.Key) && overlay.Index(written, leaf.Key) >= 0 {
			top, _, _ := strings.Cut(leaf.Key, ".")
			keys[leaf.Path] = slices.Compact(append(keys[leaf.Path], top))
		}
	}
	var warnings diag.List
	for _, higher := range cfg.Files() {
		if len(keys[higher.Path]) > 0 {
			warnings = append(warnings, diag.Warningf(diag.CodeMasked, "this %s file overrules the new values of %s", higher.Rank, strings.Join(keys[higher.Path], ", ")).
				At(higher.Path, 0).WithRemedy(remedyForHiding(cfg, higher.Path)))
		}
	}
	return warnings
}

// remedyForHiding prefers the command that loading names, if filled-in defaults are the cause.
func remedyForHiding(cfg *agentsmode.Config, path string) string {
	for _, warning := range cfg.Warnings() {
		if warning.Code == diag.CodeMasked && warning.Path == path {
			return warning.Remedy
		}
	}
	return "unset those keys here for the new values to take effect"
}
