package adapter

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/agentsmode/agents-mode/internal/contract"
)

var gemini = Descriptor{
	Name:    contract.Gemini,
	Vendor:  "google",
	Example: true,

	Command:   []string{"gemini", "--skip-trust", "-o", "json"},
	ModelArgs: []string{"-m", "{model}"},
	// The list replaces the user's tools.allowed, which would let it write. A policy file can still allow a tool.
	ReadOnlyArgs: []string{"--approval-mode", "default", "--allowed-tools=read_file"},
	WriteArgs:    []string{"--approval-mode", "auto_edit"},
	ReadGrant:    []string{"--include-directories", "{project}"},
	WriteGrant:   []string{"--include-directories", "{project}"},

	Safeguards: []Safeguard{
		noAttachments,
		{When: Reading, Args: []string{"--allowed-mcp-server-names=none"}, YieldsTo: "--allowed-mcp-server-names"},
		{When: Reading, Args: []string{"--extensions=none"}, YieldsTo: "--extensions"},
	},
	ProjectSettings: []string{".gemini", ".env"},

	Read: readGemini,

	Install: "install it with `npm install -g @google/gemini-cli`",
	SignIn:  "run `gemini` once to sign in, or set a valid GEMINI_API_KEY",
}

type geminiResult struct {
	Response *string
	Error    *struct {
		Type, Message string
		Code          int
	}
	Stats struct {
		Models map[string]struct {
			Tokens struct{ Prompt, Cached, Candidates, Thoughts int }
		}
	}
}

func readGemini(value json.RawMessage, r *Reply) {
	var result geminiResult
	if !decode(value, &result) || result.Response == nil && result.Error == nil {
		return
	}
	r.Recognized, r.Complete = true, true
	if result.Response != nil {
		r.Say(*result.Response)
	}
	// An empty answer is no failure of the CLI.
	if e := result.Error; e != nil && (e.Type != "INVALID_STREAM" || !strings.Contains(e.Message, "empty response")) {
		r.Failure = Complaint{Message: cmp.Or(e.Message, e.Type, unexplained), Status: e.Code}
	}
	for name, model := range result.Stats.Models {
		t := model.Tokens
		r.Usage.add(Usage{Input: t.Prompt, Cached: t.Cached, Output: t.Candidates + t.Thoughts})
		if len(result.Stats.Models) == 1 {
			r.Model = name
		}
	}
}
