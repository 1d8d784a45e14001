package mcpserver

import (
	"encoding/json"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// outputSchema allows each of a tool's shapes, and a failure: some clients hold an error to the schema too.
func outputSchema(shapes ...*jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", AnyOf: append(shapes, shapeOf[failure]())}
}

// shapeOf returns the schema of T's JSON.
func shapeOf[T any]() *jsonschema.Schema {
	anyValue := &jsonschema.Schema{Description: "any JSON value"}
	shape, err := jsonschema.For[T](&jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): anyValue},
	})
	if err != nil {
		panic(err) // results are plain data
	}
	allowMoreFields(shape)
	return shape
}

// allowMoreFields opens each struct, since later releases may add fields.
func allowMoreFields(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if s.Properties != nil {
		s.AdditionalProperties = nil
	}
	for _, field := range s.Properties {
		allowMoreFields(field)
	}
	allowMoreFields(s.Items)
	allowMoreFields(s.AdditionalProperties)
}
