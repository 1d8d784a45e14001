package contract

import (
	"slices"
	"strings"
)

// PinnedTop is the value of externalModelMode that pins each provider's top model.
const PinnedTop = "pinned-top-pro"

// Models that routes name without a label.
const (
	OverflowModel = "gpt-5.3-codex-spark"
	ReserveModel  = "sonnet"
)

// ReserveProvider answers for claude-sonnet, and behind claude-wrapper.
const ReserveProvider = Claude

// Efforts lists the reasoning efforts, the lowest first.
var Efforts = []string{"low", "medium", "high", "xhigh", "max"}

// Ultra is an effort of Codex's above max. Only a label can ask for it.
const Ultra = "ultra"

// LabelEfforts lists the efforts that a label may end in.
var LabelEfforts = append(slices.Clip(Efforts), Ultra)

// DefaultLabel pins nothing, and leaves the choice to externalModelMode.
const DefaultLabel = "default"

// BareModel is the regular expression for a label that is a model's name alone.
const BareModel = `[A-Za-z][A-Za-z0-9._:/@+\[\]-]*[A-Za-z0-9\]]`

// Tiers lists the complexity tiers, the hardest first.
var Tiers = []string{"COMPLEX", "MID", "ROUTINE"}

// Pin is a model choice. An empty field is left to the provider.
type Pin struct{ Model, Effort, ServiceTier string }

// LabelPin returns what a valid model label stands for. It reports false for
// a label that pins nothing.
func LabelPin(label string) (Pin, bool) {
	switch label {
	case "gpt-5.5-fast":
		return Pin{Model: "gpt-5.5", Effort: "xhigh", ServiceTier: "fast"}, true
	case "gpt-5.6-terra":
		return Pin{Model: label, Effort: "high"}, true
	case "", DefaultLabel:
		return Pin{}, false
	}
	if pin, ok := SplitLabel(label); ok {
		return pin, true
	}
	return Pin{Model: label}, true
}

// SplitLabel reads <model>-<effort>.
func SplitLabel(label string) (Pin, bool) {
	i := strings.LastIndexByte(label, '-')
	if i <= 0 {
		return Pin{}, false
	}
	effort := strings.ToLower(label[i+1:])
	if !slices.Contains(LabelEfforts, effort) {
		return Pin{}, false
	}
	return Pin{Model: label[:i], Effort: effort}, true
}
