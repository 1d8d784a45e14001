package resolve

import (
	"cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/resolve/effort"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// question is a checked request, with all that bears on it. Nothing changes it once it is settled.
type question struct {
	cfg    *agentsmode.Config
	policy *policy.Table // the values of cfg
	req    Request       // in canonical spelling
	facts  Facts

	role     role.Role // zero if the request has none
	lane     agentsmode.Lane
	family   string              // of the lane
	required *policy.Requirement // of the lane; nil if it has none
	// self is the provider that is asking. It is empty for a standalone request.
	self agentsmode.Provider
	// inside is self too, if that is none of the hosts.
	inside agentsmode.Provider

	effort         *effort.Result // the agent's; nil if nothing sets one
	effortWarnings diag.List
}

// settle checks the request and the facts, and works out the rest of the question from them.
func (q *question) settle() (err error) {
	if err := q.req.canonicalize(q.cfg, q.facts.Supplied); err != nil {
		return err
	}
	if err := q.facts.check(); err != nil {
		return err
	}
	if q.req.Role != "" {
		q.role, err = role.Find(q.req.Role, q.facts.Roles...)
		if err != nil {
			return err
		}
	}
	if lane := cmp.Or(q.req.Lane, q.role.Lane); lane != "" {
		q.lane, err = findLane(q.cfg, lane)
		if err != nil {
			return err
		}
	} else if q.role.Family != role.FamilyOwner {
		return fault.BadRequest("role "+q.role.Name+" has no usual lane", "name a lane")
	}
	q.family = q.lane.Family()
	q.required = q.policy.Requirement(string(q.lane))
	if q.req.Author != "" {
		q.req.Author, err = q.findAuthor()
		if err != nil {
			return err
		}
	}
	switch at := q.cfg.Location(); {
	case q.req.Standalone:
	case at.HostChoice.Standalone():
		q.self = at.Inside
		q.inside = at.Inside
	default:
		q.self = agentsmode.Provider(at.Host)
	}
	q.effort, q.effortWarnings = q.agentEffort()
	return nil
}
