package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
)

// difference is one way in which two decisions of one request differ.
type difference struct {
	what   string
	weaker bool
	down   []agentsmode.Candidate
	origin agentsmode.Source
}

// statusRefused stands for a request that a policy cannot decide, such as one for a lane that it lacks.
const statusRefused Status = "refused"

func (s side) decide(req Request, down []agentsmode.Candidate) Decision {
	if len(down) > 0 {
		s.facts.Unavailable = make(map[agentsmode.Candidate]string, len(down))
	}
	for _, name := range down {
		s.facts.Unavailable[name] = ""
	}
	d, err := Decide(s.cfg, req, s.facts)
	if err != nil {
		return Decision{Status: statusRefused, Reason: Reason(diag.From(err)[0].Code)}
	}
	return d
}

// pair is what the two policies make of one request, with every provider up.
type pair struct {
	*comparer
	req      Request
	was, now Decision
}

// The steps that can cause each kind of difference, the most direct first.
var (
	countSteps = []StepCode{StepRaised, StepOpinions, StepProvider, StepRequirement}
	orderSteps = []StepCode{StepDenied, StepProvider, StepProfile, StepOrder, StepTierAdapter, StepReserve, StepRequirement}
	placeSteps = slices.Concat([]StepCode{StepPlacement, StepConsultant}, orderSteps, countSteps)
	routeSteps = []StepCode{
		StepModel, StepEffortUsed, StepEffort, StepReserve, StepWorkdir, StepOverflowModel, StepOverflow, StepTierAdapter, StepOpinions,
	}
)

func (c *comparer) differences(req Request) []difference {
	p := pair{comparer: c, req: req, was: c.before.decide(req, nil), now: c.after.decide(req, nil)}
	var found []difference
	if was, now := p.was.Opinions, p.now.Opinions; was != now && was > 0 && now > 0 {
		verb := " become "
		if was == 1 {
			verb = " becomes "
		}
		what := opinions(strconv.Itoa(was)) + verb + strconv.Itoa(now)
		found = append(found, difference{what: what, weaker: now < was, origin: p.cause("", countSteps)})
	}
	switch {
	case p.was.Status != p.now.Status || p.was.Reason != p.now.Reason:
		return append(found, difference{
			what:   p.was.stateBeside(p.now) + " becomes " + p.now.stateBeside(p.was),
			weaker: p.reviews() && p.now.staysWithHost() && !p.was.staysWithHost(),
			origin: p.cause("", placeSteps),
		})
	case p.now.Status != StatusExternal:
		return found
	default:
		return slices.Concat(found, p.routeDifferences(), p.outageDifferences())
	}
}

func (p pair) reviews() bool {
	return p.req.Lane.Family() == contract.Review ||
		p.was.ExecutionRole == ExecutionExternalReviewer || p.now.ExecutionRole == ExecutionExternalReviewer
}

func (d Decision) staysWithHost() bool {
	return d.Status == StatusInternal || d.Status == StatusExternal && d.Routes[0].SelfProvider
}

// stateBeside leaves out who serves, if all that changes is whether the work goes out. That reads alike on each host.
func (d Decision) stateBeside(other Decision) string {
	if d.Status == StatusExternal && (other.Status == StatusInternal || other.Status == StatusSkipped) {
		return "sent out"
	}
	return d.state()
}

func (d Decision) state() string {
	switch {
	case d.Status == StatusExternal:
		return "served by " + candidates(d.Routes, " and ")
	case d.Status == StatusInternal:
		return "done by the host"
	case d.Reason == ReasonOpinionShortfall:
		return string(d.Status)
	default:
		return fmt.Sprintf("%s (%s)", d.Status, d.Reason)
	}
}

func candidates(routes []Route, separator string) string {
	bare := make([]Route, len(routes))
	for i, r := range routes {
		bare[i].Candidate = r.Candidate
	}
	return joinRoutes(bare, separator)
}

func (d Decision) eligible() []Route { return slices.Concat(d.Routes, d.Standby) }

// cause returns the first place in a file that only one of the decisions read, for a candidate or for all.
// It notes each key that they read differently as shown.
func (p pair) cause(candidate agentsmode.Candidate, codes []StepCode) agentsmode.Source {
	var cause agentsmode.Source
	for _, code := range codes {
		for _, decisions := range [][2]Decision{{p.now, p.was}, {p.was, p.now}} {
			for _, s := range decisions[0].Steps {
				isSame := func(other Step) bool { return other.Key == s.Key && other.Value == s.Value }
				concerns := candidate == "" || s.Candidate == "" || s.Candidate == candidate
				if s.Code != code || s.Key == "" || !concerns || slices.ContainsFunc(decisions[1].Steps, isSame) {
					continue
				}
				p.shown[s.Key] = true
				if s.Origin.Rank != agentsmode.RankDefaults && p.differsIn(s.Key) {
					cause = cmp.Or(cause, s.Origin)
				}
			}
		}
	}
	return cause
}

func (c *comparer) differsIn(key string) bool {
	was, _ := c.before.cfg.Lookup(key)
	now, _ := c.after.cfg.Lookup(key)
	return was.Value != now.Value
}

// routeDifferences compares how each candidate that both sides have would run. Vendors are compared as settings.
func (p pair) routeDifferences() []difference {
	var found []difference
	routes := p.now.eligible()
	for _, was := range p.was.eligible() {
		i := slices.IndexFunc(routes, func(r Route) bool { return r.Candidate == was.Candidate })
		if i < 0 {
			continue
		}
		now := routes[i]
		add := func(weaker bool, format string, args ...any) {
			what := string(now.Candidate) + " " + fmt.Sprintf(format, args...)
			found = append(found, difference{what: what, weaker: weaker, origin: p.cause(now.Candidate, routeSteps)})
		}
		if from, to := was.engine(), now.engine(); from != to {
			isLower := p.reviews() && usualLevel(now.Effort) < usualLevel(was.Effort)
			add(isLower || was.Provider != now.Provider || was.Command != now.Command, "goes from %s to %s", from, to)
		}
		if was.ReadOnly && !now.ReadOnly {
			add(true, "may now write")
		}
		if !was.ReadOnly && now.ReadOnly {
			add(false, "is now read-only")
		}
		if was.Workdir != now.Workdir {
			add(false, "moves from the %s folder to the %s folder", was.Workdir, now.Workdir)
		}
	}
	return found
}

// engine says what answers on a route.
func (r Route) engine() string {
	text := cmp.Or(r.Command, r.Model, "its default model")
	if r.Effort != "" {
		text += " at " + string(r.Effort) + " effort"
	}
	if r.ServiceTier != "" {
		text += " in the " + r.ServiceTier + " tier"
	}
	if r.FallbackModel != "" {
		text += " (or " + r.FallbackModel + " after a usage limit)"
	}
	return text
}

// usualLevel is [effortLevel], but takes an effort that is left to the provider for medium.
func usualLevel(e agentsmode.Effort) int { return effortLevel(cmp.Or(e, agentsmode.EffortMedium)) }
