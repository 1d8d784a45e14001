package dispatch

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// Series is a list of prompts whose answers come to one gate, such as the parts of a large change on one lane.
type Series struct {
	Decision resolve.Decision
	Prompts  []Prompt
	// FailOn is as in [Task].
	FailOn agentsmode.Severity
	// Gate, if set, is asked for the verdict once all have answered, by a caller that knows more than
	// these answers. It returns "" if there is none. Otherwise the prompt that fared worst decides.
	Gate func() resolve.Verdict
}

// Prompt is one question of a [Series].
type Prompt struct {
	// Text is sent with nothing added, but for the rule on how to answer.
	Text string
	// Part is as in [Attempt].
	Part int
	// Routes are asked, and Standby replaces those that give no answer. If Routes is nil, both are the decision's.
	Routes, Standby []resolve.Route
	// Ended, if set, is given each attempt as it ends, with the route as it is listed above. Calls may overlap.
	Ended func(resolve.Route, Attempt)
}

// Diff is the change that the prompts of [RunSeries] show. It goes into the ledger, and
// the routes read its commit, if it has one, in place of the working tree. It may be zero.
type Diff struct {
	// Dir is as in [Task].
	Dir    string
	Change Change
	Unseen []Unseen
}

// RunSeries is [Run] for a caller that writes its own prompts. It returns a result for each series.
// They run side by side, and [Options.Concurrency] limits the prompts of all together.
func RunSeries(ctx context.Context, cfg *agentsmode.Config, about Diff, all []Series, opts Options) ([]Result, error) {
	r, err := newRunner(ctx, cfg, opts)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	if slices.ContainsFunc(all, func(s Series) bool { return len(s.Prompts) == 0 }) {
		return nil, fault.BadRequest("a series has no prompt", "give it one or more")
	}
	if !mayRunTogether(all[0].Decision, opts) {
		r.slots = make(chan struct{}, 1)
	}
	pattern := series{item: Item{dir: about.Dir}}
	pattern.subject, err = r.subjectOf(ctx, about, pattern.item.project(cfg))
	if err != nil {
		return nil, fault.OrCancel(ctx, err)
	}
	remove, err := pattern.checkOut(ctx)
	if err != nil {
		return nil, fault.OrCancel(ctx, err)
	}
	defer remove()

	results, errs := make([]Result, len(all)), make([]error, len(all))
	var wg sync.WaitGroup
	for i, given := range all {
		wg.Go(func() { results[i], errs[i] = r.runSeries(ctx, pattern, given, about) })
	}
	wg.Wait()
	return results, errors.Join(errors.Join(errs...), r.panicked)
}

// subjectOf reads no more of a diff than a checkout and the ledger need.
func (r *runner) subjectOf(ctx context.Context, about Diff, project string) (change.Subject, error) {
	repo := git.Repo{Dir: project, Env: r.opts.Provider.Env}
	if about.Change.Base == "" || about.Change.Commit == "" && r.opts.WorkItem == "" {
		return change.Subject{}, nil
	}
	s, err := change.At(ctx, change.Spec{Repo: repo, Base: about.Change.Base, Commit: about.Change.Commit})
	if err != nil || r.opts.WorkItem == "" {
		return s, err
	}
	reasons := map[string]change.Reason{}
	for _, u := range about.Unseen {
		reasons[u.Path] = change.Reason(u.Reason)
	}
	s.Omit = func(path string, _ change.Reason) change.Reason { return reasons[path] }
	err = s.ReadContent(ctx, math.MaxInt)
	if s.Digest != about.Change.Digest { // it has moved since, so no file is known to be shown
		s.Change = change.Change{Digest: about.Change.Digest}
	}
	return s, err
}

func (r *runner) runSeries(ctx context.Context, s series, given Series, about Diff) (Result, error) {
	d := given.Decision
	s.decision, s.item.failOn = d, given.FailOn
	s.log = r.newJournal(d, s.item)
	s.log.begin(d)
	for _, p := range given.Prompts {
		s.item.Prompt = p.Text
		err := s.item.check(r.cfg, d, r.opts)
		if err != nil {
			return Result{}, err
		}
		job := newJob(r.cfg, d, s.item)
		job.Prompt, job.Part = withRules(p.Text, d, job), p.Part
		s.add(p.narrow(d), job, p.Ended)
	}
	result, err := r.ask(ctx, s)
	if err != nil {
		return Result{}, err
	}
	result.Unseen = append([]Unseen{}, about.Unseen...)
	if about.Change.Base != "" {
		result.Change = &about.Change
	}
	if given.Gate != nil {
		result.overrule(given.Gate())
	}
	return r.end(ctx, s.log, result)
}

// narrow returns a decision that wants an opinion from each of the prompt's routes, and no fewer vendors than they have.
func (p Prompt) narrow(d resolve.Decision) resolve.Decision {
	if p.Routes == nil {
		return d
	}
	d.Routes, d.Standby = p.Routes, p.Standby
	if d.Status != resolve.StatusExternal {
		return d
	}
	d.Opinions = len(p.Routes)
	if d.Requirement != nil {
		d.Requirement = &agentsmode.Requirement{Vendors: min(d.Requirement.Vendors, countKnown(vendorsOf(p.Routes)))}
	}
	return d
}

// overrule gives the result a caller's verdict. With none, it keeps the reason why it did not pass.
func (r *Result) overrule(verdict resolve.Verdict) {
	switch {
	case verdict.Clears():
		r.Gate, r.Reason, r.Outage, r.OutageAllowed = verdict, "", false, false
	case verdict != "":
		r.Gate, r.Reason, r.Outage, r.OutageAllowed = verdict, resolve.ReasonObjection, false, false
	case r.Gate.Clears() || r.Reason == resolve.ReasonObjection:
		r.Gate, r.Reason = resolve.VerdictBlocked, resolve.ReasonOpinionShortfall
		r.Outage = slices.ContainsFunc(r.Runs, func(a Attempt) bool { return a.Outcome != provider.OutcomeOK })
	}
}
