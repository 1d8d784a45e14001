package resolve

import (
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/resolve/complexity"
)

// preferTier finds the adapter that the user set for the task's tier, if tiers apply to this request.
func (d *decider) preferTier() error {
	if d.req.Task == "" && d.req.Tier == "" || d.Lane.Family() != contract.Worker || d.Opinions != 1 || len(d.cfg.Leaves(contract.KeyRouting)) == 0 {
		return nil
	}
	_, err := d.classify()
	return err
}

// nameByTier returns the router's adapter, whether the user set it or not.
func (d *decider) nameByTier() (agentsmode.Provider, error) {
	if d.Lane.Family() != contract.Worker {
		return "", badRequest("only worker lanes are routed by tier, and "+string(d.Lane)+" is none", "name a worker lane, or do not ask for routing by tier")
	}
	adapter, err := d.classify()
	d.preferred = agentsmode.Candidate(adapter)
	return adapter, err
}

// classify settles the tier, and returns the router's adapter for it.
func (d *decider) classify() (agentsmode.Provider, error) {
	router, err := complexity.NewRouter(d.cfg, complexity.Options{Adapter: d.req.Provider, Classifier: d.facts.Classifier, Supplied: d.facts.Supplied})
	if err != nil {
		return "", err
	}
	choice, err := router.Route(d.req.Task, d.req.Tier)
	if err != nil {
		return "", err
	}
	d.Tier = choice.Tier
	d.note(StepTier, strings.Join(choice.Reasons, "; "))
	d.preferred = agentsmode.Candidate(d.read(StepTierAdapter, "", d.tierKey("adapter")).Value)
	return choice.Adapter, nil
}

func (d *decider) tierKey(field string) string {
	return contract.KeyRouting + "." + string(d.Tier) + "." + field
}

// pinTier gives the tier's own adapter the tier's model and effort.
func (d *decider) pinTier(r *Route) {
	// A label's effort and service tier belong to its model, and go with it.
	if model := d.read(StepModel, r.Candidate, d.tierKey("model")).Value; model != "" && model != r.Model {
		r.Model, r.Effort, r.ServiceTier = model, "", ""
	}
	if set := value(d.cfg, d.tierKey("effort")); set != "" && set != string(agentsmode.EffortAuto) {
		leaf := d.read(StepEffortUsed, r.Candidate, d.tierKey("effort"))
		r.Effort = d.clamp(*r, agentsmode.Effort(set), leaf.Source)
	}
}

// clamp returns the nearest effort that the route's model supports, and discloses a change.
func (d *decider) clamp(r Route, wanted agentsmode.Effort, origin agentsmode.Source) agentsmode.Effort {
	got := d.facts.Models.Clamp(r.Model, wanted)
	if got != wanted {
		d.Steps = append(d.Steps, Step{Code: StepEffortClamped, Candidate: r.Candidate, Value: string(wanted)})
		if !sameEffort(got, wanted) {
			d.warn(origin, diag.Warningf(diag.CodeEffortChanged, "%s does not support the effort %s, so it runs with %s", r.Model, wanted, orNone(got)).
				WithRemedy("choose an effort that it supports, or another model"))
		}
	}
	return got
}
