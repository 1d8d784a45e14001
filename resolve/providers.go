package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// selectProviders fills the routes of an external decision, or blocks it.
func (d *decider) selectProviders() (err error) {
	named := d.req.Provider
	if d.req.ByTier {
		if named, err = d.nameByTier(); err != nil {
			return err
		}
	}
	if named != "" {
		d.note(StepProvider, string(named))
	} else {
		named = agentsmode.Provider(d.read(StepProvider, "", contract.KeyProvider).Value)
	}
	if named != agentsmode.ProviderAuto {
		return d.selectNamed(named)
	}
	return d.selectByProfile()
}

func (d *decider) block(reason Reason, remedy string) {
	d.Status, d.Reason, d.Remedy = StatusBlocked, reason, remedy
}

func (d *decider) countKey() string { return contract.CountKey(string(d.Lane)) }

// wantsOne reports whether the lane's count is beside the point: a worker
// cannot use reserve, so it could never have two advisers.
func (d *decider) wantsOne() bool {
	return d.role.Family == role.FamilyWorker && d.Lane.Family() == contract.Advisory
}

func (d *decider) selectNamed(provider agentsmode.Provider) error {
	if d.req.Opinions > 1 {
		return badRequest(fmt.Sprintf("%d opinions cannot come from the one provider %s", d.req.Opinions, provider),
			"ask for one, or leave the provider at auto in the request and in "+contract.KeyProvider)
	}
	d.Opinions = 1
	if count, ok := d.cfg.Lookup(d.countKey()); ok && count.Value != "1" && d.req.Opinions == 0 && !d.wantsOne() {
		d.warn(count.Source, diag.Warningf(diag.CodeCountIgnored, "%s wants %s opinions, but the named provider %s gives one", d.Lane, count.Value, provider).
			WithRemedy("leave the provider at auto to get them all"))
	}
	route := d.route(agentsmode.Candidate(provider))
	route.SelfProvider = d.isSelf(route.Candidate)
	if skip, ok := d.obstacle(route); ok {
		d.Skipped = append(d.Skipped, skip)
		if skip.Reason == ReasonUntrusted {
			d.block(ReasonUntrusted, skip.remedy())
		} else {
			d.block(ReasonProviderUnavailable, skip.remedy()+", or name another provider")
		}
		return nil
	}
	if route.NotRecommended = contract.IsExample(string(provider)); route.NotRecommended {
		d.warn(agentsmode.Source{}, diag.Warningf(diag.CodeNotRecommended, "%s is an example provider, and not recommended", provider).
			WithRemedy("use codex or claude for work that matters"))
	}
	d.Routes = append(d.Routes, route)
	return nil
}

func (d *decider) selectByProfile() error {
	d.Profile = agentsmode.Profile(d.read(StepProfile, "", contract.KeyProfile).Value)
	order := d.read(StepOrder, "", contract.OrderKey(string(d.Profile), string(d.Lane)))
	d.Opinions = d.wanted()
	if order.Key == "" {
		d.blockWithoutOrder()
		return nil
	}
	if err := d.preferTier(); err != nil {
		return err
	}
	eligible := make([]Route, 0, len(contract.CandidateNames))
	if d.preferred != "" {
		eligible = d.consider(eligible, d.preferred)
	}
	for name := range strings.SplitSeq(order.Value, ", ") {
		if name != "[]" && name != string(d.preferred) {
			eligible = d.consider(eligible, agentsmode.Candidate(name))
		}
	}
	n := min(d.Opinions, len(eligible))
	d.Routes, d.Standby = eligible[:n:n], eligible[n:]
	if n < d.Opinions {
		d.block(ReasonOpinionShortfall, d.shortfallRemedy())
	} else if n > 1 && !slices.ContainsFunc(d.Routes, func(r Route) bool { return r.vendor() != d.Routes[0].vendor() }) {
		d.warn(agentsmode.Source{}, diag.Diagnostic{
			Severity: diag.SeverityWarning, Code: diag.CodeSameProvider,
			Message: "all the opinions on " + string(d.Lane) + " come from " + string(d.Routes[0].vendor()),
			Remedy:  "for opinions that are more independent, point " + contract.KeyReserve + " at a wrapper for another provider",
		})
	}
	return nil
}

func (d *decider) wanted() int {
	switch {
	case d.req.Opinions > 0:
		d.note(StepOpinions, strconv.Itoa(d.req.Opinions))
		return d.req.Opinions
	case d.wantsOne():
		d.note(StepSingle, "1")
		return 1
	default:
		n, _ := strconv.Atoi(cmp.Or(d.read(StepOpinions, "", d.countKey()).Value, "1")) // the config has checked it
		return n
	}
}

func (d *decider) blockWithoutOrder() {
	if profiles := d.cfg.Profiles(); !slices.Contains(profiles, d.Profile) {
		d.block(ReasonUnknownProfile, profileRemedy(d.Profile, profiles))
		return
	}
	d.block(ReasonLaneNotInProfile, fmt.Sprintf("give the lane an order in %s.%s, or select a profile that has it", contract.KeyProfiles, d.Profile))
}

func profileRemedy(missing agentsmode.Profile, defined []agentsmode.Profile) string {
	names := asStrings(defined)
	return fmt.Sprintf("%sdefine it under %s, or set %s to one of: %s",
		suggest.DidYouMean(string(missing), names), contract.KeyProfiles, contract.KeyProfile, strings.Join(names, ", "))
}

