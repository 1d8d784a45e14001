package adapter

import "github.com/agentsmode/agents-mode/internal/contract"

var cursor = Descriptor{
	Name:   contract.Cursor,
	Marker: "CURSOR_AGENT",

	Command:      []string{"cursor-agent", "-p", "--trust", "--output-format", "json"},
	ModelArgs:    []string{"--model", "{model}"},
	ReadOnlyArgs: []string{"--mode", "ask"},
	WriteArgs:    []string{"--force"},
	ReadGrant:    []string{"--workspace", "{project}"},
	WriteGrant:   []string{"--workspace", "{project}"},

	Read: readClaude, // the same format

	Install: "install the Cursor CLI, so that cursor-agent is on PATH",
	SignIn:  "run `cursor-agent login`, or set a valid CURSOR_API_KEY",
}
