package adapter

import (
	"cmp"
	"encoding/json"
)

var copilot = Descriptor{
	Name:      "copilot",
	Marker:    "COPILOT_CLI",
	Latecomer: true,

	Command:      []string{"copilot", "--no-auto-update", "--no-ask-user", "--output-format", "json"},
	ModelArgs:    []string{"--model", "{model}"},
	EffortArgs:   []string{"--reasoning-effort", "{effort}"},
	ReadOnlyArgs: []string{"--available-tools=view,grep,glob,rg"},
	WriteArgs:    []string{"--allow-all-tools"},
	ReadGrant:    []string{"--add-dir", "{project}"},
	WriteGrant:   []string{"--add-dir", "{project}"},

	Read: readCopilot,

	Install: "install it with `npm install -g @github/copilot`",
	SignIn:  "run `copilot login`, or set a valid COPILOT_GITHUB_TOKEN",
}

type copilotEvent struct {
	Type string
	Data struct {
		Content, Message, ErrorType string
		StatusCode                  int
	}
}

func readCopilot(value json.RawMessage, r *Reply) {
	var e copilotEvent
	if !decode(value, &e) || e.Type == "" {
		return
	}
	r.Recognized = true
	switch data := e.Data; e.Type {
	case "assistant.message":
		r.Say(data.Content)
	case "session.error":
		r.Failure = Complaint{Message: cmp.Or(data.Message, unexplained), Type: data.ErrorType, Status: data.StatusCode}
	case "result":
		r.Complete = true
	}
}
