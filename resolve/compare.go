package resolve

import (
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// Comparison is what a change of policy does.
type Comparison struct {
	// Weaker is true if any of the changes is weaker.
	Weaker bool `json:"weaker"`
	// Hosts lists those that were compared.
	Hosts   []agentsmode.Host `json:"hosts"`
	Changes []Change          `json:"changes"`
}

// Change is one way in which two policies differ.
type Change struct {
	// Lane is empty for a change that is not one lane's, such as a standing mode or a denial.
	Lane agentsmode.Lane `json:"lane"`
	// Weaker says that it makes a pass worth less, or lets more be done; see [Compare].
	Weaker bool `json:"weaker"`
	// What says what changes, as in "2 opinions become 1". Its wording may change.
	What string `json:"what"`
	// Origin is the line that causes it or, if that was taken out, the line as it was.
	Origin agentsmode.Source `json:"origin,omitzero"`
	// Hosts lists those on which it shows.
	Hosts []agentsmode.Host `json:"hosts"`
	// Roles and Tiers list those for which it shows, unless it shows with none.
	Roles []string          `json:"roles,omitzero"`
	Tiers []agentsmode.Tier `json:"tiers,omitzero"`
	// Request is one that the two policies decide differently. It is nil for a setting that no decision shows.
	Request *Case `json:"request"`
}

// Case is a request, with the host that makes it and the providers that are down.
type Case struct {
	Host        agentsmode.Host        `json:"host"`
	Unavailable []agentsmode.Candidate `json:"unavailable,omitzero"`
	Request
}

// maxCompared is how many candidates a lane may have on both sides together, since each set of them is tried.
const maxCompared = 16

// Compare says what changes from one config of a host to another. It decides every lane and
// role, from inside the host and standalone, for each tier and each set of unavailable providers.
// Of the outages that show a change it gives the smallest. Every command counts as trusted, and of
// the facts only the roles, the supplied providers and the agents' efforts apply.
//
// Weaker means fewer opinions or vendors, a lifted requirement or denial, a review that stays
// with the host, a lower effort on a review, a route that may now write, a changed vendor, a
// new command from the project, a new exclusion or file of signers, or reviews that become incremental.
//
// A lane with more than 16 candidates on the two sides together is an error with [diag.CodeLimit].
// To cover several hosts, join their comparisons with [Comparison.Join].
func Compare(before, after *agentsmode.Config, facts Facts) (Comparison, error) {
	if before.Host() != after.Host() {
		return Comparison{}, fault.BadRequest("the two configs are for different hosts", "compare those of each host, and join the results")
	}
	facts.Unavailable, facts.Cooldowns = nil, nil
	if err := facts.check(); err != nil {
		return Comparison{}, err
	}
	c := comparer{
		before: side{before, trustingAll(facts, before)},
		after:  side{after, trustingAll(facts, after)},
		shown:  map[string]bool{},
	}
	lanes := before.Lanes()
	for _, lane := range after.Lanes() {
		if !slices.Contains(lanes, lane) {
			lanes = append(lanes, lane)
		}
	}
	for _, lane := range lanes {
		if err := c.checkSize(lane); err != nil {
			return Comparison{}, err
		}
	}
	changes := []Change{}
	for _, lane := range lanes {
		changes = append(changes, c.compareLane(lane)...)
	}
	changes = append(changes, c.compareSettings()...)
	result := Comparison{Hosts: []agentsmode.Host{after.Host()}, Changes: changes}
	for i := range changes {
		changes[i].Hosts = []agentsmode.Host{after.Host()}
		result.Weaker = result.Weaker || changes[i].Weaker
	}
	return result, nil
}

// side is one of the two policies.
type side struct {
	cfg   *agentsmode.Config
	facts Facts
}

type comparer struct {
	before, after side
	shown         map[string]bool // the keys that some change of a decision has for its cause
	// tried holds what outages showed, by the routes of both sides. Most requests on a lane have the same ones.
	tried map[string][]difference
}

func (c *comparer) checkSize(lane agentsmode.Lane) error {
	var names []string
	var last *policy.Entry
	for _, s := range []side{c.before, c.after} {
		table := policy.Of(s.cfg)
		if order := table.Below(contract.KeyProfiles, table.Top(contract.KeyProfile).Value(), string(lane)); order != nil {
			names = append(names, order.List()...)
			last = order
		}
	}
	slices.Sort(names)
	if count := len(slices.Compact(names)); count > maxCompared {
		return diag.Errorf(diag.CodeLimit, "%s has %d candidates on the two sides, and at most %d can be compared",
			lane, count, maxCompared).At(last.Path, last.Line).WithRemedy("shorten the lane's order")
	}
	return nil
}

// compareLane gives each change once, with the most general request that shows it.
func (c *comparer) compareLane(lane agentsmode.Lane) []Change {
	c.tried = map[string][]difference{}
	var changes []Change
	for _, req := range c.requests(lane) {
		for _, d := range c.differences(req) {
			found := Change{
				Lane: lane, Weaker: d.weaker, What: d.what, Origin: d.origin,
				Request: &Case{Host: c.after.cfg.Host(), Unavailable: d.down, Request: req},
			}
			i := slices.IndexFunc(changes, found.hasEffectOf)
			if i < 0 {
				i = len(changes)
				changes = append(changes, found)
			}
			changes[i].widen(req)
		}
	}
	return changes
}

func (c Change) hasEffectOf(other Change) bool {
	return c.Lane == other.Lane && c.What == other.What && c.Weaker == other.Weaker && slices.Equal(c.down(), other.down())
}

func (c Change) down() []agentsmode.Candidate {
	if c.Request == nil {
		return nil
	}
	return c.Request.Unavailable
}

// widen notes that a change shows for one more request.
func (c *Change) widen(req Request) {
	if c.Request.Role != "" && req.Role != "" && !slices.Contains(c.Roles, req.Role) {
		c.Roles = append(c.Roles, req.Role)
	}
	if c.Request.Tier != "" && req.Tier != "" && !slices.Contains(c.Tiers, req.Tier) {
		c.Tiers = append(c.Tiers, req.Tier)
	}
}

// requests returns all that may be asked of a lane, the most general first.
func (c *comparer) requests(lane agentsmode.Lane) []Request {
	askers := []Request{{Lane: lane}}
	for _, r := range slices.Concat(c.after.facts.Roles, role.Builtin()) {
		// One of the caller's may replace a built-in one.
		found, err := role.Find(r.Name, c.after.facts.Roles...)
		if err == nil && found.Lane == lane {
			askers = append(askers, Request{Lane: lane, Role: r.Name}, Request{Lane: lane, Role: r.Name, Placement: PlacementExternal})
		}
	}
	tiers := []string{""}
	if lane.Family() == contract.Worker && (c.before.routesByTier() || c.after.routesByTier()) {
		tiers = append(tiers, contract.Tiers...)
	}
	var requests []Request
	for _, tier := range tiers {
		for _, req := range askers {
			req.Tier = agentsmode.Tier(tier)
			requests = append(requests, req)
			req.Standalone = true
			requests = append(requests, req)
		}
	}
	return requests
}

func (s side) routesByTier() bool { return len(policy.Of(s.cfg).Section(contract.KeyRouting)) > 0 }

// Join returns a comparison for the hosts of both. A change that both have is given once.
func (c Comparison) Join(other Comparison) Comparison {
	joined := Comparison{
		Weaker:  c.Weaker || other.Weaker,
		Hosts:   slices.Concat(c.Hosts, other.Hosts),
		Changes: append([]Change{}, c.Changes...),
	}
	for _, change := range other.Changes {
		i := slices.IndexFunc(joined.Changes, func(known Change) bool {
			sameAskers := slices.Equal(known.Roles, change.Roles) && slices.Equal(known.Tiers, change.Tiers)
			return sameAskers && known.Origin == change.Origin && known.hasEffectOf(change)
		})
		if i < 0 {
			joined.Changes = slices.Insert(joined.Changes, endOfLane(joined.Changes, change.Lane), change)
			continue
		}
		known := &joined.Changes[i]
		known.Hosts = slices.Concat(known.Hosts, change.Hosts)
		if known.isStandalone() {
			known.Request = change.Request // which may be from inside its host
		}
	}
	return joined
}

// endOfLane returns the place after a lane's last change, or the end.
func endOfLane(changes []Change, lane agentsmode.Lane) int {
	for i, change := range slices.Backward(changes) {
		if change.Lane == lane {
			return i + 1
		}
	}
	return len(changes)
}

func (c Change) isStandalone() bool { return c.Request != nil && c.Request.Standalone }
