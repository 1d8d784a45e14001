// Package doctor checks a user's set-up: the files, the values that they mask,
// hosts that disagree, the providers, trust, cooldowns, pinned models and the guard of pushes.
package doctor

import (
	"context"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// Options says whose set-up to check. The zero value checks this process's.
type Options struct {
	agentsmode.Options
	// Provider says where providers are looked for. If its Env is nil, that of Options is used.
	Provider provider.Options
	// Models adds [provider.CheckModels], which starts the CLIs to ask them about each pinned model.
	Models bool
}

// Report is what [Check] found. Its JSON is that of `agentsmode doctor --json`.
type Report struct {
	// OK says that Diagnostics holds no error and no warning.
	OK bool `json:"ok"`
	agentsmode.Location
	// Files holds every file that was looked for, the highest first.
	// It and Providers are empty if the files do not load.
	Files       []agentsmode.File `json:"files"`
	Providers   []provider.Status `json:"providers"`
	Diagnostics diag.List         `json:"diagnostics"`
}

// Check examines one host's set-up in one project. It writes nothing, and
// starts no provider unless [Options.Models] is set.
//
// A fault in the set-up, even a file that does not load, is part of the report.
// An error means that the options name no usable host or project, or that ctx has ended.
func Check(ctx context.Context, opts Options) (Report, error) {
	at, err := agentsmode.Locate(opts.Options)
	if err != nil {
		return Report{}, err
	}
	report := Report{Location: at, Files: []agentsmode.File{}, Providers: []provider.Status{}}
	cfg, err := agentsmode.Load(opts.Options)
	if err != nil {
		report.Diagnostics = diag.From(err)
		return report, nil
	}
	if opts.Provider.Env == nil {
		opts.Provider.Env = opts.Env
	}
	report.Files = cfg.Files()
	report.Providers = provider.Inspect(cfg, opts.Provider)
	report.Diagnostics = append(diag.List{}, slices.Concat(
		Warnings(cfg),
		brokenLinks(report.Files),
		untidyFiles(ctx, opts.Options),
		maskedValues(cfg, opts.Options),
		otherHosts(cfg, opts.Options),
		providerProblems(cfg, report.Providers),
		missingGuard(ctx, cfg, opts.Env),
		unmatchedPaths(ctx, cfg, opts.Env),
	)...)
	if opts.Models {
		report.Diagnostics = append(report.Diagnostics, provider.CheckModels(ctx, cfg, opts.Provider)...)
	}
	if err := ctx.Err(); err != nil {
		return Report{}, err
	}
	report.OK = len(report.Diagnostics.Filter(diag.SeverityError, diag.SeverityWarning)) == 0
	return report, nil
}

// missingGuard is only a note, since a team may leave the check to CI.
func missingGuard(ctx context.Context, cfg *agentsmode.Config, env []string) diag.List {
	inForce, err := review.Policy(ctx, cfg, "")
	if err != nil {
		inForce = cfg
	}
	guard, err := review.FindGuard(ctx, inForce, env)
	if err != nil || guard.Installed || !guard.Needed { // outside a repository nothing is pushed
		return nil
	}
	note := diag.Notef(diag.CodeNotFound, "this project has required paths, and git has no hook that guards a push")
	return diag.List{note.WithRemedy("run `agentsmode hook install`")}
}

// Warnings is the part of [Check] that needs only a config: the config's own
// warnings, then those of [resolve.Lint]. A mistyped lane that both report is given once.
func Warnings(cfg *agentsmode.Config) diag.List {
	lint := resolve.Lint(cfg)
	warnings := slices.DeleteFunc(cfg.Warnings(), func(w diag.Diagnostic) bool {
		return w.Code == diag.CodeUnknownLane && slices.ContainsFunc(lint, func(l diag.Diagnostic) bool {
			return l.Code == w.Code && l.Path == w.Path && l.Line == w.Line
		})
	})
	return append(warnings, lint...)
}
