package resolve

import (
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/fold"
)

// Verdict is what one opinion, or a whole gate, says.
type Verdict string

// The verdicts.
const (
	VerdictPass    Verdict = "PASS"
	VerdictRevise  Verdict = "REVISE"
	VerdictBlocked Verdict = "BLOCKED"
	// VerdictAdvisory is given by a gate only: advice was had, and approves nothing.
	VerdictAdvisory Verdict = "advisory"
)

// Clears reports whether work may go on: the verdict is PASS or advisory.
func (v Verdict) Clears() bool { return v == VerdictPass || v == VerdictAdvisory }

// Reasons for a gate, besides [ReasonOpinionShortfall] and [ReasonRequirementUnmet].
const (
	ReasonNotExternal Reason = "not-external" // the decision had nothing to run
	ReasonObjection   Reason = "objection"    // an opinion said REVISE or BLOCKED
)

// Opinion is what came back from one route.
type Opinion struct {
	Candidate agentsmode.Candidate `json:"candidate"`
	// Verdict is empty if the answer gave none.
	Verdict Verdict `json:"verdict"`
	// Failed marks a run that gave no answer. It is no opinion, whatever its verdict.
	Failed bool `json:"failed"`
}

// GateResult says whether the opinions suffice.
type GateResult struct {
	Verdict Verdict `json:"verdict"`
	// Reason is empty if the verdict clears.
	Reason Reason `json:"reason"`
	// Counted is how many distinct candidates passed or, for a consultant, answered.
	Counted int `json:"counted"`
	// Evidence is everything that was collected, counted or not.
	Evidence []Opinion `json:"evidence"`
}

// Gate judges the opinions that came back. The first rule that applies decides:
//
//  1. A decision that is not external is BLOCKED.
//  2. Any BLOCKED or unknown verdict blocks, and then any REVISE means revise. A
//     consultant asked for one opinion is exempt: it only advises.
//  3. Fewer PASS verdicts from distinct candidates than wanted is BLOCKED.
//     A consultant's memo counts with any verdict or none. If the decision lists
//     routes, only their candidates and those on standby count.
//  4. Fewer distinct vendors among those who passed than the lane requires is BLOCKED.
//  5. A consultant, or several proposals on a writing lane, is advisory.
//  6. Anything else passes.
func (d Decision) Gate(opinions []Opinion) GateResult {
	var required agentsmode.Requirement
	if d.Requirement != nil {
		required = *d.Requirement
	}
	advises := d.ExecutionRole == ExecutionConsultant
	wanted := max(d.Opinions, required.Opinions, 1)
	var (
		counted []agentsmode.Candidate
		said    []Verdict
	)
	for _, o := range opinions {
		if o.Failed {
			continue
		}
		if !slices.Contains([]Verdict{"", VerdictPass, VerdictRevise, VerdictAdvisory}, o.Verdict) {
			o.Verdict = VerdictBlocked
		}
		said = append(said, o.Verdict)
		if (advises || o.Verdict == VerdictPass) && d.admits(o.Candidate) && !slices.Contains(counted, o.Candidate) {
			counted = append(counted, o.Candidate)
		}
	}
	objection := fold.Worst([]Verdict{VerdictBlocked, VerdictRevise}, said)
	g := GateResult{Verdict: VerdictPass, Counted: len(counted), Evidence: append([]Opinion{}, opinions...)}
	switch {
	case d.Status != StatusExternal:
		g.Verdict, g.Reason = VerdictBlocked, ReasonNotExternal
	case objection != "" && (!advises || wanted > 1):
		g.Verdict, g.Reason = objection, ReasonObjection
	case len(counted) < wanted:
		g.Verdict, g.Reason = VerdictBlocked, ReasonOpinionShortfall
	case required.Vendors > 0 && countVendors(d.routesOf(counted)) < required.Vendors:
		g.Verdict, g.Reason = VerdictBlocked, ReasonRequirementUnmet
	case advises || isProposal(d.Lane, d.Opinions):
		g.Verdict = VerdictAdvisory
	}
	return g
}

func (d Decision) admits(candidate agentsmode.Candidate) bool {
	serves := func(r Route) bool { return r.Candidate == candidate }
	return candidate != "" && len(d.Routes) == 0 || slices.ContainsFunc(d.Routes, serves) || slices.ContainsFunc(d.Standby, serves)
}

// routesOf returns the route of each candidate. One that the decision does not list is taken for a provider.
func (d Decision) routesOf(candidates []agentsmode.Candidate) []Route {
	listed := slices.Concat(d.Routes, d.Standby)
	routes := make([]Route, len(candidates))
	for i, candidate := range candidates {
		routes[i].Provider = agentsmode.Provider(candidate)
		if at := slices.IndexFunc(listed, func(r Route) bool { return r.Candidate == candidate }); at >= 0 {
			routes[i] = listed[at]
		}
	}
	return routes
}
