package provider

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/proc"
)

// Func answers a job in this process, in place of a CLI. It may be called from
// several goroutines, and should return when ctx is done.
//
// Its record needs an Outcome and, if that is [OutcomeOK], an Answer, a Summary or Findings. The verdict
// is read from the answer. A Verdict in the record counts if it is a no, or if the answer gives none.
// Its Summary and Findings count as those of a report in the answer would.
// With any outcome but ok or no-verdict, what it has said is taken to be cut off.
// It may call the job's Notify, which is never nil, to show that it is at work.
type Func func(ctx context.Context, job Job) Record

// Others is the key in [Options.Funcs] of a function that serves every provider
// which has none of its own, the wrapper too. No CLI can then start.
const Others agentsmode.Provider = "*"

// patience is how long a function gets to return once its time is up.
const patience = time.Second

// Run calls f as [Run] starts a CLI: within the time limit, with secrets redacted
// from the record, and with the same reading of the answer. A panic is a failure.
// It keeps no cooldown; a function in [Options.Funcs] does.
func (f Func) Run(ctx context.Context, job Job, opts Options) Record {
	r := newRun(ctx, job, opts)
	r.call(ctx, f)
	return r.finish()
}

func (r *run) call(ctx context.Context, f Func) {
	limits := proc.NewLimits(r.opts.Timeout, r.opts.IdleTimeout)
	defer limits.Stop()
	limited, cancel := context.WithTimeout(ctx, r.opts.Timeout) // so that f can see its deadline
	defer cancel()
	job := r.job
	job.Notify = func(a Activity) {
		limits.Touch()
		r.notify(a)
	}
	returned := make(chan Record, 1)
	go callSafely(limited, f, job, returned)

	overrun := ""
	select {
	case record := <-returned:
		r.adopt(record)
	case overrun = <-limits.Reached:
		cancel()
		select {
		case record := <-returned:
			r.adopt(record)
		case <-time.After(patience): // it is left to itself
		}
	}
	switch {
	case r.Outcome == OutcomeOK || r.Outcome == OutcomeNoVerdict:
	case ctx.Err() != nil:
		r.fail(OutcomeCancelled, "it was cancelled", "run it again")
	case limited.Err() != nil:
		r.timeOut(cmp.Or(overrun, fmt.Sprintf("it did not finish within %v", r.opts.Timeout)), "")
	}
}

// callSafely sends one record, even if f panics or ends its goroutine.
func callSafely(ctx context.Context, f Func, job Job, returned chan<- Record) {
	record := Record{Outcome: OutcomeFailed, Detail: "the function did not return"}
	defer func() { returned <- record }()
	err := fault.Catch("the function", func() error {
		record = f(ctx, job)
		return nil
	})
	if err != nil {
		record.Detail = err.Error()
	}
}

// adopt takes over a function's record. Who answered is not the function's to say.
func (r *run) adopt(given Record) {
	asked := r.Record
	r.Record = given
	r.Candidate, r.Provider = asked.Candidate, asked.Provider
	r.Model, r.Effort = cmp.Or(given.Model, asked.Model), cmp.Or(given.Effort, asked.Effort)
	r.Deviations = append([]string{}, given.Deviations...)
	r.isWhole = given.Outcome == OutcomeOK || given.Outcome == OutcomeNoVerdict
	r.Detail = ends(given.Detail)
	kind := classify(r.Detail)
	switch given.Outcome {
	case "":
		r.fail(OutcomeFailed, cmp.Or(r.Detail, "the function gave no outcome"), "have it set one")
	case OutcomeTimeout:
		r.Transient = true
	case OutcomeRateLimited:
		r.Transient = given.Transient || given.RetryAfter > 0 || kind != causeCredit
	case OutcomeFailed:
		r.Transient = given.Transient || kind == causeServer
	default:
		r.Transient = false
	}
}
