package dispatch

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// runner carries out the decisions of one call of [Run] or [Brigade].
type runner struct {
	cfg  *agentsmode.Config
	opts Options

	mu       sync.Mutex // keeps calls of Progress apart
	panicked error      // of Progress
}

func newRunner(ctx context.Context, cfg *agentsmode.Config, opts Options) (*runner, error) {
	if ctx == nil || cfg == nil {
		return nil, badRequest("the context or the config is nil", "pass one of each")
	}
	return &runner{cfg: cfg, opts: opts}, nil
}

func (r *runner) launch(ctx context.Context, job provider.Job) provider.Record {
	if r.opts.Launch != nil {
		return provider.Func(r.opts.Launch).Run(ctx, job, r.opts.Provider)
	}
	return provider.Run(ctx, r.cfg, job, r.opts.Provider)
}

// tell calls Progress, until that has panicked. The caller could not recover on our goroutine.
func (r *runner) tell(p Progress) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer func() {
		if cause := recover(); cause != nil {
			r.panicked = diag.Errorf(diag.CodeFailed, "the progress function panicked: %v", cause).WithRemedy("mend that function")
		}
	}()
	if r.opts.Progress != nil && r.panicked == nil {
		r.opts.Progress(p)
	}
}

// run carries out one item. Outside a brigade it has no ID.
func (r *runner) run(ctx context.Context, d resolve.Decision, item Item, log *journal) (Result, error) {
	log.begin(d)
	job, diff, err := newJob(ctx, r.cfg, d, item, r.opts)
	if err != nil {
		return Result{}, err
	}
	p := panel{decision: d, job: job, item: item.ID, runner: r, log: log, standby: d.Standby}
	p.job.Shared = ownFiles(r.opts.WorkItem)
	p.writes = &writeWatch{repo: diff.spec.Repo, exempt: append(slices.Clone(p.job.Shared), r.cfg.Location().State), others: item.beside}

	// An outage must not excuse the reviewers who could have been asked.
	runs := d.Status == resolve.StatusExternal || r.opts.AllowOutage && waitsForLimits(d)
	if hasGate(d) {
		log.cover(ctx, diff.judgedBy(d))
		prompt := proc.Redactor(proc.Environ(r.opts.Provider.Env, nil)).Replace(job.Prompt)
		if err := log.savePrompt(prompt); err != nil {
			return Result{}, err
		}
	}
	var seats []seat
	if runs {
		seats = p.gather(ctx)
	}

	result := judge(d, seats, ctx.Err() != nil)
	result.OutageAllowed = r.opts.AllowOutage && result.Outage && runs && mendsItself(seats) && len(p.writes.changed) == 0
	result.Change, result.Unseen, result.Changed = diff.describe(), diff.unseen(), p.writes.changed
	if len(seats) > 0 && diff.judgedBy(d).hasMoved(ctx) {
		result.Change.Moved = true
		result.Warnings = append(result.Warnings, diag.Warningf(diag.CodeMoved, "the change moved while it was reviewed").
			WithRemedy("the verdict is on the change as it was; review it again"))
	}
	log.gate(ctx, result)
	return result, errors.Join(log.err, ctx.Err())
}

// ownFiles returns the absolute paths that dispatch writes to in a work item's folder.
func ownFiles(workItem string) []string {
	dir, err := filepath.Abs(workItem)
	if workItem == "" || err != nil {
		return nil
	}
	return []string{filepath.Join(dir, ledger.FileName), filepath.Join(dir, savedRuns)}
}
