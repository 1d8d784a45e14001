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
)

// Load is [agentsmode.Load] with maintenance: it first makes each file that
// supplies a value canonical, the lowest first. There is a report for each
// file that it changed or has something to say about.
//
//   - A legacy file with no current one beside it is carried forward. No other file is created.
//   - A file with the stock comments of an Orchestrarium pack is left alone, unless it needs a migration.
//   - A file that git tracks is left alone, with a note.
//   - A file that cannot be written is left alone, with a warning.
//   - If any layer has an error, nothing is written.
//   - Nor is anything if tidyOnRead is false, or if AGENTSMODE_NO_WRITE is set in opts.Env to other than 0 or false.
func Load(ctx context.Context, opts agentsmode.Options) (*agentsmode.Config, []Report, error) {
	cfg, err := agentsmode.Load(opts)
	if err != nil {
		return nil, nil, err
	}
	if !mayTidy(cfg, opts.Env) {
		return cfg, []Report{}, nil
	}
	w := &workspace{opts: opts, at: cfg.Location(), lower: map[string]*overlay.File{}}
	reports, supplied := []Report{}, suppliedKeys(cfg)
	for _, t := range w.layers() {
		if len(supplied[t.path]) == 0 || !layout.Exists(t.path) { // a given layer may bear a file's name
			continue
		}
		var report Report
		switch {
		case !t.isLegacy() && isUntouched(cfg, t):
		case !t.isLegacy():
			report = w.maintain(ctx, t)
		case layout.Exists(t.successor().path):
			report = stillSupplies(t, supplied[t.path])
		default:
			report = w.maintain(ctx, t.successor())
		}
		if report.Changed || len(report.Diagnostics) > 0 {
			reports = append(reports, report)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, reports, err
	}
	if slices.ContainsFunc(reports, func(r Report) bool { return r.Written }) {
		cfg, err = agentsmode.Load(opts) // for the new lines
	}
	return cfg, reports, err
}

func mayTidy(cfg *agentsmode.Config, env layout.Env) bool {
	setting, _ := cfg.Lookup(contract.KeyTidyOnRead)
	isOff := agentsmode.Toggle(setting.Value) == agentsmode.ToggleOff
	return !isOff && slices.Contains([]string{"", "0", "false"}, env.Get(contract.NoWriteVariable))
}

// suppliedKeys returns, by path, the keys whose effective values each file gives.
func suppliedKeys(cfg *agentsmode.Config) map[string][]string {
	leaves := cfg.Leaves("")
	for name := range cfg.Unknown() {
		leaf, _ := cfg.Lookup(name)
		leaves = append(leaves, leaf)
	}
	keys := map[string][]string{}
	for _, leaf := range leaves {
		keys[leaf.Path] = append(keys[leaf.Path], leaf.Key)
	}
	return keys
}

// maintain never fails: a decision must not depend on being able to write.
func (w *workspace) maintain(ctx context.Context, t target) Report {
	p, err := w.plan(ctx, t, job{})
	report := p.Report
	switch {
	case err != nil || !p.Changed:
	case p.belongsToAPack():
		report = Report{}
	case w.tracked(ctx, p.from.source) || p.from.source != t.path && w.tracked(ctx, t.path):
		report.Diagnostics = diag.List{diag.Notef(diag.CodeNotCanonical, "git tracks this file, so it was read as it is and not tidied").
			At(p.from.source, 0).WithRemedy("run `agentsmode normalize --write`, and commit the result")}
	default:
		report, err = w.write(ctx, t, job{}, p, readPatience)
	}
	if !report.Written {
		delete(w.lower, t.path)
	}
	if err != nil {
		report.Path, report.Changes, report.Diagnostics = t.path, append(diag.List{}, report.Changes...), diag.From(err)
		for i := range report.Diagnostics {
			report.Diagnostics[i].Severity = diag.SeverityWarning
		}
	}
	return report
}

func stillSupplies(legacy target, keys []string) Report {
	slices.Sort(keys)
	return Report{Path: legacy.path, Changes: diag.List{}, Diagnostics: diag.List{
		diag.Warningf(diag.CodeLegacyFile, "this legacy file still supplies %s", strings.Join(keys, ", ")).At(legacy.path, 0).
			WithRemedy("move what it supplies into " + legacy.successor().path + ", and delete this file"),
	}}
}
