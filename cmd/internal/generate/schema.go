package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
)

// settingsSchema takes the structure from the structs, and the rules from the contract.
func settingsSchema() ([]byte, error) {
	reflector := jsonschema.Reflector{Anonymous: true, DoNotReference: true, RequiredFromJSONSchemaTags: true}
	root := reflector.Reflect(agentsmode.Settings{})
	root.Title = "agents-mode"
	root.Description = "One layer of an agents-mode policy. A key that is absent or null is left to the layers below."
	root.AdditionalProperties = nil // other tools may keep their keys here
	root.Definitions = jsonschema.Definitions{}
	if err := (enricher{root.Definitions}).fields(root, contract.Keys); err != nil {
		return nil, err
	}
	for _, name := range contract.RetiredKeys {
		root.Properties.Set(name, retired(&jsonschema.Schema{}, "This key is retired."))
	}
	allowNull(root) // a file of nothing but comments
	return marshal(root)
}

// marshal writes a schema for people to read, with "<" and ">" as they are.
func marshal(s *jsonschema.Schema) ([]byte, error) {
	out, err := json.MarshalIndent(s, "", "  ")
	// Schema's own MarshalJSON escapes them, whatever an encoder is told.
	out = bytes.ReplaceAll(out, []byte(`\u003c`), []byte("<"))
	out = bytes.ReplaceAll(out, []byte(`\u003e`), []byte(">"))
	return append(out, '\n'), err
}

// enricher walks a reflected schema and the contract in step.
type enricher struct{ defs jsonschema.Definitions }

func (e enricher) fields(s *jsonschema.Schema, keys []contract.Key) error {
	if got, want := slices.Collect(s.Properties.KeysFromOldest()), contract.Names(keys); !slices.Equal(got, want) {
		return fmt.Errorf("the struct has the fields %q, but the contract has %q", got, want)
	}
	for _, key := range keys {
		field := s.Properties.Value(key.Name)
		if err := e.value(field, &key.Shape); err != nil {
			return fmt.Errorf("%s: %w", key.Name, err)
		}
		field.Description = key.Doc
		if key.Default != "" {
			field.Default = key.Default
			if key.Kind == contract.Bool {
				field.Default = key.Default == "true"
			}
		}
		if key.Name == contract.FieldCommand {
			field.MinItems = pointer(1)
			field.PrefixItems = []*jsonschema.Schema{text("^[^-\\x00][^\\x00]*$", "Start with the executable.")}
			field.PrefixItems[0].Minimum = "0"
		}
	}
	return nil
}

// value enriches the schema of a key's or an entry's value.
func (e enricher) value(s *jsonschema.Schema, shape *contract.Shape) (err error) {
	switch {
	case shape.Kind == contract.Record && s.Properties != nil:
		err = e.fields(s, shape.Fields)
	case shape.Kind == contract.Map && s.Properties == nil && s.Type == "object":
		err = e.entries(s, shape)
	case shape.IsList() && s.Type == "array":
		s.Items = item(shape)
	case shape.Depth() == 0 && !shape.IsList() && s.Type != "object" && s.Type != "array":
		*s = *scalar(shape)
	default:
		return fmt.Errorf("the struct has a field of type %s, which the contract's shape does not fit", s.Type)
	}
	allowNull(s)
	return err
}

// definitionNames names a map's values, by the kinds of its names and of its values.
var definitionNames = map[[2]contract.Kind]string{
	{contract.ProfileName, contract.Map}:     "profile",
	{contract.LaneName, contract.Candidates}: "order",
	{contract.LaneName, contract.Count}:      "count",
	{contract.ReviewLane, contract.Record}:   "requirement",
	{contract.Enum, contract.Record}:         "tierRoute",
	{contract.AgentName, contract.Enum}:      "effort",
	{contract.AdapterName, contract.Record}:  "adapter",
}

