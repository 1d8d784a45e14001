package dispatch

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// runner carries out the decisions of one call of [Run] or [Brigade].
type runner struct {
	cfg     *agentsmode.Config
	opts    Options
	secrets *strings.Replacer
	ledger  *ledger.Follower // of the work item

	slots      chan struct{} // holds a value for each prompt that is being answered
	checkpoint *Checkpoint   // takes the answers of read-only routes; may be nil

	spent atomic.Int64 // tokens

	telling      sync.Mutex // keeps the calls of Events and Progress apart
	failedToTell bool

	mu       sync.Mutex
	panicked error // of one of the caller's observers
}

func newRunner(ctx context.Context, cfg *agentsmode.Config, opts Options) (*runner, error) {
	if ctx == nil || cfg == nil {
		return nil, fault.BadRequest("the context or the config is nil", "pass one of each")
	}
	recoverAnswers(ctx, cfg.Location(), opts.WorkItem)
	return &runner{
		cfg: cfg, opts: opts, secrets: proc.Redactor(proc.Environ(opts.Provider.Env, nil)),
		ledger: ledger.Follow(opts.WorkItem), slots: make(chan struct{}, concurrency(opts)),
	}, nil
}

// run carries out one item, as a series of one prompt. Outside a brigade it has no ID.
func (r *runner) run(ctx context.Context, d resolve.Decision, item Item, log *journal) (Result, error) {
	log.begin(d)
	q, err := newQuestion(ctx, r.cfg, d, item, r.opts)
	if err != nil {
		return Result{}, err
	}
	s := series{decision: d, item: item, log: log}
	if judges(d) {
		s.subject = q.subject
	}
	if judges(d) && hasGate(d) {
		remove, err := s.checkOut(ctx)
		if err != nil {
			return Result{}, err
		}
		defer remove()
	}
	s.add(d, q.job, nil)

	result, err := r.ask(ctx, s)
	if err != nil {
		return Result{}, err
	}
	result.Change, result.Unseen = describe(q.subject), unseenOf(q.subject)
	result.Warnings = append(result.Warnings, q.warnings...)
	if len(result.Runs) > 0 && s.subject.HasMoved(ctx) {
		result.markMoved("the change moved while it was reviewed")
	}
	return r.end(ctx, log, result)
}

// end records a result's gate.
func (r *runner) end(ctx context.Context, log *journal, result Result) (Result, error) {
	_ = r.emit(ctx, log, Event{Type: EventGate, Result: &result}) // the journal remembers a failure
	return result, errors.Join(log.err, ctx.Err())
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
	r.telling.Lock()
	defer r.telling.Unlock()
	if r.failedToTell {
		return
	}
	r.failedToTell = !r.call(func() {
		if r.opts.Events != nil {
			r.opts.Events(e)
		}
		if r.opts.Progress != nil && (e.Type == EventStarted || e.Type == EventEnded) {
			r.opts.Progress(Progress{Item: e.Item, Route: e.Route, Ended: e.Attempt})
		}
	})
}

// call reports whether one of the caller's observers returned, and keeps its panic otherwise.
func (r *runner) call(observer func()) bool {
	err := fault.Catch("the function for events or progress", func() error {
		observer()
		return nil
	})
	if err == nil {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.panicked = diag.Errorf(diag.CodeFailed, "%v", err).WithRemedy("mend that function")
	return false
}

// admit takes a panic for a refusal.
func (r *runner) admit(ctx context.Context, job provider.Job) error {
	if limit := r.opts.MaxTokens; limit > 0 && r.spent.Load() >= int64(limit) {
		return errors.New("the limit on tokens is reached")
	}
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
	for _, route := range slices.Concat(d.Routes, d.Standby) {
		job.Route = route
		err := r.checkLength(job)
		if err != nil {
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

func concurrency(opts Options) int {
	if opts.Concurrency > 0 {
		return opts.Concurrency
	}
	return DefaultConcurrency
}
