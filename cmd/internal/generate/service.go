package main

import (
	"encoding/json"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/agentsmode/agents-mode/resolve/service"
)

// serviceSchema reflects one of the service formats, in which other tools may keep fields of their own.
func serviceSchema[T any](title, description string) *jsonschema.Schema {
	var value T
	s := (&jsonschema.Reflector{Anonymous: true, DoNotReference: true, AllowAdditionalProperties: true}).Reflect(value)
	s.Title, s.Description = title, description
	s.Required = slices.DeleteFunc(s.Required, func(name string) bool {
		return slices.Contains([]string{"path", "digest", "diagnosis", "proposedFix"}, name)
	})
	addServiceRules(s)
	return s
}

func nonBlank() *jsonschema.Schema { return &jsonschema.Schema{Type: "string", Pattern: `\S`} }

// addServiceRules goes by a field's name, which means the same in each format.
func addServiceRules(s *jsonschema.Schema) {
	for name, field := range s.Properties.FromOldest() {
		switch name {
		case "version":
			field.Const = json.Number("1")
		case "id":
			field.Pattern, field.MaxLength = `^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$`, pointer(200)
		case "mode":
			field.Enum = []any{service.ModeReadOnly, service.ModeBoundedWrite}
		case "status":
			field.Enum = []any{service.StatusPass, service.StatusBlock, service.StatusNeedsFounder, service.StatusFailed}
		case "decisionAuthority":
			field.Const = "oscar-only"
		case "executionAuthority":
			field.Const = "orchestration-service"
		case "oscarDecision":
			s.Properties.Set(name, &jsonschema.Schema{Type: "object", Description: "What the lead has decided."})
		case "label", "purpose", "style", "preferredModelClass", "fallback", "serviceId", "serviceLabel", "runDir", "objective":
			*field = *nonBlank()
		case "digest", "diagnosis", "proposedFix":
			s.Properties.Set(name, &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "string"}, {Type: "null"}}})
		case "execution", "run", "resultContract":
			addServiceRules(field)
		case "allowedWriteScopes", "allowedWrites":
			field.Description = "Paths or globs from the project's root: none if read-only, and otherwise some."
			field.Items = nonBlank()
			field.Items.Not = &jsonschema.Schema{Pattern: `^/|^.:|[\\\x00-\x1f\x7f]|(^|/)\.(\.|[gG][iI][tT])(/|$)`}
			s.If = having("mode", &jsonschema.Schema{Const: service.ModeReadOnly})
			s.Then, s.Else = having(name, &jsonschema.Schema{MaxItems: pointer(0)}), having(name, &jsonschema.Schema{MinItems: pointer(1)})
		default:
			if field.Type == "array" {
				field.Items = nonBlank()
			}
		}
	}
}

func having(name string, field *jsonschema.Schema) *jsonschema.Schema {
	s := &jsonschema.Schema{Properties: jsonschema.NewProperties(), Required: []string{name}}
	s.Properties.Set(name, field)
	return s
}

func declarationSchema() ([]byte, error) {
	s := serviceSchema[service.Declaration]("Service declaration", "A kind of chore, and where it may ever write. The file is named <id>.json.")
	s.Properties.Delete("path") // where it was found, which is no field of the file
	return marshal(s)
}

func packetSchema() ([]byte, error) {
	return marshal(serviceSchema[service.Packet]("Service packet", "One chore, and all that its executor may write."))
}

func resultSchema() ([]byte, error) {
	s := serviceSchema[service.Result]("Service result", "What came of a packet.")
	for name, field := range s.Properties.FromOldest() {
		if field.Type == "array" {
			s.Properties.Set(name, &jsonschema.Schema{Description: "A list, usually of text, or one text.", AnyOf: []*jsonschema.Schema{{Type: "array"}, {Type: "string"}}})
		}
	}
	s.If = having("status", &jsonschema.Schema{Const: service.StatusPass})
	s.Else = &jsonschema.Schema{AllOf: []*jsonschema.Schema{having("diagnosis", nonBlank()), having("proposedFix", nonBlank())}}
	return marshal(s)
}
