package dispatch

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/internal/parts"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// runner carries out the decisions of one call of [Run] or [Brigade].
type runner struct {
	cfg     *agentsmode.Config
	opts    Options
	secrets *strings.Replacer

	checkpoint *Checkpoint // takes the answers of read-only routes; may be nil

	mu       sync.Mutex // keeps the calls of the caller's observers apart
	panicked error      // of one of them
}

func newRunner(ctx context.Context, cfg *agentsmode.Config, opts Options) (*runner, error) {
	if ctx == nil || cfg == nil {
		return nil, fault.BadRequest("the context or the config is nil", "pass one of each")
	}
	recoverAnswers(ctx, cfg.Location(), opts.WorkItem)
	return &runner{cfg: cfg, opts: opts, secrets: proc.Redactor(proc.Environ(opts.Provider.Env, nil))}, nil
}

// run carries out one item. Outside a brigade it has no ID.
func (r *runner) run(ctx context.Context, d resolve.Decision, item Item, log *journal) (Result, error) {
	log.begin(d)
	jobs, diff, err := newJobs(ctx, r.cfg, d, item, r.opts)
	if err != nil {
		return Result{}, err
	}
	shared := ownFiles(r.opts.WorkItem)
	watch := r.newWatch(diff.spec.Repo, item)
	limits := newToolLimits(r.cfg, d, r.opts)
	panels := make([]*panel, len(jobs))
	prompts := make([]string, len(jobs))
	for i, job := range jobs {
		job.Work, job.Shared = log.work, shared
		if len(jobs) > 1 {
			job.Part = i + 1
		}
		if err := r.checkLengths(d, job); err != nil {
			return Result{}, err
		}
		prompts[i] = job.Prompt
		panels[i] = &panel{
			decision: d, job: job, runner: r, log: log, writes: watch, limits: limits,
			seated: slices.Clone(d.Routes), standby: slices.Clone(d.Standby),
		}
	}
	if hasGate(d) && log.dir != "" {
		log.cover(ctx, diff.judgedBy(d))
		if err := log.savePrompt(r.secrets.Replace(strings.Join(prompts, "\n"))); err != nil {
			return Result{}, err
		}
	}

	// An outage must not excuse the reviewers who could have been asked.
	mayExcuse := r.opts.AllowOutage && d.Requirement == nil
	runs := d.Status == resolve.StatusExternal || mayExcuse && waitsForLimits(d)
	seats := make([][]seat, len(panels)) // of each part
	if runs {
		if r.sharesProject(d, item.project(r.cfg)) {
			log.held = newHolding(ctx, r.cfg.Location(), log.dir, log.name)
		}
		r.gatherAll(ctx, panels, seats)
		log.releaseAnswers()
	}

	result := judgeParts(d, seats, ctx.Err() != nil)
	result.OutageAllowed = mayExcuse && result.Outage && runs && mendsItself(slices.Concat(seats...)) && len(watch.changed) == 0
	if r.opts.AllowOutage && !mayExcuse && result.Outage {
		result.Warnings = append(result.Warnings,
			diag.Warningf(diag.CodeUnavailable, "no outage is allowed on %s, since it has a requirement", d.Lane).
				WithRemedy("run it again when the providers are back"))
	}
	result.Change, result.Unseen, result.Changed = diff.describe(), diff.unseen(), watch.changed
	// A review looks for itself, once for all its lanes.
	if len(result.Runs) > 0 && parts.Of(&r.opts) == nil && diff.judgedBy(d).hasMoved(ctx) {
		result.markMoved("the change moved while it was reviewed")
	}
	_ = r.emit(ctx, log, Event{Type: EventGate, Result: &result}) // the journal remembers a failure
	return result, errors.Join(log.err, ctx.Err())
}

// gatherAll runs each part's panel, as many at once as a review allows, and whatever the others say.
func (r *runner) gatherAll(ctx context.Context, panels []*panel, seats [][]seat) {
	slots := make(chan struct{}, 1)
	if review := parts.Of(&r.opts); review != nil {
		slots = review.Slots
	}
	var wg sync.WaitGroup
	for i, p := range panels {
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			seats[i] = p.gather(ctx)
		})
	}
	wg.Wait()
}

