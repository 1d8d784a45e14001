package normalize

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/own"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/policy"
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
	f, err := opts.file()
	if err != nil {
		return Report{}, err
	}
	return f.set(ctx, key, value)
}

func (f file) set(ctx context.Context, key, value string) (Report, error) {
	c, err := setting(f, key, value)
	if err != nil {
		return Report{}, err
	}
	report, err := f.edit(ctx, c)
	if err == nil {
		f.reportDecider(&report, key, diag.SeverityWarning)
	}
	return report, err
}

func setting(f file, key, value string) (change, error) {
	if !utf8.ValidString(key) || !utf8.ValidString(value) {
		return change{}, diag.Errorf(diag.CodeNotText, "the key or the value is not UTF-8 text").
			WithRemedy("check the encoding of your terminal")
	}
	if own.IsKey(key) {
		s := ownSetting{key, value, f}
		return change{apply: s.apply, mend: s.mend}, nil
	}
	leaf, err := overlay.Assign(key, value)
	if err != nil {
		return change{}, err
	}
	c := settingAll([]overlay.Leaf{leaf})
	c.mend = func(*overlay.File) (mending, error) { return mending{slot{key: leaf.Key}, leaf.YAML()}, nil }
	return c, nil
}

// settingAll sets some leaves. A new file starts sparse.
func settingAll(leaves []overlay.Leaf) change {
	return change{defining: overlay.AdaptersIn(leaves), apply: func(d *draft) error {
		d.addMarker = d.isNew()
		return d.setAll(leaves)
	}}
}

// errNothingToUnset ends an edit that would only tidy, or create, the file.
var errNothingToUnset = errors.New("nothing to unset")

// Unset removes a leaf, or a map with all below it, from one file. The file
// becomes sparse, so that the key is not filled in again, and the report says
// which layer decides it now. If the file does not set the key, nothing changes.
//
// A program's own key may be nested. The maps that held nothing else go with it.
func Unset(ctx context.Context, key string, opts EditOptions) (Report, error) {
	f, err := opts.file()
	if err != nil {
		return Report{}, err
	}
	report, err := f.unset(ctx, unsetting(key))
	if err == nil {
		f.reportDecider(&report, key, diag.SeverityNote)
	}
	return report, err
}

func (f file) unset(ctx context.Context, c change) (Report, error) {
	report, err := f.edit(ctx, c)
	if errors.Is(err, errNothingToUnset) {
		return Report{Path: f.Path, Changes: diag.List{}, Diagnostics: diag.List{}}, nil
	}
	return report, err
}

// UnsetDefaults removes from one file each value that is the built-in default, so that lower layers
// show through, now and later. The file becomes sparse, and the old one is backed up. The report's
// Diagnostics name each key that has another value for it.
func UnsetDefaults(ctx context.Context, opts EditOptions) (Report, error) {
	f, err := opts.file()
	if err != nil {
		return Report{}, err
	}
	before, err := f.config()
	if err != nil {
		return Report{}, err
	}
	report, err := f.unset(ctx, change{apply: (*draft).unsetDefaults})
	if err != nil {
		return report, err
	}
	after, err := f.config()
	if err != nil {
		return report, err
	}
	for _, leaf := range after.Leaves("") {
		old, _ := before.Lookup(leaf.Key)
		if old.Value != leaf.Value {
			note := diag.Notef(diag.CodeMasked, "%s is now %s", leaf.Key, leaf.Value)
			report.Diagnostics = append(report.Diagnostics, note.At(leaf.Path, leaf.Line))
		}
	}
	return report, nil
}

func (d *draft) unsetDefaults() error {
	size := len(d.leaves)
	d.leaves = slices.DeleteFunc(d.leaves, func(l overlay.Leaf) bool { return l.IsDefault() })
	if len(d.leaves) == size {
		return errNothingToUnset
	}
	d.addMarker, d.lossy = !d.isSparse(), true
	d.note(diag.CodeEdited, 0, "unset %s", phrase.Count(size-len(d.leaves), "default"))
	return nil
}

// unsetting removes any key, a misspelt one above all.
func unsetting(key string) change {
	path, notOurs := overlay.ParsePath(key)
	where := slot{cmp.Or(path.Key, key), notOurs != nil}
	remove := func(d *draft) (bool, error) {
		if where.unknown {
			return d.unsetOwn(key)
		}
		size := len(d.leaves)
		d.leaves = slices.DeleteFunc(d.leaves, func(l overlay.Leaf) bool { return path.Holds(l.Path) })
		d.addMarker = !d.isSparse()
		return len(d.leaves) < size, nil
	}
	return change{
		mend: func(*overlay.File) (mending, error) { return mending{slot: where}, nil },
		apply: func(d *draft) error {
			removed, err := remove(d)
			switch {
			case err != nil:
				return err
			case removed || d.mended:
				d.note(diag.CodeEdited, 0, "unset %s", where.key)
				return nil
			case !where.unknown || own.IsKey(key) && strings.Contains(key, "."):
				return errNothingToUnset
			default:
				return notOurs // most likely a slip
			}
		},
	}
}

// reportDecider adds what an edit of f leaves wrong, and which layer decides the key if f does not.
func (f file) reportDecider(report *Report, key string, severity diag.Severity) {
	cfg, err := f.config()
	if err != nil {
		for _, problem := range diag.From(err) {
			if !slices.Contains(report.Diagnostics, problem) {
				report.Diagnostics = append(report.Diagnostics, problem)
			}
		}
		return
	}
	for _, warning := range cfg.Warnings() {
		if layout.SameFile(warning.Path, f.Path) {
			report.Diagnostics = append(report.Diagnostics, warning)
		}
	}
	active, _ := cfg.Lookup(contract.KeyProfile)
	profiles := phrase.Strings(cfg.Profiles())
	if !slices.Contains(profiles, active.Value) {
		report.Diagnostics = append(report.Diagnostics, diag.Warningf(diag.CodeUnknownProfile, "no layer defines the active profile, %q", active.Value).
			At(active.Path, active.Line).WithRemedy(suggest.Remedy(active.Value, profiles)))
	}
	leaf, set := cfg.Lookup(key)
	e := policy.Of(cfg).Index[leaf.Key]
	if e != nil && e.Leaf.Key != contract.KeyDenied { // a denial needs no command
		for _, name := range e.Leaf.OwnAdapters() {
			if policy.Of(cfg).Adapter(name, contract.FieldCommand) == nil {
				report.Diagnostics = append(report.Diagnostics, adapter.Undefined(leaf.Key, name).At(leaf.Path, leaf.Line))
			}
		}
	}
	if !set || layout.SameFile(leaf.Path, f.Path) {
		return
	}
	if e != nil && contract.IsStrictest(leaf.Key) && e.Leaf.Shape.IsList() {
		severity = diag.SeverityNote // the new items count too
	}
	for _, warning := range cfg.Warnings() {
		if warning.Code == diag.CodeMasked && warning.Path == leaf.Path && warning.Line == leaf.Line {
			report.Diagnostics = append(report.Diagnostics, warning) // it knows the cause, and the command that mends it
			return
		}
	}
	decider := diag.Notef(diag.CodeMasked, "%s is %s, as the %s layer decides", leaf.Key, leaf.Value, leaf.Rank).At(leaf.Path, leaf.Line)
	decider.Severity = severity
	if severity == diag.SeverityWarning {
		decider.Remedy = "unset it there for the new value to take effect"
	}
	report.Diagnostics = append(report.Diagnostics, decider)
}
