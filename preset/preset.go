// Package preset holds the six starting points for an agents-mode file.
//
// A preset expands to plain settings. Its name is never stored, so a file does
// not change when a preset does.
package preset

import (
	"slices"
	"strconv"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/typed"
)

// Preset names a set of values.
type Preset string

// The presets.
const (
	Default            Preset = "default"
	AbsoluteBalance    Preset = "absolute-balance"
	ExternalAggressive Preset = "external-aggressive"
	CorrectnessFirst   Preset = "correctness-first"
	PowerMode          Preset = "power-mode"
	MaxSpeed           Preset = "max-speed"
)

// All returns every preset.
func All() []Preset {
	all := make([]Preset, len(contract.Presets))
	for i, p := range contract.Presets {
		all[i] = Preset(p.Name)
	}
	return all
}

// Parse reads a preset's name in any letter case.
func Parse(name string) (Preset, error) {
	names := phrase.Strings(All())
	match, ok := suggest.Match(name, names)
	if !ok {
		return "", diag.Errorf(diag.CodeInvalidValue, "unknown preset %q", name).WithRemedy(suggest.Remedy(name, names))
	}
	return Preset(match), nil
}

// Purpose says in a few words what the preset is for. It is empty for an unknown preset.
func (p Preset) Purpose() string {
	if i := slices.Index(All(), p); i >= 0 {
		return contract.Presets[i].Doc
	}
	return ""
}

// Settings returns the preset's values for a host: every scalar key, and every
// shipped lane's count. An unknown preset sets nothing; [Parse] checks a name.
func (p Preset) Settings(host agentsmode.Host) agentsmode.Settings {
	var s agentsmode.Settings
	column := slices.Index(All(), p)
	if column < 0 {
		return s
	}
	for _, leaf := range overlay.Defaults() {
		switch {
		case leaf.TopName() == contract.KeyProfiles, leaf.Key == contract.KeyClaudeProfile && host != agentsmode.HostCodex:
			continue
		case leaf.Lane() == "":
			leaf.Value = contract.PresetValues[leaf.Key][column]
		case contract.GivesOpinions(leaf.Lane()):
			leaf.Value = strconv.Itoa(contract.Presets[column].Opinions)
		}
		typed.Store(&s, leaf)
	}
	return s
}
