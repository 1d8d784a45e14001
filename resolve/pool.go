package resolve

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/resolve/complexity"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// pool is who may serve a question, and how many of them are wanted.
type pool struct {
	candidates []string // it may be the config's own list
	opinions   int
	// profile is empty where one provider was named.
	profile agentsmode.Profile
	// source lists the candidates. It is nil if the request
	// or the tier router named one, or if the profile has no order for the lane.
	source *policy.Entry

	tier agentsmode.Tier
	// tierAdapter is the candidate that gets the tier's model and effort.
	tierAdapter agentsmode.Candidate
}

func (p *pool) isNamed() bool { return p.profile == "" }

// findPool takes the first of: the tier router's adapter, if the request asks for
// that; the request's provider; externalProvider; and the active profile's order.
func (q *question) findPool(t *trail) (pool, error) {
	switch {
	case q.req.ByTier:
		return q.routerPool(t)
	case q.req.Provider != "":
		t.note(StepProvider, "", string(q.req.Provider))
		return q.namedPool(q.req.Provider, t)
	default:
		return q.configuredPool(t)
	}
}

func (q *question) configuredPool(t *trail) (pool, error) {
	setting := t.read(StepProvider, "", q.policy.Top(contract.KeyProvider))
	if provider := agentsmode.Provider(setting.Value()); provider != agentsmode.ProviderAuto {
		p, err := q.namedPool(provider, t)
		p.source = setting
		return p, err
	}
	p := q.profilePool(t)
	if least := q.required.Least(); q.req.Model != "" && (least.Count() > 1 || q.vendorsWanted() > 0) {
		return pool{}, fault.BadRequest(demand(least)+", and the request names one model",
			"leave the model out, and set each provider's own in adapters.NAME.model")
	}
	if q.req.Model != "" && p.opinions > 1 {
		return pool{}, fault.BadRequest(fmt.Sprintf("the one model %s cannot give %d opinions", q.req.Model, p.opinions),
			"name a provider or ask for 1 opinion, or set each provider's own in adapters.NAME.model")
	}
	if q.prefersTier(&p) {
		return q.withTierFirst(p, t)
	}
	return p, nil
}

func (q *question) namedPool(provider agentsmode.Provider, t *trail) (pool, error) {
	if q.req.Opinions > 1 && q.required.Least().Count() == 1 {
		return pool{}, fault.BadRequest(
			fmt.Sprintf("%d opinions cannot come from the one provider %s", q.req.Opinions, provider),
			"ask for one, or leave the provider at auto in the request and in "+contract.KeyProvider)
	}
	wanted := q.atLeastRequired(1, t)
	if count := q.laneCount(); count.Count() > 1 && q.req.Opinions == 0 && !q.wantsOne() && wanted == 1 {
		t.warn(originOf(count), diag.Warningf(diag.CodeCountIgnored,
			"%s wants %d opinions, but the named provider %s gives one", q.lane, count.Count(), provider).
			WithRemedy("leave the provider at auto to get them all"))
	}
	return pool{candidates: []string{string(provider)}, opinions: wanted}, nil
}

func (q *question) profilePool(t *trail) pool {
	profile := agentsmode.Profile(t.read(StepProfile, "", q.policy.Top(contract.KeyProfile)).Value())
	order := t.read(StepOrder, "", q.policy.Below(contract.KeyProfiles, string(profile), string(q.lane)))
	q.warnOfRestoredOrder(order, t)
	candidates := order.List()
	if q.req.Author != "" {
		candidates = q.withAuthorLast(candidates, t)
	}
	opinions := q.atLeastRequired(q.opinionsWanted(t), t)
	return pool{candidates: candidates, opinions: opinions, profile: profile, source: order}
}

func (q *question) opinionsWanted(t *trail) int {
	switch {
	case q.req.Opinions > 0:
		t.note(StepOpinions, "", strconv.Itoa(q.req.Opinions))
		return q.req.Opinions
	case q.wantsOne():
		t.note(StepSingle, "", "1")
		return 1
	default:
		count := t.read(StepOpinions, "", q.laneCount())
		q.warnOfLoweredCount(count, t)
		return count.Count()
	}
}

