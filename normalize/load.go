package normalize

import (
	"context"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/internal/stack"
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
	s, err := open(opts)
	if err != nil {
		return nil, nil, err
	}
	var files []stack.Reading
	if !opts.NoFiles {
		files = stack.ReadAll(s.At)
	}
	cfg, err := merge(s, files)
	if err != nil {
		return nil, nil, err
	}
	if !mayTidy(cfg, opts.Env) {
		return cfg, []Report{}, nil
	}
	reports, supplied := []Report{}, suppliedKeys(policy.Of(cfg))
	for _, f := range hostFiles(s, opts) {
		if len(supplied[f.Path]) == 0 || !layout.Exists(f.Path) { // a given layer may bear a file's name
			continue
		}
		var report Report
		switch {
		case !f.isLegacy():
			report = f.maintain(ctx)
		case layout.Exists(f.successor().Path):
			report = stillSupplies(f, supplied[f.Path])
		default:
			report = f.successor().maintain(ctx)
		}
		if report.Changed || len(report.Diagnostics) > 0 {
			reports = append(reports, report)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, reports, err
	}
	if slices.ContainsFunc(reports, func(r Report) bool { return r.Written }) {
		cfg, err = merge(s, stack.ReadAll(s.At)) // for the new lines
	}
	return cfg, reports, err
}

func mayTidy(cfg *agentsmode.Config, env layout.Env) bool {
	setting, _ := cfg.Lookup(contract.KeyTidyOnRead)
	isOff := agentsmode.Toggle(setting.Value) == agentsmode.ToggleOff
	return !isOff && slices.Contains([]string{"", "0", "false"}, env.Get(contract.NoWriteVariable))
}

// suppliedKeys returns, by path, the keys whose effective values each file gives.
func suppliedKeys(t *policy.Table) map[string][]string {
	keys := map[string][]string{}
	for _, e := range t.Entries {
		keys[e.Path] = append(keys[e.Path], e.Leaf.Key)
	}
	for _, value := range t.Own.Entries() {
		if path := value.Top().Path; !overlay.IsBelowOurs(value.Name) {
			keys[path] = append(keys[path], value.Name)
		}
	}
	return keys
}

// maintain never fails: a decision must not depend on being able to write.
func (f file) maintain(ctx context.Context) Report {
	var report Report
	d, err := f.revise(ctx, change{})
	switch {
	case err != nil || !d.Changed || d.belongsToAPack():
	case f.isTracked(ctx, d.source) || d.isCarried() && f.isTracked(ctx, f.Path):
		report = d.Report
		report.Diagnostics = diag.List{diag.Notef(diag.CodeNotCanonical, "git tracks this file, so it was read as it is and not tidied").
			At(d.source, 0).WithRemedy("run `agentsmode normalize --write`, and commit the result")}
	default:
		report, err = d.write(ctx, change{}, readPatience)
	}
	if err != nil {
		report.Path, report.Changes, report.Diagnostics = f.Path, append(diag.List{}, report.Changes...), fault.AsWarnings(err)
	}
	return report
}

func stillSupplies(legacy file, keys []string) Report {
	slices.Sort(keys)
	return Report{Path: legacy.Path, Changes: diag.List{}, Diagnostics: diag.List{
		diag.Warningf(diag.CodeLegacyFile, "this legacy file still supplies %s", strings.Join(keys, ", ")).At(legacy.Path, 0).
			WithRemedy("move what it supplies into " + legacy.successor().Path + ", and delete this file"),
	}}
}
