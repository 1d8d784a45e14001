package effort

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contract"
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
	want := level(effort)
	if want < 0 {
		return ""
	}
	supported, known := t.levels(model)
	if !known {
		return agentsmode.Effort(contract.Efforts[want])
	}
	for _, l := range fallbacks[want] {
		if supported[l] {
			return agentsmode.Effort(contract.Efforts[l])
		}
	}
	return ""
}

// The places of the efforts in [contract.Efforts].
const (
	low = iota
	medium
	high
	xhigh
	maximum
	levelCount
)

// fallbacks gives, for each effort, the order in which to try them all.
var fallbacks = [levelCount][levelCount]int{
	low:     {low, medium, high, xhigh, maximum},
	medium:  {medium, low, high, xhigh, maximum},
	high:    {high, medium, low, xhigh, maximum},
	xhigh:   {xhigh, maximum, high, medium, low},
	maximum: {maximum, xhigh, high, medium, low},
}

// level returns -1 for anything but an effort.
func level(typed agentsmode.Effort) int {
	effort, _ := canonical(string(typed))
	return slices.Index(contract.Efforts, string(effort))
}

func (t Table) levels(model string) (supported [levelCount]bool, known bool) {
	if t == nil {
		m, known := builtin(model)
		return levelsOf(m.Supported), known
	}
	efforts, known := t[model]
	if !known {
		var spelling string
		for name, list := range t {
			if sameModel(name, model) && (!known || name < spelling) { // a map's order must not decide
				spelling, efforts, known = name, list, true
			}
		}
	}
	return levelsOf(efforts), known
}

func levelsOf[S ~string](efforts []S) (supported [levelCount]bool) {
	for _, e := range efforts {
		if l := level(agentsmode.Effort(e)); l >= 0 {
			supported[l] = true
		}
	}
	return supported
}

// defaultOf returns what a model runs at when left alone, unless t says that it cannot.
func (t Table) defaultOf(model string) agentsmode.Effort {
	m, _ := builtin(model)
	if effort := agentsmode.Effort(m.Default); t.Clamp(model, effort) == effort {
		return effort
	}
	return ""
}

func builtin(model string) (contract.ModelEfforts, bool) {
	for _, m := range contract.EffortsByModel {
		if sameModel(m.Model, model) {
			return m, true
		}
	}
	return contract.ModelEfforts{}, false
}

func sameModel(a, b string) bool {
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}
