package effort

import (
	"slices"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// Table gives the efforts that each model supports. A model with an empty list
// supports none. Entries that are no effort, such as "none" and "minimal", are
// ignored. A nil Table stands for the built-in one, which has the limits of
// Copilot, and so is not applied to what Claude Code runs.
type Table map[string][]agentsmode.Effort

// BuiltinTable returns a copy of the built-in table, for a program to add to.
func BuiltinTable() Table {
	table := make(Table, len(contract.EffortsByModel))
	for _, m := range contract.EffortsByModel {
		efforts := make([]agentsmode.Effort, len(m.Supported))
		for i, e := range m.Supported {
			efforts[i] = agentsmode.Effort(e)
		}
		table[m.Model] = efforts
	}
	return table
}

// Clamp returns the effort to send to a model, whose name may be in any letter case.
//
// A supported effort stands, and max and xhigh stand in for each other. Any
// other gives way to the highest supported effort below it, or failing that to
// the lowest one above. An unknown model is not clamped. The result is empty if
// the model supports no effort, or if effort is empty, auto or invalid.
func (t Table) Clamp(model string, effort agentsmode.Effort) agentsmode.Effort {
	want, _ := canonical(string(effort))
	supported, known := t.efforts(model)
	for _, nearest := range fallbacks[want] {
		if !known || slices.ContainsFunc(supported, func(e agentsmode.Effort) bool { return suggest.Same(string(e), string(nearest)) }) {
			return nearest
		}
	}
	return ""
}

// fallbacks gives, for each effort, the order in which to try them all.
var fallbacks = map[agentsmode.Effort][]agentsmode.Effort{
	"low":    {"low", "medium", "high", "xhigh", "max"},
	"medium": {"medium", "low", "high", "xhigh", "max"},
	"high":   {"high", "medium", "low", "xhigh", "max"},
	"xhigh":  {"xhigh", "max", "high", "medium", "low"},
	"max":    {"max", "xhigh", "high", "medium", "low"},
}

var builtin = sync.OnceValue(BuiltinTable)

func (t Table) efforts(model string) (supported []agentsmode.Effort, known bool) {
	if t == nil {
		t = builtin()
	}
	if exact, ok := t[model]; ok {
		return exact, true
	}
	var spelling string
	for name, list := range t {
		if sameModel(name, model) && (!known || name < spelling) { // a map's order must not decide
			spelling, supported, known = name, list, true
		}
	}
	return supported, known
}

// defaultOf returns what a model runs at when left alone, unless t says that it cannot.
func (t Table) defaultOf(model string) agentsmode.Effort {
	for _, m := range contract.EffortsByModel {
		usual := agentsmode.Effort(m.Default)
		if sameModel(m.Model, model) && t.Clamp(model, usual) == usual {
			return usual
		}
	}
	return ""
}

func sameModel(a, b string) bool {
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}