// sharesProject reports whether one route could find another's answer in the work item.
func (r *runner) sharesProject(d resolve.Decision, project string) bool {
	item := r.opts.WorkItem
	return len(d.Routes) > 1 && project != "" && item != "" && layout.Within(realPath(project), realPath(item))
}

// emit records an event, and then tells the caller. The error is the record's.
func (r *runner) emit(ctx context.Context, log *journal, e Event) error {
	part := e.Part
	e.Time, e.Work = now(), log.work
	e.Part = part
	err := log.record(ctx, e)
	// Each observer gets a copy, so that it cannot change the verdict.
	e.Attempt, e.Result = copyOf(e.Attempt), copyOf(e.Result)
	r.tell(e)
	return err
}

func copyOf[T any](p *T) *T {
	if p == nil {
		return nil
	}
	copied := *p
	return &copied
}

// tell calls the caller's observers, until one has panicked.
func (r *runner) tell(e Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.panicked != nil {
		return
	}
	err := fault.Catch("the function for events or progress", func() error {
		if r.opts.Events != nil {
			r.opts.Events(e)
		}
		if r.opts.Progress != nil && (e.Type == EventStarted || e.Type == EventEnded) {
			r.opts.Progress(Progress{Item: e.Item, Route: e.Route, Ended: e.Attempt})
		}
		return nil
	})
	if err != nil {
		r.panicked = diag.Errorf(diag.CodeFailed, "%v", err).WithRemedy("mend that function")
	}
}

// admit takes a panic for a refusal.
func (r *runner) admit(ctx context.Context, job provider.Job) error {
	if r.opts.Admit == nil {
		return nil
	}
	return fault.Catch("the function that admits attempts", func() error { return r.opts.Admit(ctx, job) })
}

func (r *runner) launch(ctx context.Context, job provider.Job) provider.Record {
	if r.opts.Launch != nil {
		return provider.Func(r.opts.Launch).Run(ctx, job, r.opts.Provider)
	}
	opts := r.opts.Provider
	opts.History = nil // what a writer changed may yet decide the outcome
	return provider.Run(ctx, r.cfg, job, opts)
}

// addToHistory outlasts a cancel. A failure fails no run, and is returned as a deviation.
func (r *runner) addToHistory(ctx context.Context, work provider.Work, record provider.Record) []string {
	add := r.opts.Provider.History
	if add == nil {
		return nil
	}
	err := fault.Catch("the function that keeps it", func() error { return add(context.WithoutCancel(ctx), r.cfg, work, record) })
	if err != nil {
		return []string{"it is not in the history: " + err.Error()}
	}
	return nil
}

// checkLengths refuses a prompt that so many routes cannot take that the gate could never clear.
func (r *runner) checkLengths(d resolve.Decision, job provider.Job) error {
	var refusal error
	able := 0
	for _, job.Route = range slices.Concat(d.Routes, d.Standby) {
		if err := r.checkLength(job); err != nil {
			refusal = err
		} else {
			able++
		}
	}
	if d.Status != resolve.StatusExternal || able >= d.Opinions {
		return nil
	}
	return refusal
}

// checkLength returns an error if the prompt is above the limit of the job's provider.
func (r *runner) checkLength(job provider.Job) error {
	if r.opts.Launch != nil {
		return nil
	}
	if _, err := provider.Prepare(r.cfg, job, r.opts.Provider); errors.Is(err, diag.CodeLimit) {
		return err
	}
	return nil
}

// ownFiles returns the absolute paths that dispatch writes to in a work item's folder.
func ownFiles(workItem string) []string {
	dir, err := filepath.Abs(workItem)
	if workItem == "" || err != nil {
		return nil
	}
	return []string{filepath.Join(dir, ledger.FileName), filepath.Join(dir, savedRuns)}
}
