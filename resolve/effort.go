package resolve

import (
	"cmp"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/resolve/effort"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// agentEffort returns the effort of the request's agent, or nil if nothing sets one.
func (q *question) agentEffort() (*effort.Result, diag.List) {
	agent := cmp.Or(q.req.Agent, q.role.Name)
	if agent == "" && q.req.Effort == "" && q.policy.Top(contract.KeyDefaultEffort) == nil {
		return nil, nil
	}
	defined := q.definition()
	found := effort.Resolve(q.cfg, effort.Query{
		Agent:      agent,
		Spawn:      q.req.Effort,
		Team:       q.facts.Team,
		Models:     q.facts.Models,
		Definition: effort.Agent{Effort: defined.Effort, Model: defined.Model, Origin: defined.EffortOrigin},
	})
	if found.Requested == "" {
		return nil, found.Warnings
	}
	kept := found // only this copy goes to the heap
	return &kept, found.Warnings
}

// definition returns the role whose effort applies: the agent's, if the request names one.
func (q *question) definition() role.Role {
	if q.req.Agent == "" {
		return q.role
	}
	for _, r := range q.facts.Roles {
		if r.Is(q.req.Agent) {
			return r
		}
	}
	return role.Role{}
}

func (q *question) applyTierEffort(r *Route, tier agentsmode.Tier, t *trail) {
	setting := q.tierSetting(tier, contract.FieldEffort)
	if wanted := agentsmode.Effort(setting.Value()); wanted != "" && wanted != agentsmode.EffortAuto {
		t.read(StepEffortUsed, r.Candidate, setting)
		r.Effort = q.clamp(r, wanted, originOf(setting), t)
	}
}

// applyAgentEffort gives a route the agent's effort. A pinned effort yields only to
// the agent's own override, or to the request. A wrapper takes none.
func (q *question) applyAgentEffort(r *Route, t *trail) {
	pinned, wanted := r.Effort, q.effort.Requested
	beatsPin := q.effort.Source == effort.SourceOverride || q.effort.Source == effort.SourceSpawn
	if r.Command != "" || pinned != "" && !beatsPin {
		t.note(StepEffortUnused, r.Candidate, string(wanted))
		return
	}
	t.note(StepEffortUsed, r.Candidate, string(wanted))
	r.Effort = q.clamp(r, wanted, q.effort.Origin, t)
	if effortLevel(r.Effort) < effortLevel(pinned) {
		t.warn(q.effort.Origin, diag.Warningf(diag.CodeEffortChanged,
			"%s is pinned to the effort %s, but is lowered to %s", r.Candidate, pinned, orNone(r.Effort)).
			WithRemedy("to keep the pin, drop the agent's override or the effort in the request"))
	}
}

// clamp returns the nearest effort that the route's model supports, and discloses a change.
func (q *question) clamp(r *Route, wanted agentsmode.Effort, origin agentsmode.Source, t *trail) agentsmode.Effort {
	if q.facts.Models == nil && slices.Contains(adapter.Find(string(r.Provider)).Efforts, string(wanted)) {
		return wanted
	}
	got := q.facts.Models.Clamp(r.Model, wanted)
	if got != wanted {
		t.note(StepEffortClamped, r.Candidate, string(wanted))
	}
	if effortLevel(got) != effortLevel(wanted) {
		t.warn(origin, diag.Warningf(diag.CodeEffortChanged,
			"%s does not support the effort %s, so it runs with %s", r.Model, wanted, orNone(got)).
			WithRemedy("choose an effort that it supports, or another model"))
	}
	return got
}

// fitLabel gives a label the CLI's highest effort in place of one that it does not know, and would ignore.
func (q *question) fitLabel(pin contract.Pin, c *candidate, t *trail) contract.Pin {
	takes := c.builtIn.Efforts
	if pin.Effort == "" || takes == nil || slices.Contains(takes, pin.Effort) {
		return pin
	}
	highest := takes[len(takes)-1]
	t.warn(originOf(q.policy.Top(c.builtIn.LabelKey)), diag.Warningf(diag.CodeEffortChanged,
		"%s does not know the effort %s, so it runs with %s", c.name, pin.Effort, highest).
		WithRemedy("end the label in -"+highest))
	pin.Effort = highest
	return pin
}

// effortLevel is -1 for none, and the same for xhigh and all above it.
func effortLevel(e agentsmode.Effort) int {
	efforts := contract.LabelEfforts
	return min(slices.Index(efforts, string(e)), slices.Index(efforts, string(agentsmode.EffortXHigh)))
}

func orNone(e agentsmode.Effort) agentsmode.Effort { return cmp.Or(e, "none") }
