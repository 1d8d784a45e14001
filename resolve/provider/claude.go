package provider

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/answer"
)

// claudeEvent is one object of Claude Code's output. Qwen and Cursor print the same.
type claudeEvent struct {
	Type, Subtype string

	// Of an assistant's message.
	Message struct {
		Model   string
		Content []struct{ Type, Text string }
	}
	ParentTool string `json:"parent_tool_use_id"`
	APIError   string `json:"api_error"`

	// Of a retry.
	RetryStatus int `json:"error_status"`

	// Of the result.
	Result     string
	StopReason string `json:"stop_reason"`
	IsError    bool   `json:"is_error"`
	Status     int    `json:"api_error_status"`
	ErrorType  string `json:"api_error_type"`
	Errors     []string
	Error      struct{ Message string }
	Usage      usage
	Denials    []struct {
		Tool string `json:"tool_name"`
	} `json:"permission_denials"`
}

// readClaude reads a stream of events, a list of them, or just the result.
func readClaude(stdout string) reply {
	var r reply
	for raw := range jsonValues(stdout) {
		var e claudeEvent
		if decode(raw, &e) {
			e.addTo(&r)
		}
	}
	return r
}

func (e claudeEvent) addTo(r *reply) {
	switch {
	case e.Type == "result" || e.Result != "" || e.IsError:
		e.addResultTo(r)
	case e.Type == "assistant":
		e.addMessageTo(r)
	case e.Subtype == "api_retry":
		r.retrying = complaint("the API refused it", "", e.RetryStatus)
	case e.Type != "system":
		return
	}
	r.format = formatOwn
}

func (e claudeEvent) addMessageTo(r *reply) {
	r.cutOff = e.APIError == "max_output_tokens"
	// A subagent does not speak for the run, and a synthetic message is the CLI's own.
	if e.ParentTool != "" || e.Message.Model == "<synthetic>" {
		return
	}
	r.complete, r.retrying = false, ""
	for _, block := range e.Message.Content {
		if block.Type == "text" {
			r.say(block.Text)
		}
	}
}

func (e claudeEvent) addResultTo(r *reply) {
	r.complete = true
	r.tokens = e.Usage.tokens()
	r.cutOff = r.cutOff || !slices.Contains([]string{"", "end_turn", "stop_sequence", "tool_use"}, e.StopReason)
	for _, denial := range e.Denials {
		r.deny(denial.Tool)
	}
	if e.IsError || strings.HasPrefix(e.Subtype, "error") || strings.HasPrefix(e.Result, "API Error: ") {
		message := cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Error.Message, e.Subtype, "it reported an error")
		r.failure = complaint(message, e.ErrorType, e.Status)
		r.messages = slices.DeleteFunc(r.messages, func(said string) bool { return said == e.Result })
		if reading := answer.Read(e.Result, answer.Rules{}); !reading.Objects() || reading.GivesUp {
			return
		}
	}
	// The result repeats the last message, if that was printed.
	if !strings.HasSuffix(withoutSpaces(r.answer()), withoutSpaces(e.Result)) {
		r.say(e.Result)
	}
}

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }
