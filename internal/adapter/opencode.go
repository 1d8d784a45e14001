package adapter

import (
	"cmp"
	"encoding/json"
	"strings"
)

var openCode = Descriptor{
	Name:   "opencode",
	Marker: "OPENCODE",

	Command:     []string{"opencode", "run", "--format", "json"},
	ModelArgs:   []string{"-m", "{model}"},
	EffortArgs:  []string{"--variant", "{effort}"},
	ReadGrant:   []string{"--dir", "{project}"},
	WriteGrant:  []string{"--dir", "{project}"},
	GrantEnters: true,

	Safeguards: []Safeguard{
		{When: Reading, Env: []string{`OPENCODE_PERMISSION={"edit":"deny","bash":"deny"}`}},
		{When: Reading | KeptOut, Env: []string{
			`OPENCODE_PERMISSION={"edit":"deny","bash":"deny","external_directory":{"{escapedProject}/*":"allow"}}`,
		}},
		{
			When:       Writing | KeptOut,
			DefaultEnv: []string{`OPENCODE_PERMISSION={"external_directory":{"{escapedProject}/*":"allow"}}`},
			Note:       followInstructions("AGENTS.md"),
		},
	},
	// It loads a project's plugins despite --pure and OPENCODE_DISABLE_PROJECT_CONFIG.
	ProjectSettings: []string{".opencode", "opencode.json", "opencode.jsonc"},

	Read: readOpenCode,

	Install: "install it with `npm install -g opencode-ai`",
	SignIn:  "run `opencode auth login`",
}

type openCodeEvent struct {
	Type string
	Part struct {
		Text, Reason, Tool string
		Cost               float64
		Tokens             struct {
			Input, Output, Reasoning int
			Cache                    struct{ Read, Write int }
		}
		State struct {
			Input toolInput
			Error string
		}
	}
	Error struct {
		Name string
		Data struct {
			Message    string
			StatusCode int
		}
	}
}

func readOpenCode(value json.RawMessage, r *Reply) {
	var e openCodeEvent
	if !decode(value, &e) || e.Type == "" {
		return
	}
	r.Recognized = true
	switch part := e.Part; e.Type {
	case "step_start":
		r.Complete = false
	case "text":
		r.Say(part.Text)
	case "tool_use":
		r.use(part.Tool, part.State.Input.subject())
		if strings.Contains(part.State.Error, "permission") || strings.Contains(part.State.Error, "prevents you") {
			r.Deny(part.Tool)
		}
	case "step_finish":
		// It also exits with 0 after a cut-off, or a refused permission.
		r.Complete = true
		r.CutOff = part.Reason != "stop"
		t := part.Tokens
		r.Usage.add(Usage{Input: t.Input + t.Cache.Read + t.Cache.Write, Cached: t.Cache.Read, Output: t.Output + t.Reasoning, CostUSD: part.Cost})
	case "error":
		r.CutOff = false
		r.Failure = Complaint{Message: cmp.Or(e.Error.Data.Message, e.Error.Name, unexplained), Status: e.Error.Data.StatusCode}
	}
}
