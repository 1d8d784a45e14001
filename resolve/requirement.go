package resolve

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/glob"
	"github.com/agentsmode/agents-mode/internal/policy"
)

// RequiredLane is a lane that a change needs, and the first reason why.
type RequiredLane struct {
	Lane agentsmode.Lane `json:"lane"`
	// Path is a changed file that matches Pattern, which was set at Origin.
	Path    string            `json:"path"`
	Pattern string            `json:"pattern"`
	Origin  agentsmode.Source `json:"origin"`
}

// RequiredLanes returns the lanes whose required paths match some of the files, in canonical
// order. The files' paths are slash-separated, and start from the project.
func RequiredLanes(cfg *agentsmode.Config, files []string) []RequiredLane {
	lanes := []RequiredLane{}
	for _, e := range policy.Of(cfg).Section(contract.KeyRequirements) {
		for _, text := range e.List() {
			pattern, _ := glob.Parse(text) // loading has checked it
			if i := slices.IndexFunc(files, pattern.Match); i >= 0 {
				lanes = append(lanes, RequiredLane{agentsmode.Lane(e.Leaf.Names[0]), files[i], text, originOf(e.Listing(text))})
				break
			}
		}
	}
	return lanes
}

// requirement returns the lane's as plain data, or nil.
func (q *question) requirement() *agentsmode.Requirement {
	if q.required == nil {
		return nil
	}
	r := &agentsmode.Requirement{
		Vendors: q.vendorsWanted(),
		Paths:   slices.Clone(q.required.Paths.List()),
		FailOn:  agentsmode.Severity(q.required.FailOn.Value()),
	}
	if q.required.Opinions != nil {
		r.Opinions = q.required.Opinions.Count()
	}
	return r
}

// vendorsWanted is 0 if the lane requires none.
func (q *question) vendorsWanted() int {
	if q.required == nil || q.required.Vendors == nil {
		return 0
	}
	return q.required.Vendors.Count()
}

// atLeastRequired raises a count of opinions to what the lane requires.
func (q *question) atLeastRequired(count int, t *trail) int {
	least := q.required.Least()
	if least.Count() <= count {
		return count
	}
	return t.read(StepRaised, "", least).Count()
}

// seatVendors moves the routes that fill the seats to the front. They are the first in the
// order that leave room for the vendors that are wanted. It reports whether there are enough.
func seatVendors(eligible []Route, seats, wanted int) bool {
	if countVendors(eligible) < wanted {
		return false
	}
	var seated, others []Route
	for _, r := range eligible {
		withIt := append(slices.Clip(seated), r)
		if room := seats - len(withIt); room >= 0 && room >= wanted-countVendors(withIt) {
			seated = withIt
		} else {
			others = append(others, r)
		}
	}
	copy(eligible, append(seated, others...))
	return true
}

// countVendors counts the distinct vendors of some routes. One that is not known adds none.
func countVendors(routes []Route) int {
	var vendors []agentsmode.Vendor
	for i := range routes {
		if vendor := routes[i].Vendor(); vendor != "" && !slices.Contains(vendors, vendor) {
			vendors = append(vendors, vendor)
		}
	}
	return len(vendors)
}

// unmetBy returns the entry of the lane's requirement that some routes cannot meet, or nil.
func (q *question) unmetBy(eligible []Route) *policy.Entry {
	switch least := q.required.Least(); {
	case least != nil && len(eligible) < least.Count():
		return least
	case countVendors(eligible) < q.vendorsWanted():
		return q.required.Vendors
	default:
		return nil
	}
}

// demand says what an entry of a requirement asks for, and where.
func demand(e *policy.Entry) string {
	what := "an external review"
	switch e.Leaf.Names[1] {
	case contract.FieldOpinions:
		what = opinions(e.Value())
	case contract.FieldVendors:
		what = vendors(e.Value())
	}
	return fmt.Sprintf("%s requires %s (%s)", e.Leaf.Names[0], what, originOf(e).Place())
}

// unmetRemedy says how the routes could come to meet an entry of the requirement.
func (q *question) unmetRemedy(unmet *policy.Entry, p *pool, o *outcome) string {
	if p.isNamed() && p.source != nil {
		return fmt.Sprintf("%s, so set %s to auto (%s)", demand(unmet), contract.KeyProvider, originOf(p.source).Place())
	}
	if p.isNamed() {
		return demand(unmet) + ", so name no provider"
	}
	ways := q.waysToMore(p, o)
	if unmet == q.required.Vendors {
		ways = append(ways, "put a provider of another vendor into the lane's order, in a profile of your own")
		if i := slices.IndexFunc(o.eligible, func(r Route) bool { return r.Vendor() == "" && r.Command == "" }); i >= 0 {
			ways = append(ways, "declare adapters."+string(o.eligible[i].Provider)+".vendor")
		}
	}
	return demand(unmet) + ", so " + cmp.Or(either(ways), "put more providers into the lane's order, in a profile of your own")
}

func vendors(count string) string {
	if count == "1" {
		return "1 vendor"
	}
	return count + " vendors"
}
