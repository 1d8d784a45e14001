// Package dispatch carries a decision out: it gathers the opinions, lets standby
// routes replace those that fail, and judges the gate.
//
// [Gather] reads the facts, [Assign] makes the decision for work that is to be run, [Run] runs it, and
// [DryRun] returns the commands instead. [Brigade] runs many items in waves.
//
// A provider that fails is a result and no error, and is never a pass.
package dispatch

import (
	"context"
	"errors"
	"path/filepath"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// Options says how work is run. The zero value starts the real CLIs, and keeps no ledger.
type Options struct {
	// Provider holds the environment, which git gets too, and the time limit.
	Provider provider.Options
	// Launch replaces [provider.Run]. It may be called from several goroutines,
	// and must return when ctx is done. Only a record with [provider.OutcomeOK]
	// and an answer counts; its verdict is read from the answer if it has none.
	Launch func(ctx context.Context, job provider.Job) provider.Record
	// WorkItem is the folder that takes the ledger, and each prompt and answer.
	// It is created if need be.
	WorkItem string
	// Progress is told when each attempt starts and ends. Calls never overlap.
	Progress func(Progress)
	// Concurrency is how many items of a brigade may run at once. Zero means
	// [DefaultConcurrency], or one if parallelMode is manual.
	Concurrency int
}

// Progress is the start or the end of one attempt.
type Progress struct {
	// Item is the ID of the brigade's item, or empty.
	Item  string
	Route resolve.Route
	// Ended is nil at the start.
	Ended *Attempt
}

// Assign is [resolve.Decide] for work that is to be run. A worker or a reviewer
// goes out unless the request keeps it internal. An advisory lane with no role
// is the consultant's, and so follows consultantMode.
func Assign(cfg *agentsmode.Config, req resolve.Request, facts resolve.Facts) (resolve.Decision, error) {
	d, err := resolve.Decide(cfg, req, facts)
	switch {
	case err != nil:
		return d, err
	case d.Role == "" && d.ExecutionRole == resolve.ExecutionConsultant:
		req.Role, req.Lane = string(role.FamilyConsultant), d.Lane
	case d.Status == resolve.StatusInternal && req.Placement == "" && worksOrReviews(d.Role, facts):
		req.Placement = resolve.PlacementExternal
	default:
		return d, nil
	}
	return resolve.Decide(cfg, req, facts)
}

func worksOrReviews(name string, facts resolve.Facts) bool {
	r, err := role.Find(name, facts.Roles...)
	return err == nil && (r.Family == role.FamilyWorker || r.Family == role.FamilyReviewer)
}

// Run carries a decision out. One that is not external runs nothing, and its gate is BLOCKED.
//
// After an error that came before anything started, such as a bad ref, the
// result's gate is empty. After a cancel, or a failure to write to the work
// item, the result holds what was collected, beside the error.
func Run(ctx context.Context, cfg *agentsmode.Config, d resolve.Decision, task Task, opts Options) (Result, error) {
	return run(ctx, cfg, d, Item{Prompt: task.Prompt, Base: task.Base, Commit: task.Commit}, opts.complete(cfg))
}

// DryRun returns the command that [Run] would start for each route, and writes
// nothing. A decision that is not external has none.
func DryRun(ctx context.Context, cfg *agentsmode.Config, d resolve.Decision, task Task, opts Options) ([]provider.Command, error) {
	job, err := newJob(ctx, cfg, d, Item{Prompt: task.Prompt, Base: task.Base, Commit: task.Commit}, opts)
	if err != nil {
		return nil, err
	}
	commands := []provider.Command{}
	if d.Status != resolve.StatusExternal {
		return commands, nil
	}
	for _, job.Route = range d.Routes {
		command, err := provider.Prepare(cfg, job, opts.Provider)
		if err != nil {
			return nil, err
		}
		commands = append(commands, command)
	}
	return commands, nil
}

// complete fills in the functions, and keeps calls of Progress apart.
func (o Options) complete(cfg *agentsmode.Config) Options {
	if o.Launch == nil {
		o.Launch = func(ctx context.Context, job provider.Job) provider.Record {
			return provider.Run(ctx, cfg, job, o.Provider)
		}
	}
	var mu sync.Mutex
	tell := o.Progress
	o.Progress = func(p Progress) {
		if tell != nil {
			mu.Lock()
			defer mu.Unlock()
			tell(p)
		}
	}
	return o
}

// run carries out one item. Outside a brigade it has no ID.
func run(ctx context.Context, cfg *agentsmode.Config, d resolve.Decision, item Item, opts Options) (Result, error) {
	job, err := newJob(ctx, cfg, d, item, opts)
	if err != nil {
		return Result{}, err
	}
	log := newJournal(opts, d, item)
	attempts := []Attempt{}
	if d.Status == resolve.StatusExternal {
		if err := log.savePrompt(proc.Redactor(proc.Environ(opts.Provider.Env, nil)).Replace(job.Prompt)); err != nil {
			return Result{}, err
		}
		p := panel{decision: d, job: job, item: item.ID, opts: opts, log: log, standby: d.Standby}
		if dir, err := filepath.Abs(opts.WorkItem); err == nil && opts.WorkItem != "" {
			p.job.Shared = ownFiles(dir)
		}
		attempts = p.gather(ctx)
	}
	result := judge(d, attempts)
	log.gate(ctx, result)
	return result, errors.Join(log.err, ctx.Err())
}
