package provider

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
)

// pin is a model that a config asks of a provider.
type pin struct {
	provider agentsmode.Provider
	model    string
	// key is what to set for another model, and at is where it is set now, if anywhere.
	key string
	at  agentsmode.Source
	// effort is what a label in key needs after the model.
	effort string
	// builtInOf names the setting that brings the model in, if no key spells it out.
	builtInOf string
	// advice replaces the usual remedy, where key cannot name a model.
	advice string
	// idle says why no route can get the model yet, or is empty.
	idle string
}

// pinsOf returns the models of the labels, the adapters, the tiers and reserve.
func pinsOf(cfg *agentsmode.Config) []pin {
	var pins []pin
	add := func(provider agentsmode.Provider, key string) {
		if leaf, ok := cfg.Lookup(key); ok {
			pins = append(pins, pin{provider: provider, model: leaf.Value, key: key, at: leaf.Source})
		}
	}
	for _, d := range adapter.All {
		pins = append(pins, labelPins(cfg, d)...)
		pins = append(pins, overflowPins(cfg, d)...)
	}
	for _, provider := range cfg.Providers() {
		add(provider, adapterKey(string(provider), contract.FieldModel))
		add(provider, adapterKey(string(provider), contract.FieldOverflowModel))
	}
	for _, tier := range contract.Tiers {
		prefix := contract.KeyRouting + "." + tier + "."
		provider := contract.TierAdapters[tier]
		if leaf, ok := cfg.Lookup(prefix + contract.FieldAdapter); ok {
			provider = leaf.Value
		}
		add(agentsmode.Provider(provider), prefix+contract.FieldModel)
	}
	if reserve, _ := cfg.Lookup(contract.KeyReserve); reserve.Value == contract.ReserveSonnet {
		pins = append(pins, pin{
			provider: contract.ReserveProvider, model: contract.ReserveModel, at: reserve.Source,
			builtInOf: contract.ReserveSonnet, advice: "set " + contract.KeyReserve + " to a wrapper, or to disabled",
		})
	}
	return pins
}

// labelPins returns the model of a provider's label or, failing that, of pinned-top-pro.
func labelPins(cfg *agentsmode.Config, d *adapter.Descriptor) []pin {
	if d.LabelKey == "" {
		return nil
	}
	label, hostHasKey := cfg.Lookup(d.LabelKey)
	p := pin{provider: agentsmode.Provider(d.Name), key: d.LabelKey, at: label.Source}
	pinned, isLabelled := contract.LabelPin(label.Value)
	if !isLabelled {
		if !pinsTop(cfg) {
			return nil
		}
		pinned = d.TopPin
		p.builtInOf = contract.PinnedTop
	}
	if !hostHasKey {
		p.at = cfg.Origin(contract.KeyModelMode).Source
		p.advice = fmt.Sprintf("set %s to %s, and name a model in %s",
			contract.KeyModelMode, agentsmode.ModelRuntimeDefault, adapterKey(d.Name, contract.FieldModel))
	}
	p.model, p.effort = pinned.Model, pinned.Effort
	return []pin{p}
}

// overflowPins returns a provider's built-in overflow model, if pinned-top-pro brings it in and nothing replaces it.
func overflowPins(cfg *agentsmode.Config, d *adapter.Descriptor) []pin {
	key := adapterKey(d.Name, contract.FieldOverflowModel)
	if _, isReplaced := cfg.Lookup(key); isReplaced || d.OverflowModel == "" || !pinsTop(cfg) {
		return nil
	}
	p := pin{provider: agentsmode.Provider(d.Name), model: d.OverflowModel, key: key, builtInOf: "overflow"}
	if len(cfg.Settings().ExternalOverflowLanes) == 0 {
		p.idle = "it is not used until " + contract.KeyOverflowLanes + " names a lane"
	}
	return []pin{p}
}

func pinsTop(cfg *agentsmode.Config) bool {
	mode, _ := cfg.Lookup(contract.KeyModelMode)
	return mode.Value == contract.PinnedTop
}

func adapterKey(name, field string) string { return contract.KeyAdapters + "." + name + "." + field }

// String names the model, and what pins it.
func (p pin) String() string {
	if p.builtInOf != "" {
		return fmt.Sprintf("%s (built in, for %s)", p.model, p.builtInOf)
	}
	return fmt.Sprintf("%s (from %s)", p.model, p.key)
}

// change says how to move to a successor or, if that is "", to some other model.
func (p pin) change(successor string) string {
	switch {
	case p.advice != "":
		return p.advice
	case successor == "":
		return "set " + p.key + " to another model"
	default:
		return "set " + p.key + " to " + strings.TrimSuffix(successor+"-"+p.effort, "-")
	}
}

// modelRemedy is the remedy for a run whose model its provider does not know.
func (r *run) modelRemedy() string {
	route := r.job.Route
	if route.Model == "" {
		return fmt.Sprintf("choose another model in the settings of %s itself, or in %s",
			route.Provider, adapterKey(string(route.Provider), contract.FieldModel))
	}
	var changes []string
	for _, p := range pinsOf(r.cfg) {
		if p.provider != route.Provider || p.model != route.Model {
			continue
		}
		change := p.change("")
		if p.at.Path != "" {
			change += " (" + p.at.Place() + ")"
		}
		changes = append(changes, change)
	}
	if len(changes) == 0 {
		changes = []string{"ask for another model than " + route.Model}
	}
	return strings.Join(slices.Compact(changes), ", and ") + "; `agentsmode doctor --models` checks each pinned model"
}
