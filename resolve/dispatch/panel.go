package dispatch

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// panel gathers the opinions of one decision. Each route has a seat, which
// passes to a standby route if it gives no answer.
type panel struct {
	decision resolve.Decision
	job      provider.Job // all but the route
	runner   *runner
	log      *journal
	writes   *writeWatch
	limits   toolLimits
	checkout string                       // a temporary copy that the routes read, or ""
	ended    func(resolve.Route, Attempt) // may be nil
	seats    []seat                       // filled by gather

	mu      sync.Mutex
	seated  []resolve.Route // who has each seat now
	standby []resolve.Route
}

// seat is the attempts that were made to get one opinion, in order.
type seat []Attempt

func (p *panel) gather(ctx context.Context) {
	together := resolve.Standing(p.decision.Modes.Parallel, resolve.Situation{}) != resolve.StanceForbidden && !writes(p.decision)
	p.seats = make([]seat, len(p.decision.Routes))
	var wg sync.WaitGroup
	for i, route := range p.decision.Routes {
		wg.Go(func() { p.seats[i] = p.fill(ctx, i, route) })
		if !together {
			wg.Wait()
		}
	}
	wg.Wait()
}

// fill tries routes for one seat, until one answers or none may follow.
func (p *panel) fill(ctx context.Context, place int, route resolve.Route) seat {
	var attempts seat
	var next Attempt
	for {
		job := p.job
		job.Route = route
		served := p.serve(ctx, job, next)
		attempts = append(attempts, served...)
		if slices.ContainsFunc(served, func(a Attempt) bool { return p.holdsSeat(job, a) }) {
			return attempts
		}
		standIn, ok := p.takeStandby(place)
		if !ok {
			return attempts
		}
		next.Replaces = route.Candidate
		route = standIn
	}
}

// holdsSeat reports whether no other route may follow: this one answered, was stopped by the caller, or may have written.
func (p *panel) holdsSeat(job provider.Job, a Attempt) bool {
	stopped := a.Outcome == provider.OutcomeCancelled || a.Outcome == provider.OutcomeRefused
	mayHaveWritten := !job.Route.ReadOnly && a.Outcome != provider.OutcomeNotInstalled && p.runner.checkLength(job) == nil
	return a.answered() || stopped || mayHaveWritten
}

// takeStandby gives a seat to the first route on standby that keeps the required vendors, or else to the first.
func (p *panel) takeStandby(place int) (resolve.Route, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	loneConsultant := p.decision.ExecutionRole == resolve.ExecutionConsultant && p.decision.Opinions <= 1
	if len(p.standby) == 0 || loneConsultant {
		return resolve.Route{}, false
	}
	vendors := vendorsOf(slices.Delete(slices.Clone(p.seated), place, place+1))
	enough := min(vendorsWanted(p.decision), countKnown(vendors)+1)
	next := max(0, slices.IndexFunc(p.standby, func(route resolve.Route) bool {
		return countKnown(append(vendors, route.Vendor())) >= enough
	}))
	p.seated[place] = p.standby[next]
	p.standby = slices.Delete(p.standby, next, next+1)
	return p.seated[place], true
}

// attempt runs a job, and emits its events. It returns a with the record filled in.
func (p *panel) attempt(ctx context.Context, job provider.Job, a Attempt) Attempt {
	route := job.Route
	id := ledger.NewRunID()
	emit := func(e Event) error {
		e.AttemptID, e.Route, e.Part = id, route, job.Part
		return p.runner.emit(ctx, p.log, e)
	}
	job.Notify = func(activity provider.Activity) {
		_ = emit(Event{Type: EventActivity, Activity: &activity}) // the ledger takes no activity
	}

	notRecorded := emit(Event{Type: EventStarted})
	record := p.launch(ctx, job, notRecorded)
	record.Candidate, record.Provider, record.Model = route.Candidate, route.Provider, cmp.Or(record.Model, route.Model)
	record.Deviations = append(append([]string{}, a.Deviations...), record.Deviations...)
	if record.Outcome == provider.OutcomeOK && p.decision.ExecutionRole == resolve.ExecutionExternalWorker {
		record.Verdict = cmp.Or(record.Verdict, resolve.VerdictPass)
	}
	a.Record, a.Part = p.withoutCheckout(record), job.Part
	if p.ended != nil {
		listed, _ := routeOf(p.decision, route.Candidate) // the job's may have its fallback model
		p.runner.call(func() { p.ended(listed, a) })
	}
	_ = emit(Event{Type: EventEnded, Attempt: &a}) // the journal remembers a failure
	return a
}

// launch has the provider answer, unless something stands in the way.
func (p *panel) launch(ctx context.Context, job provider.Job, notRecorded error) provider.Record {
	switch {
	case ctx.Err() != nil:
		return provider.Record{Outcome: provider.OutcomeCancelled, Detail: "it was cancelled before it started"}
	case notRecorded != nil:
		return provider.Record{
			Outcome: provider.OutcomeFailed, Detail: "it was not started, because the ledger cannot be written",
			Remedy: "check the work item's folder",
		}
	}
	if record, isDone := p.runner.checkpoint.recall(job); isDone {
		return record
	}
	if err := p.runner.admit(ctx, job); err != nil {
		return provider.Record{Outcome: provider.OutcomeRefused, Detail: p.runner.secrets.Replace(err.Error())}
	}
	record := p.watched(ctx, job)
	p.runner.spent.Add(int64(record.Tokens.Input + record.Tokens.Output))
	p.runner.checkpoint.keep(job, record)
	record.Deviations = append(record.Deviations, p.runner.addToHistory(ctx, job.Work, record)...)
	return record
}

// watched starts the provider, and finds what a writer changes.
func (p *panel) watched(ctx context.Context, job provider.Job) provider.Record {
	if job.Route.ReadOnly || !writes(p.decision) {
		return p.run(ctx, job)
	}
	p.writes.begin(ctx)
	return p.writes.end(ctx, p.run(ctx, job))
}

// run calls the provider, and notes the role's limits that it was not held to.
func (p *panel) run(ctx context.Context, job provider.Job) provider.Record {
	record := p.runner.launch(ctx, job)
	if record.Outcome != provider.OutcomeNotInstalled {
		record.Deviations = append(record.Deviations, p.limits.unenforced(job.Route)...)
	}
	return record
}

// withoutCheckout makes the paths in an answer start from the project, since the copy will be gone.
func (p *panel) withoutCheckout(r provider.Record) provider.Record {
	if p.checkout == "" {
		return r
	}
	relative := strings.NewReplacer(p.checkout+string(filepath.Separator), "", p.checkout, ".")
	r.Answer, r.Summary = relative.Replace(r.Answer), relative.Replace(r.Summary)
	r.Findings = slices.Clone(r.Findings)
	for i := range r.Findings {
		n := &r.Findings[i]
		n.File, n.Title, n.Body = relative.Replace(n.File), relative.Replace(n.Title), relative.Replace(n.Body)
	}
	return r
}
