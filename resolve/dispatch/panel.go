package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// panel gathers the opinions of one decision. Each route has a seat, which
// passes to a standby route if it fails.
type panel struct {
	decision resolve.Decision
	job      provider.Job // all but the route
	item     string
	opts     Options
	log      *journal

	mu      sync.Mutex
	standby []resolve.Route
}

// turn is one attempt, with the event that opened it.
type turn struct {
	Attempt
	route  resolve.Route
	opened ledger.Event
}

func (p *panel) open(ctx context.Context, route resolve.Route, replaces agentsmode.Candidate) turn {
	return turn{Attempt: Attempt{Replaces: replaces}, route: route, opened: p.log.start(ctx, route)}
}

func (p *panel) gather(ctx context.Context) []Attempt {
	together := resolve.Standing(p.decision.Modes.Parallel, resolve.Situation{}) != resolve.StanceForbidden
	seats := make([][]turn, len(p.decision.Routes))
	var wg sync.WaitGroup
	for i, route := range p.decision.Routes {
		first := p.open(ctx, route, "")
		wg.Go(func() { seats[i] = p.fill(ctx, first) })
		if !together {
			wg.Wait()
		}
	}
	wg.Wait()
	// Answers are saved only now, when no route is left to come upon another's.
	attempts := []Attempt{}
	for _, t := range slices.Concat(seats...) {
		attempts = append(attempts, p.log.end(ctx, t.opened, t.Attempt))
	}
	return attempts
}

// fill tries routes for one seat, until one answers or none may follow.
func (p *panel) fill(ctx context.Context, t turn) (turns []turn) {
	for {
		t = p.take(ctx, t)
		turns = append(turns, t)
		mayHaveWritten := !t.route.ReadOnly && t.Outcome != provider.OutcomeNotInstalled
		if route := t.route; t.Outcome == provider.OutcomeRateLimited && route.FallbackModel != "" {
			deviation := fmt.Sprintf("ran on %s, after %s hit a usage limit", route.FallbackModel, cmp.Or(route.Model, "the default model"))
			route.Model, route.FallbackModel = route.FallbackModel, ""
			t = p.open(ctx, route, t.Replaces)
			t.Deviations = []string{deviation}
			t = p.take(ctx, t)
			turns = append(turns, t)
		}
		if t.Outcome == provider.OutcomeOK || t.Outcome == provider.OutcomeCancelled || mayHaveWritten {
			return turns
		}
		standIn, ok := p.takeStandby()
		if !ok {
			return turns
		}
		t = p.open(ctx, standIn, t.Candidate)
	}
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

// take runs a turn's route.
func (p *panel) take(ctx context.Context, t turn) turn {
	job := p.job
	job.Route = t.route
	p.opts.Progress(Progress{Item: p.item, Route: t.route})
	var record provider.Record
	switch {
	case ctx.Err() != nil:
		record = provider.Record{Outcome: provider.OutcomeCancelled, Detail: "it was cancelled before it started"}
	case t.opened.RunID == "":
		record = provider.Record{Outcome: provider.OutcomeFailed, Detail: "it was not started, because the ledger cannot be written", Remedy: "check the work item's folder"}
	default:
		record = p.launch(ctx, job)
	}
	record.Candidate, record.Provider, record.Model = t.route.Candidate, t.route.Provider, cmp.Or(record.Model, t.route.Model)
	record.Deviations = append(append([]string{}, t.Deviations...), record.Deviations...)
	t.Record = p.vet(record)
	ended := t.Attempt
	p.opts.Progress(Progress{Item: p.item, Route: t.route, Ended: &ended})
	return t
}

func (p *panel) launch(ctx context.Context, job provider.Job) (record provider.Record) {
	// The caller cannot recover on our goroutine, and the other runs would be orphaned.
	defer func() {
		if cause := recover(); cause != nil {
			record = provider.Record{Outcome: provider.OutcomeFailed, Detail: fmt.Sprint("the launch function panicked: ", cause)}
		}
	}()
	return p.opts.Launch(ctx, job)
}

// byGravity orders the verdicts that an answer can give.
var byGravity = []resolve.Verdict{resolve.VerdictPass, resolve.VerdictRevise, resolve.VerdictBlocked}

// vet holds a record to the rules of [provider.Run], since any function may have made it.
func (p *panel) vet(r provider.Record) provider.Record {
	gravity := max(slices.Index(byGravity, r.Verdict), slices.Index(byGravity, provider.ParseVerdict(r.Answer)))
	claimed := r.Verdict
	r.Verdict = ""
	switch {
	case r.Outcome == "":
		r.Outcome, r.Detail = provider.OutcomeFailed, cmp.Or(r.Detail, "the launch function gave no outcome")
	case r.Outcome != provider.OutcomeOK:
	case claimed != "" && !slices.Contains(byGravity, claimed):
		r.Outcome, r.Detail = provider.OutcomeFailed, fmt.Sprintf("the launch function gave the unknown verdict %q", claimed)
	case strings.TrimSpace(r.Answer) == "":
		r.Outcome, r.Detail, r.Remedy = provider.OutcomeEmpty, "it gave no answer", "run it again"
	case gravity >= 0:
		r.Verdict = byGravity[gravity]
	case p.job.NeedsVerdict:
		r.Outcome, r.Detail, r.Remedy = provider.OutcomeNoVerdict, "its answer has no GATE line", "run it again"
	case p.decision.ExecutionRole == resolve.ExecutionExternalWorker:
		r.Verdict = resolve.VerdictPass
	}
	return r
}
