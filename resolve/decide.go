package resolve

import (
	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/policy"
)

// Decide answers a request. A blocked decision is an answer and no error; the
// error is for a request that means nothing, such as one with an unknown lane.
func Decide(cfg *agentsmode.Config, req Request, facts Facts) (Decision, error) {
	q := question{cfg: cfg, policy: policy.Of(cfg), req: req, facts: facts}
	if err := q.settle(); err != nil {
		return Decision{}, err
	}
	t := q.startTrail()
	executionRole, result, err := q.place(&t)
	if err != nil {
		return Decision{}, err
	}
	var p pool
	if result.status == StatusExternal {
		p, err = q.findPool(&t)
		if err != nil {
			return Decision{}, err
		}
		result = q.serve(&p, &t)
	}
	at := cfg.Location()
	return Decision{
		Status:        result.status,
		Reason:        result.reason,
		Remedy:        result.remedy,
		Host:          at.Host,
		HostChoice:    at.HostChoice,
		Inside:        q.inside,
		Standalone:    q.self == "",
		Role:          q.role.Name,
		Lane:          q.lane,
		ExecutionRole: executionRole,
		Profile:       p.profile,
		Opinions:      p.opinions,
		Requirement:   q.requirement(),
		Tier:          p.tier,
		Effort:        q.effort,
		Routes:        orEmpty(result.routes),
		Standby:       orEmpty(result.standby),
		Skipped:       orEmpty(result.skipped),
		Modes: Modes{
			Delegation: agentsmode.Mode(q.policy.Top(contract.KeyDelegation).Value()),
			Parallel:   agentsmode.Mode(q.policy.Top(contract.KeyParallel).Value()),
			MCP:        agentsmode.Mode(q.policy.Top(contract.KeyMCP).Value()),
		},
		Warnings: orEmpty(t.warnings),
		Digest:   cfg.Digest(),
		Steps:    t.steps,
	}, nil
}

// serve tries every candidate of a pool. It does not stop at the quorum, since the rest go on standby.
func (q *question) serve(p *pool, t *trail) outcome {
	eligible := make([]Route, 0, len(p.candidates))
	var skipped []Skip
	for _, name := range p.candidates {
		c := q.lookUp(name)
		if reason := c.ruleAgainst(p); reason != "" {
			skipped = append(skipped, Skip{Candidate: c.name, Reason: reason})
			continue
		}
		route := q.route(&c, p, len(eligible) == 0, t)
		if skip, found := q.obstacle(&route, t); found {
			skipped = append(skipped, skip)
			continue
		}
		eligible = append(eligible, route)
	}
	return q.conclude(p, eligible, skipped, t)
}

// Table decides every lane of [agentsmode.Config.Lanes]. req must name neither a lane nor a role.
func Table(cfg *agentsmode.Config, req Request, facts Facts) ([]Decision, error) {
	if req.Lane != "" || req.Role != "" {
		return nil, fault.BadRequest("the table of lanes takes no lane or role", "ask for one decision instead")
	}
	var decisions []Decision
	for _, lane := range cfg.Lanes() {
		req.Lane = lane
		d, err := Decide(cfg, req, facts)
		if err != nil {
			return nil, err
		}
		decisions = append(decisions, d)
	}
	return decisions, nil
}

func orEmpty[S ~[]E, E any](list S) S {
	if list == nil {
		return S{}
	}
	return list
}
