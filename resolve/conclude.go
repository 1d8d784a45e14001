package resolve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// outcome is how a question came out.
type outcome struct {
	status          Status
	reason          Reason
	remedy          string
	eligible        []Route // the routes, and then those on standby
	routes, standby []Route
	skipped         []Skip
}

// conclude seats the eligible routes, or blocks the work if they are too few.
func (q *question) conclude(p *pool, eligible []Route, skipped []Skip, t *trail) outcome {
	for _, skip := range skipped {
		if skip.Reason == ReasonUndefined {
			t.warn(originOf(p.source), adapter.Undefined(p.source.Leaf.Key, string(skip.Candidate)))
		}
	}
	seats := min(p.opinions, len(eligible))
	enoughVendors := q.vendorsWanted() == 0 || seatVendors(eligible, seats, q.vendorsWanted())
	o := outcome{
		status: StatusExternal, eligible: eligible, routes: eligible[:seats:seats], standby: eligible[seats:], skipped: skipped,
	}
	switch {
	case seats < p.opinions || !enoughVendors:
		o.status = StatusBlocked
		o.reason, o.remedy = q.whyBlocked(p, &o)
		return o
	case seats > 1:
		q.warnOfOneVendor(o.routes, t)
	case o.routes[0].NotRecommended:
		t.warn(agentsmode.Source{}, diag.Warningf(diag.CodeNotRecommended,
			"%s is an example provider, and not recommended", o.routes[0].Provider).
			WithRemedy("use codex or claude for work that matters"))
	}
	if q.req.Author != "" {
		q.warnOfAuthor(o.routes, t)
	}
	return o
}

func (q *question) warnOfOneVendor(routes []Route, t *trail) {
	provider, vendor := routes[0].answeredBy(), routes[0].Vendor()
	oneProvider, oneVendor := true, vendor != ""
	for i := 1; i < len(routes); i++ {
		oneProvider = oneProvider && routes[i].answeredBy() == provider
		oneVendor = oneVendor && routes[i].Vendor() == vendor
	}
	const aim = "for opinions that are more independent, "
	var source, remedy string
	switch {
	case oneProvider: // only reserve can repeat a provider
		source = string(provider)
		remedy = aim + "point " + contract.KeyReserve + " at a wrapper for another provider"
	case oneVendor:
		source = string(vendor)
		remedy = aim + "put a provider of another vendor ahead in the lane's order"
	default:
		return
	}
	t.warnings = append(t.warnings, diag.Diagnostic{
		Severity: diag.SeverityWarning,
		Code:     diag.CodeSameProvider,
		Message:  "all the opinions on " + string(q.lane) + " come from " + source,
		Remedy:   remedy,
	})
}

func (q *question) whyBlocked(p *pool, o *outcome) (reason Reason, remedy string) {
	// A named provider that could meet the requirement is blocked for what keeps it from running.
	isDown := p.isNamed() && p.opinions == 1 && len(o.skipped) > 0
	hasPool := p.isNamed() || p.source != nil
	if unmet := q.unmetBy(o.eligible); unmet != nil && hasPool && !isDown {
		return ReasonRequirementUnmet, q.unmetRemedy(unmet, p, o)
	}
	if p.isNamed() {
		switch skip := o.skipped[0]; skip.Reason {
		case ReasonDenied:
			return ReasonDenied, fmt.Sprintf("%s denies %s (%s), so name another provider",
				contract.KeyDenied, skip.Candidate, skip.Detail)
		case ReasonUntrusted:
			return ReasonUntrusted, skip.remedy()
		case ReasonUndefined:
			return ReasonUndefined, skip.remedy() + ", or name another provider"
		default:
			return ReasonProviderUnavailable, skip.remedy() + ", or name another provider"
		}
	}
	if p.source != nil {
		return ReasonOpinionShortfall, q.shortfallRemedy(p, o)
	}
	if profiles := q.cfg.Profiles(); !slices.Contains(profiles, p.profile) {
		return ReasonUnknownProfile, profileRemedy(p.profile, profiles)
	}
	return ReasonLaneNotInProfile,
		fmt.Sprintf("give the lane an order in %s.%s, or select a profile that has it", contract.KeyProfiles, p.profile)
}

func profileRemedy(missing agentsmode.Profile, defined []agentsmode.Profile) string {
	names := phrase.Strings(defined)
	return fmt.Sprintf("%sdefine it under %s, or set %s to one of: %s",
		suggest.DidYouMean(string(missing), names), contract.KeyProfiles, contract.KeyProfile, strings.Join(names, ", "))
}

// waysToMore lists how more candidates could serve.
func (q *question) waysToMore(p *pool, o *outcome) []string {
	var ways, unavailable []string
	for _, skip := range o.skipped {
		switch way := skip.remedy(); {
		case way == "" || !q.mayUse(skip.Candidate):
		case skip.Reason == ReasonUnavailable:
			unavailable = append(unavailable, string(skip.Candidate))
		default:
			ways = append(ways, way)
		}
	}
	if len(unavailable) > 0 {
		ways = slices.Insert(ways, 0, "make "+strings.Join(unavailable, " or ")+" available")
	}
	if missing := q.addable(p); len(missing) > 0 {
		ways = append(ways, "add "+strings.Join(missing, " or ")+" to the lane's order")
	}
	return ways
}

func either(ways []string) string { return strings.Join(ways, ", or ") }

func (q *question) shortfallRemedy(p *pool, o *outcome) string {
	ways := q.waysToMore(p, o)
	switch found := len(o.routes); {
	case found > 0 && q.req.Opinions > 0:
		ways = append(ways, fmt.Sprintf("ask for %d", found))
	case found > 0:
		ways = append(ways, fmt.Sprintf("lower %s.%s to %d", contract.KeyCounts, q.lane, found))
	case q.req.Opinions > 1:
		ways = append(ways, "name a provider and ask for 1")
	default:
		ways = append(ways, "name a provider")
	}
	return either(ways)
}

// addable returns the shipped candidates that would serve if a short order of the user's own named them.
func (q *question) addable(p *pool) []string {
	reserveOff := agentsmode.ReserveResolver(q.policy.Top(contract.KeyReserve).Value()) == agentsmode.ReserveDisabled
	return slices.DeleteFunc(slices.Clone(contract.ShippedCandidates), func(name string) bool {
		c := q.lookUp(name)
		return slices.Contains(p.candidates, name) || c.ruleAgainst(p) != "" || !q.mayUse(c.name) ||
			q.policy.Top(contract.KeyDenied).Listing(name) != nil || c.name == agentsmode.CandidateReserve && reserveOff
	})
}

// remedy says how the candidate could serve after all, if it could.
func (s Skip) remedy() string {
	switch s.Reason {
	case ReasonReserveDisabled:
		return "enable " + contract.KeyReserve
	case ReasonUndefined:
		return "set adapters." + string(s.Candidate) + ".command"
	case ReasonUntrusted:
		if s.Detail != "" { // the command line does not see a program's layers
			return "read the command behind " + string(s.Candidate) + " and call provider.Trust"
		}
		return "read the command behind " + string(s.Candidate) + " and run `agentsmode trust`"
	case ReasonUnavailable:
		return "make " + string(s.Candidate) + " available"
	default:
		return ""
	}
}
