package provider

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// Run runs one job, on the provider's function in [Options.Funcs] or else on its
// CLI, and returns when it and all that it started have ended.
//
//   - A command that comes from the project runs only if it is trusted now.
//   - Where flags cannot be relied on to make a route read-only, as with a
//     wrapper, the project is compared before and after, and a change is a failure.
//   - An objection stands, however the run went on to end.
//   - A usage limit starts the provider's cooldown; see [Probe].
func Run(ctx context.Context, cfg *agentsmode.Config, job Job, opts Options) Record {
	r := newRun(ctx, job, opts)
	err := r.attempt(ctx, cfg)
	switch {
	case err != nil && ctx.Err() != nil:
		r.fail(OutcomeCancelled, "it was cancelled", "run it again")
	case err != nil:
		problem := diag.From(err)[0]
		r.fail(OutcomeFailed, problem.WithRemedy("").Error(), cmp.Or(problem.Remedy, "mend that, and run it again"))
	}
	record := r.finish()
	if opts.History == nil {
		return record
	}
	ctx = context.WithoutCancel(ctx)
	err = fault.Catch("the function that keeps it", func() error { return opts.History(ctx, cfg, job.Work, record) })
	if err != nil {
		record.Deviations = append(record.Deviations, "it is not in the history: "+err.Error())
	}
	return record
}

// run holds a record while it is made.
type run struct {
	Record
	cfg      *agentsmode.Config
	setup    setup
	job      Job
	opts     Options
	redactor *strings.Replacer
	began    time.Time

	fromModel       bool // the answer is known to be the model's words, and no error message
	isWhole         bool // the provider is known to have finished its answer
	endsWithVerdict bool // only a verdict line can show that
	isTooLong       bool // the answer is above the limit, and is not all there

	indexOf  map[finding.Note]int // of each of the findings, by its place and its title
	listener *relay
}

func newRun(ctx context.Context, job Job, opts Options) *run {
	route := job.Route
	opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout)
	return &run{
		Record: Record{
			Candidate: cmp.Or(route.Candidate, agentsmode.Candidate(route.Provider)), Provider: route.Provider,
			Model: route.Model, Effort: route.Effort, ServiceTier: route.ServiceTier, Deviations: []string{},
		},
		job: job, opts: opts, redactor: proc.Redactor(proc.Environ(opts.Env, nil, job.Env...)), began: time.Now(),
		indexOf: map[finding.Note]int{}, listener: &relay{listen: job.Notify, cancelled: ctx.Err},
	}
}

// attempt finds the provider, and has it answer.
func (r *run) attempt(ctx context.Context, cfg *agentsmode.Config) (err error) {
	r.cfg = cfg
	r.setup, err = setupFor(cfg, r.job, r.opts)
	if err != nil {
		return err
	}
	if r.setup.answer == nil {
		return r.start(ctx)
	}
	if err := r.setup.checkLength(r.job.Prompt); err != nil {
		return err
	}
	r.job.Project = r.setup.project(r.job) // so that a function need not know the config
	r.call(ctx, r.setup.answer)
	r.coolDown()
	return nil
}

// coolDown starts a cooldown if the run hit a usage limit.
func (r *run) coolDown() {
	if r.Outcome != OutcomeRateLimited {
		return
	}
	detail := r.redactor.Replace(r.Detail)
	if err := r.setup.coolDown(r.job.Route.Model, detail, r.RetryAfter); err != nil {
		r.Deviations = append(r.Deviations, "its cooldown could not be saved: "+err.Error())
	}
}

// notify passes an activity on, without its secrets.
func (r *run) notify(a Activity) {
	const longest = 4 << 10
	if r.job.Notify == nil {
		return
	}
	a.Text = textfile.Shorten(r.redactor.Replace(a.Text), longest)
	r.listener.add(a)
}

func (r *run) finish() Record {
	r.Duration = cmp.Or(r.Duration, time.Since(r.began))
	if err := r.listener.close(); err != nil {
		r.Deviations = append(r.Deviations, "some of its activity was not passed on: "+err.Error())
	}
	r.conclude()
	r.Detail = r.redactor.Replace(r.Detail)
	r.Remedy = r.redactor.Replace(r.Remedy)
	for i, deviation := range r.Deviations {
		r.Deviations[i] = r.redactor.Replace(deviation)
	}
	return r.Record
}

func (r *run) fail(outcome Outcome, detail, remedy string) {
	const longest = 600
	r.Outcome, r.Remedy, r.Transient = outcome, remedy, false
	r.Detail = textfile.Shorten(strings.Join(strings.Fields(r.redactor.Replace(detail)), " "), longest)
}
