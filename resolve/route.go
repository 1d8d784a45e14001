package resolve

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
)

// route returns how a candidate would run. It has no provider if it is a disabled reserve.
func (d *decider) route(candidate agentsmode.Candidate) Route {
	r := Route{
		Candidate: candidate, Provider: agentsmode.Provider(candidate), Workdir: agentsmode.WorkdirNeutral,
		ReadOnly: !contract.Writes(string(d.Lane)) || d.role.ReadOnly || d.isProposal(),
	}
	switch candidate {
	case agentsmode.CandidateCodex:
		d.pinModel(&r, contract.KeyCodexProfile)
		r.Workdir = agentsmode.Workdir(d.read(StepWorkdir, candidate, contract.KeyCodexWorkdir).Value)
		if d.overflows() {
			r.FallbackModel = contract.OverflowModel
		}
	case agentsmode.CandidateClaude:
		d.pinModel(&r, contract.KeyClaudeProfile) // only the codex host has this key
		r.Workdir = agentsmode.Workdir(d.read(StepWorkdir, candidate, contract.KeyClaudeWorkdir).Value)
	case agentsmode.CandidateReserve:
		r.ReadOnly = true
		switch resolver := d.read(StepReserve, candidate, contract.KeyReserve).Value; resolver {
		case contract.Disabled:
			r.Provider = ""
		case contract.ReserveSonnet:
			r.Provider, r.Model = agentsmode.ProviderClaude, contract.ReserveModel
		default:
			r.Provider, r.Command = agentsmode.ProviderWrapper, contract.WrapperCommand(resolver)
		}
	}
	if candidate == d.preferred {
		d.pinTier(&r)
	}
	if r.Provider != "" && d.Effort != nil {
		d.applyEffort(&r)
	}
	return r
}

// isProposal reports whether several opinions are wanted on a writing lane.
// They cannot all edit one tree, so each only proposes.
func (d Decision) isProposal() bool { return d.Opinions > 1 && contract.Writes(string(d.Lane)) }

// pinModel applies the provider's label, or else externalModelMode.
func (d *decider) pinModel(r *Route, labelKey string) {
	pin, labelled := contract.LabelPin(d.read(StepModel, r.Candidate, labelKey).Value)
	if !labelled && d.read(StepModel, r.Candidate, contract.KeyModelMode).Value == contract.PinnedTop {
		pin = contract.TopPins[string(r.Provider)]
	}
	r.Model, r.Effort, r.ServiceTier = pin.Model, agentsmode.Effort(pin.Effort), pin.ServiceTier
}

func (d *decider) overflows() bool {
	if d.Lane.Family() != contract.Worker || value(d.cfg, contract.KeyModelMode) != contract.PinnedTop {
		return false
	}
	if !slices.Contains(strings.Split(value(d.cfg, contract.KeyOverflowLanes), ", "), string(d.Lane)) {
		return false
	}
	d.read(StepOverflow, agentsmode.CandidateCodex, contract.KeyOverflowLanes)
	return true
}

// vendor returns whose models answer on the route, as far as that is known.
func (r Route) vendor() agentsmode.Provider {
	if r.Command == contract.WrapperCommand(contract.ReserveWrapper) {
		return agentsmode.ProviderClaude
	}
	return r.Provider
}

// Vendor returns who makes the models that answer on the route, or "" if that is not known.
func (r Route) Vendor() agentsmode.Vendor {
	switch {
	case r.DeclaredVendor != "":
		return r.DeclaredVendor
	case r.Command == contract.WrapperCommand(contract.ReserveWrapper):
		return agentsmode.VendorAnthropic
	default:
		return agentsmode.Vendor(adapter.Find(string(r.Provider)).Vendor)
	}
}
