package adapter

import (
	"encoding/json"

	"github.com/agentsmode/agents-mode/internal/contract"
)

var qwen = Descriptor{
	Name:    contract.Qwen,
	Example: true,

	Command:   []string{"qwen", "-o", "json"},
	ModelArgs: []string{"-m", "{model}"},
	// Plan mode alone yields to the user's permissions.allow, which can also name tools that this list does not.
	ReadOnlyArgs: []string{"--approval-mode", "plan", "--exclude-tools=write_file,edit,notebook_edit,run_shell_command"},
	WriteArgs:    []string{"--approval-mode", "auto-edit"},
	ReadGrant:    []string{"--add-dir", "{project}"},
	WriteGrant:   []string{"--add-dir", "{project}"},

	Safeguards: []Safeguard{
		noAttachments,
		// No hooks, extensions or MCP servers.
		{When: Reading, Args: []string{"--safe-mode"}, YieldsTo: "--safe-mode"},
		{When: Writing | KeptOut, Note: followInstructions("QWEN.md or AGENTS.md")},
	},
	ProjectSettings: []string{".qwen", ".env"},

	Read: readQwen,

	Install: "install it with `npm install -g @qwen-code/qwen-code`",
	SignIn:  "run `qwen` once to sign in, or set a valid API key",
}

// readQwen reads Claude's format, but its count of input tokens already holds the cached ones.
func readQwen(value json.RawMessage, r *Reply) {
	var e claudeEvent
	if decode(value, &e) {
		e.Usage.Input -= e.Usage.CacheRead
		e.addTo(r)
	}
}
