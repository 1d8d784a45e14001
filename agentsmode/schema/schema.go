// Package schema holds the JSON Schema of agents-mode files, for editors and validators.
//
// The schema describes the canonical spelling. The loader also reads looser
// ones, such as "yes" for true, and it alone decides whether a file is valid.
package schema

import _ "embed"

//go:embed agents-mode.schema.json
var settings string

// Config returns the schema of one .agents-mode.yaml file, in draft 2020-12.
// The bytes are the caller's own.
func Config() []byte { return []byte(settings) }
