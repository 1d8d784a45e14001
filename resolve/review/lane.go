package review

import (
	"context"
	"fmt"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
)

// lane is one of the reviews that a change needs.
type lane struct {
	why      string
	required *resolve.RequiredLane
	decision resolve.Decision
	brief    string
	policy   record.Policy
	splits   map[splitKey]*split
	splitOf  map[agentsmode.Candidate]*split

	// These are set once it is asked.
	earlierVerdict resolve.Verdict // its verdict until then
	after          []record.ID     // the entries that were there, and whose findings it is told of
	tried          []resolve.Route
	asked          []dispatch.Result
	sends          []Send
	// asksNoMore says that nobody more may be asked in this review.
	asksNoMore bool
	// isDisputed says that it was asked about a finding, and for no opinion.
	isDisputed bool
}

// findLanes decides each lane that the change needs. One that is empty, or all excluded, needs none.
func (r *review) findLanes(context.Context) error {
	var wanted []*lane
	want := func(name agentsmode.Lane, why string, required *resolve.RequiredLane) {
		wanted = append(wanted, &lane{
			why: why, required: required, policy: record.Policy{Lane: name},
			splits: map[splitKey]*split{}, splitOf: map[agentsmode.Candidate]*split{},
		})
	}
	required := resolve.RequiredLanes(r.cfg, r.subject.Paths())
	isUsual := func(l resolve.RequiredLane) bool { return l.Lane == agentsmode.LanePrePRReview }
	if !r.opts.OnlyRequired && !slices.ContainsFunc(required, isUsual) {
		want(agentsmode.LanePrePRReview, "it is the lane of every change", nil)
	}
	for _, l := range required {
		want(l.Lane, whyRequired(l), &l)
	}
	for _, name := range r.opts.Lanes {
		want(name, "it was asked for", nil)
	}

	r.facts = r.gather(r.opts.Dispatch.Launch != nil || r.mode != modeRun)
	for _, l := range wanted {
		err := r.decide(l)
		if err != nil {
			return err
		}
		if r.hasLane(l.decision.Lane) || r.isAllExcluded() {
			continue
		}
		err = r.writeBrief(l)
		if err != nil {
			return err
		}
		l.policy = r.policyOf(l)
		r.lanes = append(r.lanes, l)
	}
	return nil
}

func (r *review) hasLane(name agentsmode.Lane) bool {
	return slices.ContainsFunc(r.lanes, func(l *lane) bool { return l.policy.Lane == name })
}

// isFor reports whether a note is a lane's to look at again. The first takes those of lanes that the change no longer needs.
func (r *review) isFor(l *lane, n record.Note) bool {
	return n.Lane == l.policy.Lane || l == r.lanes[0] && !r.hasLane(n.Lane)
}

func whyRequired(l resolve.RequiredLane) string {
	return fmt.Sprintf("%s matches %s (%s)", l.Path, l.Pattern, l.Origin.Place())
}

func (r *review) gather(assumeAvailable bool) resolve.Facts {
	provided := r.opts.Dispatch.Provider
	facts, _ := dispatch.Gather(r.cfg, dispatch.GatherOptions{ // only roles draw warnings
		Env: provided.Env, Funcs: provided.Funcs, AssumeAvailable: assumeAvailable,
	})
	return facts
}

func (r *review) decide(l *lane) (err error) {
	req := r.opts.Request
	req.Lane = l.policy.Lane
	l.decision, err = resolve.Decide(r.cfg, req, r.facts)
	if err == nil && l.decision.Lane.Family() != contract.Review {
		return fault.BadRequest(string(l.decision.Lane)+" is no lane that reviews", "name one that starts with review., or use `agentsmode run`")
	}
	if err != nil || !r.needsTheHost(l.decision, req) {
		return err
	}
	req.Standalone = true
	l.decision, err = resolve.Decide(r.cfg, req, r.facts)
	note := diag.Warningf(diag.CodeSameProvider, "the requirement of %s cannot be met without the host's own vendor, so that is one of its reviewers", req.Lane)
	l.decision.Warnings = append(l.decision.Warnings, note.WithRemedy("to have only other vendors review, add one to the lane's order"))
	return err
}

// needsTheHost reports whether a requirement can be met only with the host's own provider. An outage of the others is no such case.
func (r *review) needsTheHost(d resolve.Decision, req resolve.Request) bool {
	if d.Status != resolve.StatusBlocked || d.Requirement == nil || d.Standalone {
		return false
	}
	facts := r.gather(true)
	without, _ := resolve.Decide(r.cfg, req, facts) // the request has been decided once
	req.Standalone = true
	with, _ := resolve.Decide(r.cfg, req, facts)
	return without.Status == resolve.StatusBlocked && with.Status == resolve.StatusExternal
}

// policyOf returns what the judge holds a lane to. That is the same whoever asks, and whatever is available now.
func (r *review) policyOf(l *lane) record.Policy {
	p := record.Policy{
		Lane: l.decision.Lane, Brief: statefile.Hash(l.brief), FailOn: agentsmode.SeverityHigh, Exclude: r.opts.Exclude,
		Wanted: record.Count{Opinions: l.decision.Opinions}, Shows: r.wouldShow, WholeOnly: r.terms.wholeOnly,
		Denies: func(route resolve.Route) bool {
			return policy.Of(r.cfg).Denial(string(route.Candidate), string(route.Provider), route.Command) != nil
		},
	}
	required := l.decision.Requirement
	if required == nil {
		return p
	}
	p.Wanted.Vendors = required.Vendors
	if required.FailOn != "" && (finding.Note{Severity: p.FailOn}).Reaches(required.FailOn) {
		p.FailOn = required.FailOn
	}
	return p
}

// routes returns those that are asked first. With none, it returns one that has no limits, to split the change for.
func (l *lane) routes() []resolve.Route {
	if len(l.decision.Routes) == 0 {
		return []resolve.Route{{}}
	}
	return l.decision.Routes
}
