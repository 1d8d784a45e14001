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
)

// Set sets one leaf in one file, and leaves the file canonical. Key and value
// are as for [agentsmode.Settings.Set].
//
// A key that is not ours, and no near miss of ours, is a program's own, and may
// be nested, as in "myTool.limits.maxRounds". If it holds a number, a boolean or a list,
// in this file or else in another layer, value must be one too; a list goes in brackets, as in "[a, b]".
// A new nested key takes such a list as well. Any other value is stored as text, which
// [agentsmode.Decode] reads into a number or a boolean all the same.
//
// A new file starts sparse. An invalid value changes nothing. If the file has
// errors, the edit is made only if it removes one and adds none; those that
// remain are in the report's Diagnostics, as is any higher layer that decides the key.
func Set(ctx context.Context, key, value string, opts EditOptions) (Report, error) {
	w, t, err := opts.open()
	if err != nil {
		return Report{}, err
	}
	j, err := setJob(key, value, func() (*agentsmode.Config, error) { return agentsmode.Load(w.opts) })
	if err != nil {
		return Report{}, err
	}
	report, err := w.rewrite(ctx, t, j)
	if err == nil {
		w.reportDecider(&report, j.key, t, diag.SeverityWarning)
	}
	return report, err
}

func setJob(key, value string, layers func() (*agentsmode.Config, error)) (job, error) {
	if !utf8.ValidString(key) || !utf8.ValidString(value) {
		return job{}, diag.Errorf(diag.CodeNotText, "the key or the value is not UTF-8 text").
			WithRemedy("check the encoding of your terminal")
	}
	if isOwnKey(key) {
		own := ownSetting{key, value, layers}
		return job{key: key, mend: own.mend, edit: own.edit}, nil
	}
	leaf, err := overlay.Assign(key, value)
	if err != nil {
		return job{}, err
	}
	leaves := []overlay.Leaf{leaf}
	return job{
		key:      leaf.Key,
		defining: overlay.AdaptersIn(leaves),
		mend:     mending{slot{key: leaf.Key}, leaf.YAML()}.apply,
		edit: func(d *draft, fresh bool) error {
			d.addMarker = fresh
			return d.setAll(leaves)
		},
	}, nil
}

// undefinedAdapters warns of each adapter in a leaf that no layer gives a command.
func undefinedAdapters(cfg *agentsmode.Config, leaf agentsmode.Leaf) diag.List {
	decoded, err := overlay.Assign(leaf.Key, leaf.Value)
	if err != nil || leaf.Key == contract.KeyDenied {
		return nil // it is a shipped order, not ours, or needs no command
	}
	var warnings diag.List
	for _, name := range decoded.OwnAdapters() {
		if cfg.Adapter(agentsmode.Provider(name)).Command == nil {
			warnings = append(warnings, adapter.Undefined(leaf.Key, name).At(leaf.Path, leaf.Line))
		}
	}
	return warnings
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

// errNothingToUnset ends an edit that would only tidy, or create, the file.
var errNothingToUnset = errors.New("nothing to unset")

// Unset removes a leaf, or a map with all below it, from one file. The file
// becomes sparse, so that the key is not filled in again, and the report says
// which layer decides it now. If the file does not set the key, nothing changes.
//
// A program's own key may be nested. The maps that held nothing else go with it.
func Unset(ctx context.Context, key string, opts EditOptions) (Report, error) {
	w, t, err := opts.open()
	if err != nil {
		return Report{}, err
	}
	j := unsetJob(key)
	report, err := w.rewrite(ctx, t, j)
	if errors.Is(err, errNothingToUnset) {
		report, err = Report{Path: t.path, Changes: diag.List{}, Diagnostics: diag.List{}}, nil
	}
	if err == nil {
		w.reportDecider(&report, j.key, t, diag.SeverityNote)
	}
	return report, err
}

func unsetJob(key string) job {
	// Any key may be removed, a misspelt one above all.
	path, notOurs := overlay.ParsePath(key)
	where := slot{key, notOurs != nil}
	if notOurs == nil {
		where.key = path.Key
	}
	remove := func(d *draft) (bool, error) {
		if where.unknown {
			return d.unsetOwn(key)
		}
		size := len(d.leaves)
		d.leaves = slices.DeleteFunc(d.leaves, func(l overlay.Leaf) bool { return path.Holds(l.Path) })
		d.markSparse()
		return len(d.leaves) < size, nil
	}
	mended := false
	return job{
		key: where.key,
		mend: func(broken *overlay.File, place overlay.Place) []byte {
			data := mending{slot: where}.apply(broken, place)
			mended = data != nil
			return data
		},
		edit: func(d *draft, _ bool) error {
			removed, err := remove(d)
			switch {
			case err != nil:
				return err
			case removed || mended:
				d.changed(diag.CodeEdited, 0, "unset %s", where.key)
				return nil
			case !where.unknown || isOwnKey(key) && strings.Contains(key, "."):
				return errNothingToUnset
			default:
				return notOurs // most likely a slip
			}
		},
	}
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
	if decoded, err := overlay.ParsePath(key); err == nil && contract.IsStrictest(key) && decoded.Shape.IsList() {
		severity = diag.SeverityNote // the new items count too
	}
	decider := diag.Notef(diag.CodeMasked, "%s is %s, as the %s layer decides", key, leaf.Value, leaf.Rank).At(leaf.Path, leaf.Line)
	if decider.Severity = severity; severity == diag.SeverityWarning {
		decider.Remedy = "unset it there for the new value to take effect"
	}
	report.Diagnostics = append(report.Diagnostics, decider)
}
