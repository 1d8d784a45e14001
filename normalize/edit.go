package normalize

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// Set sets one leaf in one file, and leaves the file canonical. Key and value
// are as for [agentsmode.Settings.Set]. A top-level key that is not ours, and
// no near miss of ours, is set to value as a string.
//
// A new file starts sparse. An invalid value changes nothing. If the file has
// errors, the edit is made only if it removes one and adds none; those that
// remain are in the report's Diagnostics, as is any higher layer that decides the key.
func Set(ctx context.Context, key, value string, opts EditOptions) (Report, error) {
	w, t, err := opts.open()
	if err != nil {
		return Report{}, err
	}
	if !utf8.ValidString(key + value) {
		return Report{}, diag.Errorf(diag.CodeNotText, "the key or the value is not UTF-8 text").WithRemedy("check the encoding of your terminal")
	}
	var j job
	leaf, err := overlay.Assign(key, value)
	switch {
	case isForeign(key, err) && overlay.MeantAsOurs(key) == "":
		pair := yamlsrc.Pair{Key: yamlsrc.String(key), Value: yamlsrc.String(value)}
		j = job{mend: mending{slot{key, true}, pair.Value.Flow()}.apply, edit: func(d *draft, fresh bool) error {
			d.addMarker = fresh
			d.setUnknown(pair)
			return nil
		}}
	case err != nil:
		return Report{}, err
	default:
		key = leaf.Key
		w.defining = overlay.AdaptersIn([]overlay.Leaf{leaf})
		j = job{mend: mending{slot{key: key}, leaf.YAML()}.apply, edit: func(d *draft, fresh bool) error {
			d.addMarker = fresh
			return d.setAll([]overlay.Leaf{leaf})
		}}
	}
	report, err := w.rewrite(ctx, t, j)
	if err == nil {
		w.reportDecider(&report, key, t, diag.SeverityWarning)
	}
	return report, err
}

// undefinedAdapters warns of each adapter in a leaf that no layer gives a command.
func undefinedAdapters(cfg *agentsmode.Config, leaf agentsmode.Leaf) diag.List {
	decoded, err := overlay.Assign(leaf.Key, leaf.Value)
	if err != nil {
		return nil // it is a shipped order, or not ours
	}
	var warnings diag.List
	for _, name := range decoded.OwnAdapters() {
		if cfg.Adapter(agentsmode.Provider(name)).Command == nil {
			warnings = append(warnings, adapter.Undefined(leaf.Key, name).At(leaf.Path, leaf.Line))
		}
	}
	return warnings
}

// isForeign reports whether key, which parsing refused with err, can be a top-level key of someone else's.
func isForeign(key string, err error) bool {
	_, ours := overlay.MapDepth(key)
	return errors.Is(err, diag.CodeUnknownKey) && !ours && key != "" && !strings.Contains(key, ".")
}

// setAll sets leaves, unless one cannot stay in this file.
func (d *draft) setAll(leaves []overlay.Leaf) error {
	for _, leaf := range leaves {
		if leaf.Key == contract.KeyClaudeProfile && d.place.NotForCodex() {
			return diag.Errorf(diag.CodeBadRequest, "only the codex host reads %s, and never from this file", leaf.Key).At(d.file.Doc.Path, 0).
				WithRemedy("set it for the host codex, or in the scope project or shared")
		}
		d.set(leaf)
	}
	return nil
}

func (d *draft) setUnknown(pair yamlsrc.Pair) {
	name := pair.Key.Text
	switch i := slices.IndexFunc(d.unknown, func(p yamlsrc.Pair) bool { return p.Key.Name() == name }); {
	case i < 0:
		d.unknown = append(d.unknown, pair)
	case yamlsrc.Equal(d.unknown[i].Value, pair.Value):
		return
	default:
		d.unknown[i] = pair
	}
	d.changed(diag.CodeEdited, 0, "set %s, which is not a key of agents-mode, to %s", name, pair.Value.Flow())
}

// errNothingToUnset ends an edit that would only tidy, or create, the file.
var errNothingToUnset = errors.New("nothing to unset")

// Unset removes a leaf, or a map with all below it, from one file. The file
// becomes sparse, so that the key is not filled in again, and the report says
// which layer decides it now. If the file does not set the key, nothing changes.
func Unset(ctx context.Context, key string, opts EditOptions) (Report, error) {
	w, t, err := opts.open()
	if err != nil {
		return Report{}, err
	}
	// Any top-level key may be removed, a misspelt one above all.
	path, notOurs := overlay.ParsePath(key)
	where := slot{key, notOurs != nil}
	if notOurs == nil {
		where.key = path.Key
	}
	mended := false
	report, err := w.rewrite(ctx, t, job{
		mend: func(broken *overlay.File, place overlay.Place) []byte {
			data := mending{slot: where}.apply(broken, place)
			mended = data != nil
			return data
		},
		edit: func(d *draft, _ bool) error {
			size := len(d.leaves) + len(d.unknown)
			if notOurs == nil {
				d.leaves = slices.DeleteFunc(d.leaves, func(l overlay.Leaf) bool { return path.Holds(l.Path) })
			} else {
				d.unknown = slices.DeleteFunc(d.unknown, func(p yamlsrc.Pair) bool { return p.Key.Name() == key })
			}
			if size == len(d.leaves)+len(d.unknown) && !mended {
				return errNothingToUnset
			}
			if !where.unknown {
				d.markSparse()
			}
			d.changed(diag.CodeEdited, 0, "unset %s", where.key)
			return nil
		},
	})
	if errors.Is(err, errNothingToUnset) {
		report, err = Report{Path: t.path, Changes: diag.List{}, Diagnostics: diag.List{}}, notOurs
	}
	if err == nil {
		w.reportDecider(&report, where.key, t, diag.SeverityNote)
	}
	return report, err
}

// reportDecider adds what an edit of t leaves wrong, and which layer decides the key if t does not.
func (w *workspace) reportDecider(report *Report, key string, t target, severity diag.Severity) {
	cfg, err := agentsmode.Load(w.opts)
	if err != nil {
		for _, problem := range diag.From(err) {
			if !slices.Contains(report.Diagnostics, problem) {
				report.Diagnostics = append(report.Diagnostics, problem)
			}
		}
		return
	}
	for _, warning := range cfg.Warnings() {
		if layout.SameFile(warning.Path, t.path) {
			report.Diagnostics = append(report.Diagnostics, warning)
		}
	}
	if active, _ := cfg.Lookup(contract.KeyProfile); !slices.Contains(profileNames(cfg), active.Value) {
		report.Diagnostics = append(report.Diagnostics, diag.Warningf(diag.CodeUnknownProfile, "no layer defines the active profile, %q", active.Value).
			At(active.Path, active.Line).WithRemedy(suggest.Remedy(active.Value, profileNames(cfg))))
	}
	leaf, set := cfg.Lookup(key)
	report.Diagnostics = append(report.Diagnostics, undefinedAdapters(cfg, leaf)...)
	if !set || layout.SameFile(leaf.Path, t.path) {
		return
	}
	decider := diag.Notef(diag.CodeMasked, "%s is %s, as the %s layer decides", key, leaf.Value, leaf.Rank).At(leaf.Path, leaf.Line)
	if decider.Severity = severity; severity == diag.SeverityWarning {
		decider.Remedy = "unset it there for the new value to take effect"
	}
	report.Diagnostics = append(report.Diagnostics, decider)
}
