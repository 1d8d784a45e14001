package schema

import _ "embed"

var (
	//go:embed service-declaration.schema.json
	declaration string
	//go:embed service-packet.schema.json
	packet string
	//go:embed service-result.schema.json
	result string
)

// Declaration returns the schema of a service's declaration, in draft 2020-12.
func Declaration() []byte { return []byte(declaration) }

// Packet returns the schema of a service's packet, in draft 2020-12.
func Packet() []byte { return []byte(packet) }

// Result returns the schema of a service's result, in draft 2020-12.
func Result() []byte { return []byte(result) }
