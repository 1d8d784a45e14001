package dispatch

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/audit"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// writeWatch finds the files that a writer changes. A decision has at most one writer at a time.
type writeWatch struct {
	repo   git.Repo
	exempt []string        // absolute paths that we write to ourselves
	others func() []string // as beside in [Item]; nil outside a brigade

	before  *audit.Snapshot
	err     error
	changed []string // nil until a writer has run
}

func (r *runner) newWatch(repo git.Repo, item Item) *writeWatch {
	return &writeWatch{repo: repo, exempt: append(ownFiles(r.opts.WorkItem), r.cfg.Location().State), others: item.beside}
}

// begin looks at the project, unless an earlier attempt has.
func (w *writeWatch) begin(ctx context.Context) {
	if w.repo.Dir != "" && w.before == nil && w.err == nil {
		w.before, w.err = audit.TakeFiles(ctx, w.repo.Dir)
	}
}

// end looks again, and returns the writer's record as that leaves it.
func (w *writeWatch) end(ctx context.Context, r provider.Record) provider.Record {
	if w.before != nil {
		// What a cancelled writer had changed matters most of all.
		w.changed, w.err = w.list(context.WithoutCancel(ctx))
	}
	hint := adapter.WriteHint(runtime.GOOS, string(r.Provider))
	switch {
	case w.err != nil:
		r.Deviations = append(r.Deviations, "its changes could not be listed: "+diag.From(w.err)[0].WithRemedy("").Error())
	case w.before != nil && len(w.changed) == 0 && r.Outcome == provider.OutcomeOK:
		r.Deviations = append(r.Deviations, "it changed no file, apart from any that git ignores")
		if hint != "" {
			r.Deviations = append(r.Deviations, hint)
		}
	}
	if r.DeniedWrite && len(w.changed) == 0 && r.Outcome == provider.OutcomeOK && !objects(r.Verdict) {
		r.Outcome, r.Verdict = provider.OutcomeFailed, ""
		r.Detail, r.Remedy = "it was denied a write, and changed nothing", "check what its CLI's settings allow, and run it again"
	}
	return r
}

func (w *writeWatch) list(ctx context.Context) ([]string, error) {
	changes, err := w.ownChanges(ctx)
	if err != nil {
		return nil, err
	}
	return w.files(ctx, changes), nil
}

func isGitState(c audit.Violation) bool { return slices.Contains(strings.Split(c.Path, "/"), ".git") }

// files returns the paths of some changes, less git's own and those that it ignores.
func (w *writeWatch) files(ctx context.Context, changes []audit.Violation) []string {
	names := []string{}
	for _, c := range changes {
		if c.Change != audit.ChangeLinked && !isGitState(c) {
			names = append(names, c.Path)
		}
	}
	ignored := w.repo.Ignored(ctx, names)
	return slices.DeleteFunc(names, func(name string) bool { return ignored[name] })
}

// ownChanges returns the changes that lie outside the scopes of the writers beside this one.
func (w *writeWatch) ownChanges(ctx context.Context) ([]audit.Violation, error) {
	exempt := slices.DeleteFunc(slices.Clone(w.exempt), func(dir string) bool {
		return dir == "" || layout.Within(dir, w.repo.Dir)
	})
	if w.others == nil {
		return w.before.Violations(ctx, nil, exempt...)
	}
	for {
		allowed := w.others()
		changes, err := w.before.Violations(ctx, allowed, exempt...)
		if err != nil || len(w.others()) == len(allowed) { // or else a writer began while we looked
			return changes, err
		}
	}
}
