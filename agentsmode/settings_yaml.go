package agentsmode

import (
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/typed"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// ParseSettings returns what one file sets, without the defaults, and its
// warnings and notes of migration. It reads data as [Load] does, and passes over
// keys that are not ours. Render in package normalize is its inverse.
//
// A near miss of an adapter's name, such as "codex2", is an error unless data
// defines it, or it is among the adapters that other layers define.
func ParseSettings(data []byte, adapters ...Provider) (Settings, diag.List, error) {
	file := overlay.Parse("", data, overlay.Place{OtherAdapters: func() []string { return adapterNames(adapters) }})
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
func (a Adapter) MarshalYAML() (any, error) {
	fields := map[string]any{}
	for name, list := range map[string][]string{
		contract.FieldCommand: a.Command, contract.FieldModelArgs: a.ModelArgs, contract.FieldEffortArgs: a.EffortArgs,
		contract.FieldReadOnlyArgs: a.ReadOnlyArgs, contract.FieldWriteArgs: a.WriteArgs,
	} {
		if list != nil {
			fields[name] = yamlsrc.Texts(list)
		}
	}
	for name, text := range map[string]string{
		contract.FieldVendor: string(a.Vendor), contract.FieldModel: a.Model, contract.FieldOverflowModel: a.OverflowModel,
	} {
		if text != "" {
			fields[name] = yamlsrc.Text(text)
		}
	}
	if a.MaxPromptBytes != 0 {
		fields[contract.FieldMaxPromptBytes] = a.MaxPromptBytes
	}
	return fields, nil
}