func (e enricher) entries(s *jsonschema.Schema, shape *contract.Shape) error {
	elem := s.AdditionalProperties
	if err := e.value(elem, shape.Elem); err != nil {
		return err
	}
	name := definitionNames[[2]contract.Kind{shape.Names.Kind, shape.Elem.Kind}]
	if _, taken := e.defs[name]; taken || name == "" {
		return errors.New("its values need a name of their own in definitionNames")
	}
	e.defs[name] = elem
	ref := func(doc string) *jsonschema.Schema {
		return &jsonschema.Schema{Ref: "#/$defs/" + name, Description: doc}
	}

	// Editors complete the names under "properties".
	s.Properties, s.AdditionalProperties = jsonschema.NewProperties(), jsonschema.FalseSchema
	for _, name := range shape.Names.Values {
		s.Properties.Set(name, ref(contract.ProfileDocs[name]))
	}
	if shape.Names.Kind != contract.Enum {
		s.AdditionalProperties, s.PropertyNames = ref(""), nameRule(shape.Names.Kind)
	}
	switch shape.Names.Kind {
	case contract.ProfileName:
		// Beside the rules of any profile, a shipped one takes fewer candidates.
		order := &jsonschema.Schema{Items: shippedCandidate()}
		e.defs["shippedProfile"] = &jsonschema.Schema{AdditionalProperties: order}
		for _, name := range contract.Profiles {
			s.Properties.Value(name).AllOf = []*jsonschema.Schema{{Ref: "#/$defs/shippedProfile"}}
		}
		s.Properties.Set(contract.RetiredProfile, retired(&jsonschema.Schema{}, "This profile is retired."))
	case contract.LaneName:
		for _, lane := range contract.Lanes {
			s.Properties.Set(lane.Name, ref(lane.Doc))
		}
		for _, lane := range contract.RetiredLanes {
			// Beside a bare $ref, yaml-language-server overlooks doNotSuggest.
			s.Properties.Set(lane.Name, retired(&jsonschema.Schema{AllOf: []*jsonschema.Schema{ref("")}}, retiredLane(lane)))
		}
	case contract.ReviewLane:
		for _, lane := range contract.ReviewLanes() {
			s.Properties.Set(lane, ref(contract.Lanes[contract.LaneIndex(lane)].Doc))
		}
	case contract.AdapterName:
		for _, name := range adapter.Names() {
			s.Properties.Set(name, ref("a built-in adapter"))
		}
	case contract.AgentName:
		for _, group := range contract.Roles {
			for _, name := range group.Names {
				s.Properties.Set(name, ref("a built-in "+group.Family+" role"))
			}
		}
	}
	return nil
}

func retiredLane(lane contract.RetiredLane) string {
	if lane.Successor == "" {
		return "This lane is retired."
	}
	return "This lane is now " + lane.Successor + "."
}

// retired marks what old files hold. It sets no deprecationMessage, which
// yaml-language-server would show as an error.
func retired(s *jsonschema.Schema, why string) *jsonschema.Schema {
	s.Deprecated = true
	s.Description = why + " Run `agentsmode normalize` to update the file."
	setExtra(s, "doNotSuggest", true)
	return s
}

// allowNull lets a value be unset.
func allowNull(s *jsonschema.Schema) {
	switch {
	case s.Enum != nil:
		s.Enum = append(s.Enum, nil)
	case s.AnyOf != nil:
		allowNull(s.AnyOf[0])
	case s.Else != nil:
		allowNull(s.Else)
	default:
		types, _ := s.Extras["type"].([]string)
		setTypes(s, append(append(types, strings.Fields(s.Type)...), "null")...)
	}
}

// setTypes goes through Extras, since Schema.Type holds only one.
func setTypes(s *jsonschema.Schema, types ...string) {
	s.Type = ""
	setExtra(s, "type", types)
}

func pointer(n uint64) *uint64 { return &n }

func setExtra[T bool | string | []string](s *jsonschema.Schema, keyword string, value T) {
	if s.Extras == nil {
		s.Extras = map[string]any{}
	}
	s.Extras[keyword] = value
}