func (q *question) laneCount() *policy.Entry {
	return q.policy.Below(contract.KeyCounts, string(q.lane))
}

// wantsOne reports whether the lane's count is beside the point. A worker cannot
// use reserve, so a shipped order could never give it two advisers.
func (q *question) wantsOne() bool {
	return q.role.Family == role.FamilyWorker && q.family == contract.Advisory
}

// prefersTier reports whether the task's tier may put an adapter at the front of a profile's order.
// Under ByTier it does not, since the order is taken only where the tier has no adapter.
func (q *question) prefersTier(p *pool) bool {
	hasTask := q.req.Task != "" || q.req.Tier != ""
	return hasTask && !q.req.ByTier && q.family == contract.Worker &&
		p.opinions == 1 && p.source != nil && len(q.policy.Section(contract.KeyRouting)) > 0
}

// withTierFirst moves the adapter that the user set for the task's tier, if any, to the front.
func (q *question) withTierFirst(p pool, t *trail) (pool, error) {
	choice, err := q.classify(t)
	if err != nil {
		return pool{}, err
	}
	p.tier = choice.Tier
	if choice.Origin.Rank != agentsmode.RankDefaults {
		first := string(choice.Adapter)
		others := slices.DeleteFunc(slices.Clone(p.candidates), func(name string) bool { return name == first })
		p.candidates = slices.Insert(others, 0, first)
		p.tierAdapter = agentsmode.Candidate(first)
	}
	return p, nil
}

// routerPool names the tier router's adapter. One that nobody chose gives way if it is unavailable.
func (q *question) routerPool(t *trail) (pool, error) {
	if q.family != contract.Worker {
		return pool{}, fault.BadRequest("only worker lanes are routed by tier, and "+string(q.lane)+" is none",
			"name a worker lane, or do not ask for routing by tier")
	}
	choice, err := q.classify(t)
	if err != nil {
		return pool{}, err
	}
	if choice.Origin.Rank == agentsmode.RankDefaults && q.req.Opinions <= 1 && q.isUnavailable(choice) {
		t.note(StepTierFallback, "", string(choice.Adapter))
		t.warn(agentsmode.Source{}, diag.Warningf(diag.CodeUnavailable,
			"the default adapter %s is unavailable, so externalProvider and the profile decide", choice.Adapter).
			WithRemedy("to choose an adapter, set routing."+string(choice.Tier)+".adapter"))
		p, err := q.configuredPool(t)
		p.tier = choice.Tier
		return p, err
	}
	t.note(StepProvider, "", string(choice.Adapter))
	p, err := q.namedPool(choice.Adapter, t)
	p.tier = choice.Tier
	p.tierAdapter = agentsmode.Candidate(choice.Adapter)
	return p, err
}

// isUnavailable reports whether the facts or a denial rule out the route that a router's choice would take.
func (q *question) isUnavailable(choice complexity.Choice) bool {
	c := q.lookUp(string(choice.Adapter))
	route := q.route(&c, &pool{tier: choice.Tier, tierAdapter: c.name}, true, new(trail))
	_, found := q.outage(&route)
	return found || q.denial(&route) != nil
}

// classify returns the task's tier, and the router's adapter for it.
func (q *question) classify(t *trail) (complexity.Choice, error) {
	opts := complexity.Options{Adapter: q.req.Provider, Classifier: q.facts.Classifier, Supplied: q.facts.Supplied}
	router, err := complexity.NewRouter(q.cfg, opts)
	if err != nil {
		return complexity.Choice{}, err
	}
	choice, err := router.Route(q.req.Task, q.req.Tier)
	if err != nil {
		return complexity.Choice{}, err
	}
	t.note(StepTier, "", strings.Join(choice.Reasons, "; "))
	t.read(StepTierAdapter, "", q.tierSetting(choice.Tier, contract.FieldAdapter))
	return choice, nil
}

func (q *question) tierSetting(tier agentsmode.Tier, field string) *policy.Entry {
	return q.policy.Below(contract.KeyRouting, string(tier), field)
}
