package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// panel gathers the opinions of one decision. Each route has a seat, which
// passes to a standby route if it gives no answer.
type panel struct {
	decision resolve.Decision
	job      provider.Job // all but the route
	item     string
	runner   *runner
	log      *journal
	writes   *writeWatch

	mu      sync.Mutex
	standby []resolve.Route
}

// turn is one attempt, with the event that opened it.
type turn struct {
	Attempt
	job    provider.Job
	opened ledger.Event
}

// seat is the attempts that were made to get one opinion, in order.
type seat []Attempt

func (p *panel) open(ctx context.Context, route resolve.Route, replaces agentsmode.Candidate) turn {
	t := turn{Attempt: Attempt{Replaces: replaces}, job: p.job, opened: p.log.start(ctx, route)}
	t.job.Route = route
	return t
}

func (p *panel) gather(ctx context.Context) []seat {
	together := resolve.Standing(p.decision.Modes.Parallel, resolve.Situation{}) != resolve.StanceForbidden && !writes(p.decision)
	turns := make([][]turn, len(p.decision.Routes))
	var wg sync.WaitGroup
	for i, route := range p.decision.Routes {
		first := p.open(ctx, route, "")
		wg.Go(func() { turns[i] = p.fill(ctx, first) })
		if !together {
			wg.Wait()
		}
	}
	wg.Wait()
	// Answers are saved only now, when no route is left to come upon another's.
	seats := make([]seat, len(turns))
	for i := range turns {
		for _, t := range turns[i] {
			seats[i] = append(seats[i], p.log.end(ctx, t.opened, t.Attempt))
		}
	}
	return seats
}

// fill tries routes for one seat, until one answers or none may follow.
func (p *panel) fill(ctx context.Context, t turn) []turn {
	var turns []turn
	for {
		served := p.serve(ctx, t)
		turns = append(turns, served...)
		if slices.ContainsFunc(served, turn.holdsSeat) {
			return turns
		}
		standIn, ok := p.takeStandby()
		if !ok {
			return turns
		}
		t = p.open(ctx, standIn, t.job.Route.Candidate)
	}
}

// holdsSeat reports whether no other route may follow: this one answered, was cancelled, or may have written.
func (t turn) holdsSeat() bool {
	mayHaveWritten := !t.job.Route.ReadOnly && t.Outcome != provider.OutcomeNotInstalled
	return t.answered() || t.Outcome == provider.OutcomeCancelled || mayHaveWritten
}

// serve runs one route: once, again on its fallback model after a usage limit, and again after an unclear answer.
func (p *panel) serve(ctx context.Context, t turn) []turn {
	t = p.take(ctx, t)
	turns := []turn{t}
	route := t.job.Route
	if t.Outcome == provider.OutcomeRateLimited && route.FallbackModel != "" {
		deviation := fmt.Sprintf("ran on %s, after %s hit a usage limit", route.FallbackModel, cmp.Or(route.Model, "the default model"))
		route.Model, route.FallbackModel = route.FallbackModel, ""
		t = p.open(ctx, route, t.Replaces)
		t.Deviations = []string{deviation}
		t = p.take(ctx, t)
		turns = append(turns, t)
	}
	if t.Outcome == provider.OutcomeNoVerdict && mayAskAgain(p.decision, p.job) {
		again := p.open(ctx, route, t.Replaces)
		again.AskedAgain = true
		again.job = askAgain(again.job, t.Answer)
		turns = append(turns, p.take(ctx, again))
	}
	return turns
}

func (p *panel) takeStandby() (resolve.Route, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	loneConsultant := p.decision.ExecutionRole == resolve.ExecutionConsultant && p.decision.Opinions <= 1
	if len(p.standby) == 0 || loneConsultant {
		return resolve.Route{}, false
	}
	route := p.standby[0]
	p.standby = p.standby[1:]
	return route, true
}

// take runs a turn's job.
func (p *panel) take(ctx context.Context, t turn) turn {
	route := t.job.Route
	p.runner.tell(Progress{Item: p.item, Route: route})
	var record provider.Record
	switch {
	case ctx.Err() != nil:
		record = provider.Record{Outcome: provider.OutcomeCancelled, Detail: "it was cancelled before it started"}
	case t.opened.RunID == "":
		record = provider.Record{Outcome: provider.OutcomeFailed, Detail: "it was not started, because the ledger cannot be written", Remedy: "check the work item's folder"}
	case route.ReadOnly || !writes(p.decision):
		record = p.runner.launch(ctx, t.job)
	default:
		p.writes.begin(ctx)
		record = p.writes.end(ctx, p.runner.launch(ctx, t.job))
	}
	record.Candidate, record.Provider, record.Model = route.Candidate, route.Provider, cmp.Or(record.Model, route.Model)
	record.Deviations = append(append([]string{}, t.Deviations...), record.Deviations...)
	if record.Outcome == provider.OutcomeOK && p.decision.ExecutionRole == resolve.ExecutionExternalWorker {
		record.Verdict = cmp.Or(record.Verdict, resolve.VerdictPass)
	}
	t.Record = record
	ended := t.Attempt
	p.runner.tell(Progress{Item: p.item, Route: route, Ended: &ended})
	return t
}
