package provider

import (
	"cmp"
	"strings"
)

// readText reads the output of a wrapper or of a user's adapter, which is the answer itself.
func readText(stdout string) reply {
	r := reply{format: formatText}
	r.say(stdout)
	return r
}

type geminiResult struct {
	Response *string
	Error    *struct {
		Type, Message string
		Code          int
	}
	Stats struct {
		Models map[string]struct {
			Tokens struct{ Prompt, Candidates int }
		}
	}
}

func readGemini(stdout string) reply {
	var r reply
	for raw := range jsonValues(stdout) {
		var result geminiResult
		if decode(raw, &result) && (result.Response != nil || result.Error != nil) {
			result.addTo(&r)
		}
	}
	return r
}

func (g geminiResult) addTo(r *reply) {
	r.format, r.complete = formatOwn, true
	if g.Response != nil {
		r.say(*g.Response)
	}
	// An empty answer is no failure of the CLI.
	if e := g.Error; e != nil && (e.Type != "INVALID_STREAM" || !strings.Contains(e.Message, "empty response")) {
		r.failure = complaint(cmp.Or(e.Message, e.Type, "it reported an error"), "", e.Code)
	}
	for _, model := range g.Stats.Models {
		r.tokens.Input += model.Tokens.Prompt
		r.tokens.Output += model.Tokens.Candidates
	}
}

type openCodeEvent struct {
	Type string
	Part struct {
		Text, Reason, Tool string
		Tokens             Tokens
		State              struct{ Error string }
	}
	Error struct {
		Name string
		Data struct {
			Message    string
			StatusCode int
		}
	}
}

// readOpenCode reads JSON Lines.
func readOpenCode(stdout string) reply {
	var r reply
	for raw := range jsonValues(stdout) {
		var e openCodeEvent
		if decode(raw, &e) && e.Type != "" {
			e.addTo(&r)
		}
	}
	return r
}

func (e openCodeEvent) addTo(r *reply) {
	r.format = formatOwn
	switch e.Type {
	case "step_start":
		r.complete = false
	case "text":
		r.say(e.Part.Text)
	case "tool_use":
		if strings.Contains(e.Part.State.Error, "permission") || strings.Contains(e.Part.State.Error, "prevents you") {
			r.deny(e.Part.Tool)
		}
	case "step_finish":
		// It also exits with 0 after a cut-off, or a refused permission.
		r.complete = true
		r.cutOff = e.Part.Reason != "stop"
		r.tokens.Input += e.Part.Tokens.Input
		r.tokens.Output += e.Part.Tokens.Output
	case "error":
		r.cutOff = false
		r.failure = complaint(cmp.Or(e.Error.Data.Message, e.Error.Name, "it reported an error"), "", e.Error.Data.StatusCode)
	}
}
