package resolve

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
)

// outage is a set of unavailable providers: a bit for each of a list of names.
type outage uint32

func (o outage) of(names []agentsmode.Candidate) []agentsmode.Candidate {
	var down []agentsmode.Candidate
	for i, name := range names {
		if o&(1<<i) != 0 {
			down = append(down, name)
		}
	}
	return down
}

func (o outage) size() int { return bits.OnesCount32(uint32(o)) }

// seating is what matters of a decision during an outage.
type seating struct {
	state   string
	served  bool
	atHost  bool
	seats   int
	vendors int
	effort  int // the lowest level, or -1 if some route leaves it to its provider
}

// seatings decides one request under each outage. An outage of only the other side's providers needs no new decision.
type seatings struct {
	side
	req   Request
	names []agentsmode.Candidate
	own   outage
	known []*seating
}

func newSeatings(s side, req Request, d Decision, names []agentsmode.Candidate) *seatings {
	all := &seatings{side: s, req: req, names: names, known: make([]*seating, 1<<len(names))}
	for _, name := range d.mayFail() {
		all.own |= 1 << slices.Index(names, name)
	}
	return all
}

// mayFail returns the names whose outage bears on the decision. Reserve goes down with its provider too.
func (d Decision) mayFail() []agentsmode.Candidate {
	var names []agentsmode.Candidate
	for _, r := range d.eligible() {
		names = append(names, r.Candidate)
		if r.Command == "" {
			names = append(names, agentsmode.Candidate(r.Provider))
		}
	}
	return names
}

func (s *seatings) during(o outage) *seating {
	o &= s.own
	if s.known[o] == nil {
		d := s.decide(s.req, o.of(s.names))
		found := &seating{state: string(StatusBlocked)}
		if d.Status == StatusExternal {
			lowest := slices.MinFunc(d.Routes, func(a, b Route) int { return effortLevel(a.Effort) - effortLevel(b.Effort) })
			found = &seating{d.state(), true, d.staysWithHost(), len(d.Routes), countVendors(d.Routes), effortLevel(lowest.Effort)}
		}
		s.known[o] = found
	}
	return s.known[o]
}

// shift is a way in which two seatings differ.
type shift int

const (
	shiftToOthers shift = iota
	shiftToHost
	shiftToFewerVendors
	shiftToLowerEffort
	shiftToBlocked
	shiftToServed
	shifts // how many there are
)

var weakerShifts = map[shift]string{
	shiftToHost: ", which is the host", shiftToFewerVendors: ", with fewer vendors", shiftToLowerEffort: ", at a lower effort",
}

func shiftBetween(was, now *seating, reviews bool) shift {
	switch {
	case !now.served:
		return shiftToBlocked
	case reviews && now.atHost && !was.atHost:
		return shiftToHost
	case !was.served:
		return shiftToServed
	case was.vendors > max(now.vendors, 1) && now.seats >= was.seats: // fewer seats are reported as such
		return shiftToFewerVendors
	case reviews && 0 <= now.effort && now.effort < was.effort:
		return shiftToLowerEffort
	default:
		return shiftToOthers
	}
}

// outageDifferences tries each set of unavailable providers, and returns the smallest for each way in which the sides differ.
func (p pair) outageDifferences() []difference {
	was, now := p.was.eligible(), p.now.eligible()
	sameOrder := slices.EqualFunc(was, now, func(a, b Route) bool { return a.Candidate == b.Candidate })
	// Each outage then takes the same routes from both, or all else follows from the count.
	if sameOrder && (!p.was.countsVendors() && !p.now.countsVendors() || p.was.Opinions != p.now.Opinions) {
		return nil
	}
	key := fmt.Sprint(p.was.Opinions, was, p.now.Opinions, now, p.reviews())
	found, tried := p.tried[key]
	if !tried {
		found = p.tryOutages(sameOrder)
		p.tried[key] = found
	}
	found = slices.Clone(found)
	for i := range found {
		found[i].origin = p.cause("", orderSteps)
	}
	return found
}

func (p pair) tryOutages(sameOrder bool) []difference {
	names := append(p.was.mayFail(), p.now.mayFail()...)
	slices.Sort(names)
	names = slices.Compact(names)
	before := newSeatings(p.before, p.req, p.was, names)
	after := newSeatings(p.after, p.req, p.now, names)

	var smallest [shifts]*outage
	reviews := p.reviews()
	for o := range outage(1 << len(names)) {
		was, now := before.during(o), after.during(o)
		if was.state == now.state {
			continue
		}
		if kind := shiftBetween(was, now, reviews); smallest[kind] == nil || o.size() < smallest[kind].size() {
			smallest[kind] = new(outage)
			*smallest[kind] = o
		}
	}
	var found []difference
	for kind, o := range smallest {
		if o != nil {
			why := weakerShifts[shift(kind)]
			what := before.during(*o).state + " becomes " + after.during(*o).state + why
			found = append(found, difference{what: what, weaker: why != "", down: o.of(names)})
		}
	}
	// Standby also replaces a route that fails after it has started.
	if len(found) == 0 && !sameOrder {
		const none = "nobody"
		what := fmt.Sprintf("standby goes from %s to %s",
			cmp.Or(candidates(p.was.Standby, ", "), none), cmp.Or(candidates(p.now.Standby, ", "), none))
		return []difference{{what: what}}
	}
	return found
}
