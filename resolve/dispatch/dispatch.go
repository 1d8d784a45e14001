// Package dispatch carries a decision out: it gathers the opinions, lets standby
// routes replace those that give no answer, and judges the gate.
//
// [Do] is the usual way in. It is three steps, which a program can also take itself:
// [Gather] reads the facts, [Assign] makes the decision, and [Run] runs it. [DryRun]
// returns the commands instead. [Brigade] runs many items, by their dependencies and scopes.
//
// A provider that fails is a result and no error, and is never a pass.
package dispatch

import (
	"cmp"
	"context"
	"errors"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// Options says how work is run. The zero value starts the real CLIs, and keeps no ledger.
type Options struct {
	// Provider holds the environment, which git gets too, the time limits, and the program's own providers.
	Provider provider.Options
	// Launch is called in place of every provider, on the terms of [provider.Func.Run].
	// No cooldown applies to it.
	//
	// Deprecated: Use [provider.Options.Funcs], with the key [provider.Others] to serve every provider.
	Launch func(ctx context.Context, job provider.Job) provider.Record
	// WorkItem is the folder that takes the ledger, and each prompt and answer.
	// It is created if need be.
	WorkItem string
	// Events is told of each event as it happens. Calls never overlap. If it panics,
	// the work goes on, and the panic is returned as an error beside the result.
	Events func(Event)
	// Progress is told, in the same way, only when each attempt starts and ends.
	//
	// Deprecated: Use Events.
	Progress func(Progress)
	// Admit is asked before each attempt, perhaps from several goroutines at once. An
	// error refuses the attempt: no standby follows, and the gate's reason is [ReasonRefused].
	Admit func(ctx context.Context, job provider.Job) error
	// MaxTokens, if above zero, refuses each attempt once the providers have reported so many in this call, in and
	// out together. One that has started is never cut short, so the total can pass the limit.
	MaxTokens int
	// Concurrency is how many items of a brigade, or prompts of [RunSeries], may run at once. Zero means
	// [DefaultConcurrency], or one if parallelMode is manual.
	Concurrency int
	// Resume has a brigade go on from the ledger in WorkItem. An item is not run again if it
	// passed there, and it, its dependencies and any diff that it reviews are unchanged.
	Resume bool
	// AllowOutage sets [Result.OutageAllowed] where each missing opinion is down to a limit
	// that will reset, a time-out or a server's error. If such a limit has blocked
	// the decision, the routes that it did find are run all the same, so that they can object.
	// It does not apply to a lane with a requirement.
	AllowOutage bool
}

// Do gathers the facts, decides a request, and runs it. The request's Task and the
// task's Prompt stand in for each other. What [Gather] warns of is among the result's warnings.
func Do(ctx context.Context, cfg *agentsmode.Config, req resolve.Request, task Task, opts Options) (Result, error) {
	req.Task, task.Prompt = cmp.Or(req.Task, task.Prompt), cmp.Or(task.Prompt, req.Task)
	gather := GatherOptions{Env: opts.Provider.Env, Funcs: opts.Provider.Funcs, AssumeAvailable: opts.Launch != nil}
	facts, warnings := Gather(cfg, gather, req)
	d, err := Assign(cfg, req, facts)
	if err != nil {
		return Result{}, err
	}
	result, err := Run(ctx, cfg, d, task, opts)
	result.Warnings = append(warnings, result.Warnings...)
	return result, err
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
	r, err := newRunner(ctx, cfg, opts)
	if err != nil {
		return Result{}, err
	}
	var result Result
	if task.Checkpoint != nil {
		result, err = r.resume(ctx, d, task)
	} else {
		result, err = r.run(ctx, d, task.item(), r.newJournal(d, task.item()))
	}
	if r.panicked != nil {
		err = errors.Join(err, r.panicked)
	}
	return result, fault.OrCancel(ctx, err)
}

// DryRun returns the command that [Run] would start for each route, and writes
// nothing. A decision that is not external has none.
func DryRun(ctx context.Context, cfg *agentsmode.Config, d resolve.Decision, task Task, opts Options) ([]provider.Command, error) {
	q, err := newQuestion(ctx, cfg, d, task.item(), opts)
	if err != nil {
		return nil, err
	}
	commands := []provider.Command{}
	if d.Status != resolve.StatusExternal {
		return commands, nil
	}
	limits := newToolLimits(cfg, d, opts)
	for _, route := range d.Routes {
		job := q.job
		job.Route = route
		command, err := provider.Prepare(cfg, job, opts.Provider)
		if err != nil {
			return nil, err
		}
		command.Deviations = append(command.Deviations, limits.unenforced(job.Route)...)
		commands = append(commands, command)
	}
	return commands, nil
}
