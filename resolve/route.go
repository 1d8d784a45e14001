package resolve

import (
	"cmp"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
)

// route returns how a candidate would run. It has no provider if it is a disabled reserve.
// first says that no route stands ahead of it, so that the request's model is for this one.
func (q *question) route(c *candidate, p *pool, first bool, t *trail) (r Route) {
	r.Candidate = c.name
	r.Workdir = agentsmode.WorkdirNeutral
	if c.name == agentsmode.CandidateReserve {
		q.fillReserve(&r, t)
	} else {
		q.fillAdapter(&r, c, t)
	}
	if r.Provider == "" {
		return r
	}
	r.ReadOnly = r.ReadOnly || q.role.ReadOnly || !contract.Writes(string(q.lane)) || isProposal(q.lane, p.opinions)

	// Each choice of a model or an effort beats those before it.
	if c.name == p.tierAdapter {
		switchModel(&r, t.read(StepModel, c.name, q.tierSetting(p.tier, contract.FieldModel)).Value())
	}
	if first && q.req.Model != "" {
		t.note(StepModel, c.name, q.req.Model)
		switchModel(&r, q.req.Model)
	}
	if c.name == p.tierAdapter {
		q.applyTierEffort(&r, p.tier, t)
	}
	if q.effort != nil {
		q.applyAgentEffort(&r, t)
	}
	return r
}

// isProposal reports whether several opinions are wanted on a writing lane.
// They cannot all edit one tree, so each only proposes.
func isProposal(lane agentsmode.Lane, opinions int) bool {
	return opinions > 1 && contract.Writes(string(lane))
}

func (q *question) fillReserve(r *Route, t *trail) {
	r.ReadOnly = true
	resolver := agentsmode.ReserveResolver(t.read(StepReserve, r.Candidate, q.policy.Top(contract.KeyReserve)).Value())
	switch resolver {
	case agentsmode.ReserveDisabled:
	case agentsmode.ReserveClaudeSonnet:
		r.Provider = contract.ReserveProvider
		r.Model = contract.ReserveModel
	default:
		r.Provider = agentsmode.ProviderWrapper
		r.Command = contract.WrapperCommand(string(resolver))
	}
}

func (q *question) fillAdapter(r *Route, c *candidate, t *trail) {
	r.Provider = agentsmode.Provider(c.name)
	r.SelfProvider = c.isSelf
	r.NotRecommended = c.builtIn.Example

	pin := q.pin(c, t)
	if q.setting(c, contract.FieldModel) != nil && !q.choosesModel(c) {
		pin = contract.Pin{Model: t.read(StepModel, c.name, q.setting(c, contract.FieldModel)).Value()}
	}
	r.Model = pin.Model
	r.Effort = agentsmode.Effort(pin.Effort)
	r.ServiceTier = pin.ServiceTier

	if key := c.builtIn.WorkdirKey; key != "" {
		r.Workdir = agentsmode.Workdir(t.read(StepWorkdir, c.name, q.policy.Top(key)).Value())
	}
	if q.family == contract.Worker {
		r.FallbackModel = q.fallbackModel(c, t)
	}
	if c.builtIn.Vendor == "" {
		r.DeclaredVendor = agentsmode.Vendor(t.read(StepVendor, c.name, q.setting(c, contract.FieldVendor)).Value())
	}
}

// pin returns what the candidate's label, or else externalModelMode, asks for.
func (q *question) pin(c *candidate, t *trail) contract.Pin {
	if c.builtIn.LabelKey == "" {
		return contract.Pin{}
	}
	label := t.read(StepModel, c.name, q.policy.Top(c.builtIn.LabelKey))
	if pin, labelled := contract.LabelPin(label.Value()); labelled {
		return q.fitLabel(pin, c, t)
	}
	if t.read(StepModel, c.name, q.policy.Top(contract.KeyModelMode)).Value() == contract.PinnedTop {
		return c.builtIn.TopPin
	}
	return contract.Pin{}
}

// choosesModel reports whether someone chose the candidate's pin. Normalizing
// writes defaults into files, so only a value can tell, and never its layer.
func (q *question) choosesModel(c *candidate) bool {
	key := c.builtIn.LabelKey
	if key == "" {
		return false
	}
	label := q.policy.Top(key)
	return q.pinsTop() || label != nil && label.Value() != contract.Keys[contract.KeyIndex(key)].Default
}

func (q *question) pinsTop() bool {
	return q.policy.Top(contract.KeyModelMode).Value() == contract.PinnedTop
}

// fallbackModel returns the model for the one retry on an overflow lane. The built-in one needs pinned-top-pro.
func (q *question) fallbackModel(c *candidate, t *trail) string {
	lanes := q.policy.Top(contract.KeyOverflowLanes)
	hasOne := q.setting(c, contract.FieldOverflowModel) != nil || c.builtIn.OverflowModel != "" && q.pinsTop()
	if !hasOne || !slices.Contains(lanes.List(), string(q.lane)) {
		return ""
	}
	t.read(StepOverflow, c.name, lanes)
	return cmp.Or(t.read(StepOverflowModel, c.name, q.setting(c, contract.FieldOverflowModel)).Value(), c.builtIn.OverflowModel)
}

// switchModel moves a route to a model, if one is named. A label's effort
// and service tier belong to its model, and go with it.
func switchModel(r *Route, model string) {
	if model != "" && model != r.Model {
		r.Model = model
		r.Effort = ""
		r.ServiceTier = ""
	}
}

// Vendor returns who makes the models that answer on the route, or "" if that is not known.
func (r Route) Vendor() agentsmode.Vendor {
	if r.DeclaredVendor != "" {
		return r.DeclaredVendor
	}
	return agentsmode.Vendor(adapter.Find(string(r.answeredBy())).Vendor)
}

// answeredBy returns the route's provider, or the one that claude-wrapper is known to call.
func (r Route) answeredBy() agentsmode.Provider {
	if r.Command != "" && r.Command == contract.WrapperCommand(contract.ReserveWrapper) {
		return contract.ReserveProvider
	}
	return r.Provider
}
