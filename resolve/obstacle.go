package resolve

import (
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// candidate is a name in a pool, with what is known of it.
type candidate struct {
	name    agentsmode.Candidate
	builtIn *adapter.Descriptor
	// isDefined says that it is reserve, built in, given a command, or supplied.
	isDefined bool
	isSelf    bool
}

func (q *question) lookUp(name string) candidate {
	c := candidate{name: agentsmode.Candidate(name)}
	hasCommand := q.policy.Adapter(name, contract.FieldCommand) != nil
	c.builtIn = adapter.Behind(name, hasCommand)
	isBuiltIn := c.builtIn != &adapter.Own
	isSupplied := slices.Contains(q.facts.Supplied, agentsmode.Provider(name))
	c.isDefined = isBuiltIn || name == contract.Reserve || hasCommand || isSupplied
	c.isSelf = isBuiltIn && name == string(q.self)
	return c
}

// setting returns one field of a candidate's adapter, or nil.
func (q *question) setting(c *candidate, field string) *policy.Entry {
	return q.policy.Adapter(string(c.name), field)
}

// ruleAgainst returns why the candidate may not serve on any route, or "".
func (c *candidate) ruleAgainst(p *pool) Reason {
	switch {
	case !c.isDefined:
		return ReasonUndefined
	case c.builtIn.Example && !p.isNamed():
		return ReasonExampleProvider
	case c.isSelf && !p.isNamed():
		return ReasonSelfBounce
	default:
		return ""
	}
}

// obstacle returns the first thing that keeps a route from running.
func (q *question) obstacle(r *Route, t *trail) (Skip, bool) {
	denial := q.denial(r)
	switch {
	case r.Provider == "":
		return Skip{Candidate: r.Candidate, Reason: ReasonReserveDisabled}, true
	case !q.mayUse(r.Candidate):
		return Skip{Candidate: r.Candidate, Reason: ReasonReserveIneligible}, true
	case denial != nil:
		t.read(StepDenied, r.Candidate, denial)
		return Skip{Candidate: r.Candidate, Reason: ReasonDenied, Detail: originOf(denial).Place()}, true
	case !q.trusts(r):
		owner := q.policy.UntrustedCommand(string(r.Provider), r.Command != "").Owner()
		return Skip{Candidate: r.Candidate, Reason: ReasonUntrusted, Detail: owner}, true
	default:
		return q.outage(r)
	}
}

// denial returns the entry that denies a route, or nil.
func (q *question) denial(r *Route) *policy.Entry {
	return q.policy.Denial(string(r.Candidate), string(r.Provider), r.Command)
}

// mayUse reports whether the role and the lane admit the candidate at all.
func (q *question) mayUse(candidate agentsmode.Candidate) bool {
	return candidate != agentsmode.CandidateReserve ||
		contract.GivesOpinions(string(q.lane)) && q.role.Family != role.FamilyWorker
}

func (q *question) trusts(r *Route) bool {
	if slices.Contains(q.facts.Supplied, r.Provider) {
		return true
	}
	if trusted, known := q.facts.Trusted[r.Provider]; known {
		return trusted
	}
	if r.Command != "" {
		setting := q.policy.Top(contract.KeyReserve)
		// Whether claude-wrapper is the project's script or the user's takes a look at the disk.
		mayBeOwn := setting.Value() == contract.ReserveWrapper || !contract.IsProjectPath(r.Command)
		return mayBeOwn && !setting.IsUntrusted()
	}
	command := q.policy.Adapter(string(r.Provider), contract.FieldCommand).List()
	inProject := len(command) > 0 && contract.IsProjectPath(command[0])
	return !inProject && q.policy.UntrustedCommand(string(r.Provider), false) == nil
}

// outage returns what the facts hold against a route.
func (q *question) outage(r *Route) (Skip, bool) {
	why, unavailable := q.facts.Unavailable[r.Candidate]
	if !unavailable {
		why, unavailable = q.facts.Unavailable[agentsmode.Candidate(r.Provider)]
	}
	skip := Skip{Candidate: r.Candidate, Reason: ReasonUnavailable, Detail: why}
	if q.vendorsWanted() > 0 {
		skip.Vendor = r.Vendor()
	}
	for _, c := range q.facts.Cooldowns {
		if c.covers(*r) && (!unavailable || why == c.Detail) {
			skip.Detail = c.Detail
			skip.Transient = c.Transient
			return skip, true
		}
	}
	return skip, unavailable
}
