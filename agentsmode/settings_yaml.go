package agentsmode

import (
	"maps"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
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
	file := overlay.Parse("", data, placeAmong(adapters))
	if err := file.Diags.Err(); err != nil {
		return Settings{}, nil, err
	}
	var s Settings
	s.store(file.Leaves)
	return s, file.Diags, nil
}

// UnmarshalYAML lets goccy/go-yaml and yaml.v3 decode into s. It sets the leaves
// that the YAML has, with the spellings and the checks of [Settings.Set], and
// migrates old forms. Other programs' keys are passed over, but a near miss of
// one of ours is an error. An error changes nothing, and names the key; for
// its line too, use [ParseSettings].
func (s *Settings) UnmarshalYAML(unmarshal func(any) error) error {
	root, err := yamlsrc.Unmarshal(unmarshal)
	if err != nil {
		return err
	}
	if root.Kind != yamlsrc.Map && root.Kind != yamlsrc.Null {
		return diag.Errorf(diag.CodeWrongShape, "settings are a map, not %s", root.Kind).
			WithRemedy(`write each one as "key: value"`)
	}
	file := overlay.DecodeValue("", root, placeAmong(slices.Collect(maps.Keys(s.Adapters))))
	if err := file.StrictErr(); err != nil {
		return err
	}
	s.store(file.Leaves)
	return nil
}

// MarshalYAML lets goccy/go-yaml and yaml.v3 encode the fields of s that are set.
// An invalid value is an error. For a canonical file, use Render in package normalize.
func (s Settings) MarshalYAML() (any, error) {
	file := overlay.DecodeValue("", typed.Node(&s), overlay.Place{})
	if err := file.StrictErr(); err != nil {
		return nil, err
	}
	return typed.Plain(file.Leaves), nil
}

func (s *Settings) store(leaves []overlay.Leaf) {
	for _, leaf := range leaves {
		typed.Store(s, leaf)
	}
}

// placeAmong is the place of a layer whose neighbours define adapters.
func placeAmong(adapters []Provider) overlay.Place {
	return overlay.Place{OtherAdapters: func() []string { return adapterNames(adapters) }}
}
