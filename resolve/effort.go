package resolve

import (
	"cmp"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/resolve/effort"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// resolveEffort finds the effort of the request's agent, if anything sets one.
func (d *decider) resolveEffort() {
	if d.req.Agent == "" && d.Role == "" && d.req.Effort == "" && value(d.cfg, contract.KeyDefaultEffort) == "" {
		return
	}
	defined := d.definition()
	found := effort.Resolve(d.cfg, effort.Query{
		Agent: cmp.Or(d.req.Agent, d.Role), Spawn: d.req.Effort, Team: d.facts.Team, Models: d.facts.Models,
		Definition: effort.Agent{Effort: defined.Effort, Model: defined.Model, Origin: defined.EffortOrigin},
	})
	d.Warnings = append(d.Warnings, found.Warnings...)
	if found.Requested != "" {
		d.Effort = new(effort.Result)
		*d.Effort = found
		d.Steps = append(d.Steps, Step{Code: StepEffort, Key: found.Key, Value: string(found.Requested), Origin: found.Origin})
	}
}

// definition returns the role whose effort applies: the agent's, if the request names one.
func (d *decider) definition() role.Role {
	if d.req.Agent == "" {
		return d.role
	}
	for _, r := range d.facts.Roles {
		if r.Is(d.req.Agent) {
			return r
		}
	}
	return role.Role{}
}

// applyEffort gives a route the agent's effort. A pinned effort yields only to
// the agent's own override, or to the request.
func (d *decider) applyEffort(r *Route) {
	pinned, wanted := r.Effort, d.Effort.Requested
	step := Step{Code: StepEffortUsed, Candidate: r.Candidate, Value: string(wanted)}
	beatsPin := d.Effort.Source == effort.SourceOverride || d.Effort.Source == effort.SourceSpawn
	if r.Provider == agentsmode.ProviderWrapper || pinned != "" && !beatsPin {
		step.Code = StepEffortUnused
		d.Steps = append(d.Steps, step)
		return
	}
	d.Steps = append(d.Steps, step)
	if r.Effort = d.clamp(*r, wanted, d.Effort.Origin); effortLevel(r.Effort) < effortLevel(pinned) {
		d.warn(d.Effort.Origin, diag.Warningf(diag.CodeEffortChanged, "%s is pinned to the effort %s, but is lowered to %s", r.Candidate, pinned, orNone(r.Effort)).
			WithRemedy("to keep the pin, drop the agent's override or the effort in the request"))
	}
}

// effortLevel is -1 for none, and the same for xhigh and max.
func effortLevel(e agentsmode.Effort) int {
	return min(slices.Index(contract.Efforts, string(e)), slices.Index(contract.Efforts, string(agentsmode.EffortXHigh)))
}

func sameEffort(a, b agentsmode.Effort) bool { return effortLevel(a) == effortLevel(b) }

func orNone(e agentsmode.Effort) agentsmode.Effort { return cmp.Or(e, "none") }
