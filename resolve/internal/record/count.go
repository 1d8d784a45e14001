package record

import (
	"maps"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
)

// Count is how many reviewers a lane needs, and from how many vendors.
type Count struct {
	Opinions int `json:"opinions"`
	Vendors  int `json:"vendors,omitzero"`
}

// IsMetBy counts as the gate of a run does. No reviewers meet a count of 0, which stands for one that is not known.
func (c Count) IsMetBy(reviewers []resolve.Route) bool {
	return c.Opinions > 0 && c.gate(reviewers).Verdict.Clears()
}

func (c Count) gate(reviewers []resolve.Route) resolve.GateResult {
	d := resolve.Decision{
		Status: resolve.StatusExternal, Opinions: c.Opinions, Routes: reviewers,
		Requirement: &agentsmode.Requirement{Vendors: c.Vendors},
	}
	var passes []resolve.Opinion
	for _, route := range reviewers {
		passes = append(passes, resolve.Opinion{Candidate: route.Candidate, Verdict: resolve.VerdictPass})
	}
	return d.Gate(passes)
}

// Tally holds the whole answers that count on a lane.
type Tally Record

// Whole returns those who have answered every part.
func (t Tally) Whole() []resolve.Route {
	type reading struct {
		reviewer agentsmode.Candidate
		split    string
	}
	parts := map[reading]map[int]bool{}
	var whole []resolve.Route
	for _, e := range t {
		o := e.Opinion
		key := reading{o.Route.Candidate, o.Split}
		if parts[key] == nil {
			parts[key] = map[int]bool{}
		}
		parts[key][o.Part] = true
		if len(parts[key]) == o.Parts && !Has(whole, o.Route) {
			whole = append(whole, o.Route)
		}
	}
	return whole
}

// On returns those who have judged a part: by answering it, or all the parts of any split.
func (t Tally) On(split string, part int) []resolve.Route {
	reviewers := t.Whole()
	for _, e := range t {
		if o := e.Opinion; o.Split == split && o.Part == part && !Has(reviewers, o.Route) {
			reviewers = append(reviewers, o.Route)
		}
	}
	return reviewers
}

// meets reports whether every part of some split has the count. Standby may have served single parts.
func (t Tally) meets(c Count) bool {
	splits := map[string]int{}
	for _, e := range t {
		splits[e.Opinion.Split] = e.Opinion.Parts
	}
	for split, parts := range splits {
		part := 1
		for part <= parts && c.IsMetBy(t.On(split, part)) {
			part++
		}
		if part > parts {
			return true
		}
	}
	return false
}

// meetsRecordedCount reports whether the answers have the count that one of them was asked under.
func (t Tally) meetsRecordedCount() bool {
	wanted := map[Count]bool{}
	for _, e := range t {
		wanted[e.Opinion.Wanted] = true
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(wanted)), t.meets)
}

// Has reports whether a route's candidate is among the reviewers, on whichever model.
func Has(reviewers []resolve.Route, route resolve.Route) bool {
	return slices.ContainsFunc(reviewers, func(r resolve.Route) bool { return r.Candidate == route.Candidate })
}

// Owed is what a lane still lacks.
type Owed struct {
	Count Count
	Have  Tally
}

// Choose returns the first of some routes that make up the count, and false if they all do not.
func (o Owed) Choose(routes []resolve.Route) (chosen []resolve.Route, enough bool) {
	whole := o.Have.Whole()
	for _, route := range routes {
		have := slices.Concat(whole, chosen)
		if o.Count.IsMetBy(have) {
			break
		}
		with := append(slices.Clip(have), route)
		seatsLeft := o.Count.Opinions - len(with)
		bringsVendor := vendors(have) < o.Count.Vendors && vendors(with) > vendors(have)
		leavesRoom := seatsLeft >= max(o.Count.Vendors-vendors(with), 0)
		if !Has(have, route) && (bringsVendor || leavesRoom) {
			chosen = append(chosen, route)
		}
	}
	return chosen, o.Count.IsMetBy(slices.Concat(whole, chosen))
}

// vendors counts the distinct vendors that are known.
func vendors(routes []resolve.Route) int {
	known := map[agentsmode.Vendor]bool{}
	for _, route := range routes {
		known[route.Vendor()] = true
	}
	delete(known, "")
	return len(known)
}
