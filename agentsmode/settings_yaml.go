package agentsmode

import (
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/stack"
	"github.com/agentsmode/agents-mode/internal/typed"
)

// ParseSettings returns what one file sets, without the defaults, and its
// warnings and notes of migration. It reads data as [Load] does, and passes over
// keys that are not ours. Render in package normalize is its inverse.
//
// A near miss of an adapter's name, such as "codex2", is an error unless data
// defines it, or it is among the adapters that other layers define.
func ParseSettings(data []byte, adapters ...Provider) (Settings, diag.List, error) {
	file := overlay.Decode(new(stack.Stack).Parse("", data), overlay.Place{})
	file.Diags = overlay.WithNearMisses(file.Diags, func() []string { return adapterNames(adapters) }, file)
	if err := file.Diags.Err(); err != nil {
		return Settings{}, nil, err
	}
	var s Settings
	for _, leaf := range file.Leaves {
		typed.Store(&s, leaf)
	}
	return s, file.Diags, nil
}

// MarshalYAML lets goccy/go-yaml and yaml.v3 write a Toggle as a boolean.
func (t Toggle) MarshalYAML() (any, error) {
	switch t {
	case "":
		return nil, nil
	case ToggleOn, ToggleOff:
		return t == ToggleOn, nil
	default:
		return string(t), nil
	}
}

// MarshalYAML lets goccy/go-yaml and yaml.v3 write a list that is set but empty,
// which takes the built-in arguments away.
func (a Adapter) MarshalYAML() (any, error) { return typed.Fields(&a), nil }

// MarshalYAML lets goccy/go-yaml and yaml.v3 write a list that is set but empty.
func (r ReviewTerms) MarshalYAML() (any, error) { return typed.Fields(&r), nil }

// IsZero reports whether r sets nothing. Without it, those libraries would leave out terms that hold only an empty list.
func (r ReviewTerms) IsZero() bool { return typed.IsZero(&r) }