func (d *decider) isSelf(candidate agentsmode.Candidate) bool {
	return !d.Standalone && string(candidate) == string(d.Host)
}

// consider appends the candidate's route, or records why it is skipped.
func (d *decider) consider(eligible []Route, candidate agentsmode.Candidate) []Route {
	skip := Skip{Candidate: candidate, Reason: ReasonSelfBounce}
	if contract.IsExample(string(candidate)) {
		skip.Reason = ReasonExampleProvider
	} else if !d.isSelf(candidate) {
		route, hindered := d.route(candidate), true
		switch {
		case route.Provider == "":
			skip.Reason = ReasonReserveDisabled
		case !d.mayUse(candidate):
			skip.Reason = ReasonReserveIneligible
		default:
			skip, hindered = d.obstacle(route)
		}
		if !hindered {
			return append(eligible, route)
		}
	}
	d.Skipped = append(d.Skipped, skip)
	return eligible
}

// obstacle returns what keeps a route that policy allows from running.
func (d *decider) obstacle(route Route) (Skip, bool) {
	if !d.trusts(route) {
		return Skip{Candidate: route.Candidate, Reason: ReasonUntrusted}, true
	}
	why, unavailable := d.facts.Unavailable[route.Candidate]
	if !unavailable {
		why, unavailable = d.facts.Unavailable[agentsmode.Candidate(route.Provider)]
	}
	skip := Skip{Candidate: route.Candidate, Reason: ReasonUnavailable, Detail: why}
	for _, c := range d.facts.Cooldowns {
		if c.covers(route) && (!unavailable || why == c.Detail) {
			skip.Detail, skip.Transient = c.Detail, c.Transient
			return skip, true
		}
	}
	return skip, unavailable
}

func (d *decider) trusts(route Route) bool {
	if trusted, known := d.facts.Trusted[route.Provider]; known {
		return trusted
	}
	if route.Provider == agentsmode.ProviderWrapper {
		setting, _ := d.cfg.Lookup(contract.KeyReserve)
		// Whether claude-wrapper is the project's script or the user's takes a look at the disk.
		return !setting.Rank.InProject() && (setting.Value == contract.ReserveWrapper || !contract.IsProjectPath(route.Command))
	}
	if len(d.adapters) == 0 {
		return true
	}
	prefix := contract.KeyAdapters + "." + string(route.Provider) + "."
	command := d.cfg.Settings().Adapters[route.Provider].Command
	return (len(command) == 0 || !contract.IsProjectPath(command[0])) &&
		!slices.ContainsFunc(d.adapters, func(l agentsmode.Leaf) bool { return l.Rank.InProject() && strings.HasPrefix(l.Key, prefix) })
}

func (d *decider) shortfallRemedy() string {
	var ways, unavailable []string
	for _, skip := range d.Skipped {
		switch way := skip.remedy(); {
		case way == "" || !d.mayUse(skip.Candidate):
		case skip.Reason == ReasonUnavailable:
			unavailable = append(unavailable, string(skip.Candidate))
		default:
			ways = append(ways, way)
		}
	}
	if len(unavailable) > 0 {
		ways = slices.Insert(ways, 0, "make "+strings.Join(unavailable, " or ")+" available")
	}
	if missing := d.addable(); len(missing) > 0 {
		ways = append(ways, "add "+strings.Join(missing, " or ")+" to the lane's order")
	}
	switch found := len(d.Routes); {
	case found > 0 && d.req.Opinions > 0:
		ways = append(ways, fmt.Sprintf("ask for %d", found))
	case found > 0:
		ways = append(ways, fmt.Sprintf("lower %s to %d", d.countKey(), found))
	case d.req.Opinions > 1:
		ways = append(ways, "name a provider and ask for 1")
	default:
		ways = append(ways, "name a provider")
	}
	return strings.Join(ways, ", or ")
}

// mayUse reports whether the role and the lane admit the candidate at all.
func (d *decider) mayUse(candidate agentsmode.Candidate) bool {
	return candidate != agentsmode.CandidateReserve || contract.GivesOpinions(string(d.Lane)) && d.role.Family != role.FamilyWorker
}

// addable returns the candidates that would serve if a short order of the user's own named them.
func (d *decider) addable() []string {
	if contract.ShippedOrder(string(d.Profile), string(d.Lane)) != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(contract.CandidateNames), func(name string) bool {
		candidate := agentsmode.Candidate(name)
		return d.isSelf(candidate) || !d.mayUse(candidate) ||
			candidate == agentsmode.CandidateReserve && value(d.cfg, contract.KeyReserve) == contract.Disabled ||
			slices.ContainsFunc(d.Routes, func(r Route) bool { return r.Candidate == candidate }) ||
			slices.ContainsFunc(d.Skipped, func(s Skip) bool { return s.Candidate == candidate })
	})
}

// remedy says how the candidate could serve after all, if it could.
func (s Skip) remedy() string {
	switch s.Reason {
	case ReasonReserveDisabled:
		return "enable " + contract.KeyReserve
	case ReasonUntrusted:
		return "read the command behind " + string(s.Candidate) + " and run `agentsmode trust`"
	case ReasonUnavailable:
		return "make " + string(s.Candidate) + " available"
	default:
		return ""
	}
}
