package adapter

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/contract"
)

var claude = Descriptor{
	Name:       contract.Claude,
	Alias:      "claude-code",
	Vendor:     "anthropic",
	LabelKey:   contract.KeyClaudeProfile, // only the codex host has it
	WorkdirKey: contract.KeyClaudeWorkdir,
	TopPin:     contract.Pin{Model: "opus", Effort: "max"},
	Efforts:    contract.Efforts,

	Command:    []string{"claude", "-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"},
	ModelArgs:  []string{"--model", "{model}"},
	EffortArgs: []string{"--effort", "{effort}"},
	// A list flag swallows what follows it, hence the equals signs.
	ReadOnlyArgs: []string{"--permission-mode", "dontAsk", "--tools=Read,Grep,Glob", "--strict-mcp-config", "--safe-mode"},
	WriteArgs:    []string{"--permission-mode", "acceptEdits", "--allowedTools=Bash"},
	ReadGrant:    []string{"--add-dir={project}"},
	WriteGrant:   []string{"--add-dir={project}"},
	SchemaArgs:   []string{"--json-schema", "{schema}"},
	BinVariable:  "CLAUDE_BIN",
	DefaultEnv:   []string{"CLAUDE_CODE_MAX_RETRIES=2"}, // or it takes minutes to report a bad key
	UnsetEnv:     []string{"CLAUDE_CODE_EFFORT_LEVEL"},

	Proven: true,
	Safeguards: []Safeguard{
		// Or an @path in the prompt sends that file, wherever it lies.
		{Env: []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"}},
		// A project's settings and skills can run commands and redirect the API, even from a granted folder.
		{Args: []string{"--setting-sources=user"}, YieldsTo: "--setting-sources"},
		// That drops the project's instructions too. This brings back those at its top, and points to the rest.
		{
			When: Writing | InProject,
			Args: []string{"--add-dir={project}"}, YieldsTo: "--setting-sources",
			Env:  []string{"CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD=1"},
			Note: followInstructions("CLAUDE.md or AGENTS.md"),
		},
	},

	Read: readClaude,
	// It has no command for this. It answers the request that opens a session, and ends with its input.
	Catalog: &Catalog{
		Args: []string{
			"-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
			"--no-session-persistence", "--strict-mcp-config", "--safe-mode", "--setting-sources=user",
		},
		Stdin:   `{"type":"control_request","request_id":"models","request":{"subtype":"initialize"}}` + "\n",
		Read:    readClaudeCatalog,
		Partial: true,
	},

	Install: "install it with `npm install -g @anthropic-ai/claude-code`, or set CLAUDE_BIN",
	SignIn:  "run `claude auth login`, or set a valid ANTHROPIC_API_KEY",
}

// claudeEvent is one value of Claude Code's output. Qwen and Cursor print the same.
type claudeEvent struct {
	Type, Subtype string

	// Of an assistant's message.
	Message struct {
		Model   string
		Content []struct {
			Type, Text, Name string
			Input            json.RawMessage
		}
	}
	ParentTool string `json:"parent_tool_use_id"`
	APIError   string `json:"api_error"`

	// Of a retry.
	RetryStatus int `json:"error_status"`

	// Of the result.
	Result     string
	Object     json.RawMessage `json:"structured_output"`
	StopReason string          `json:"stop_reason"`
	IsError    bool            `json:"is_error"`
	Status     int             `json:"api_error_status"`
	ErrorType  string          `json:"api_error_type"`
	Errors     []string
	Error      struct{ Message string }
	Denials    []struct {
		Tool string `json:"tool_name"`
	} `json:"permission_denials"`
	Cost  float64 `json:"total_cost_usd"`
	Usage struct {
		Input      int `json:"input_tokens"`
		CacheRead  int `json:"cache_read_input_tokens"`
		CacheWrite int `json:"cache_creation_input_tokens"`
		Output     int `json:"output_tokens"`
		// Cursor's names for the same.
		InputTokens, CacheReadTokens, CacheWriteTokens, OutputTokens int
	}
	ModelUsage map[string]struct{ InputTokens, CacheReadInputTokens, CacheCreationInputTokens, OutputTokens int }
}

func readClaude(value json.RawMessage, r *Reply) {
	var e claudeEvent
	if decode(value, &e) {
		e.addTo(r)
	}
}

func (e claudeEvent) addTo(r *Reply) {
	switch {
	case e.Type == "result" || e.Result != "" || e.IsError:
		e.addResult(r)
		e.addUsage(r)
	case e.Type == "assistant":
		e.addMessage(r)
	case e.Subtype == "api_retry":
		r.Retrying = Complaint{Message: "the API refused it", Status: e.RetryStatus}
	case e.Type != "system":
		return
	}
	r.Recognized = true
}

func (e claudeEvent) addMessage(r *Reply) {
	r.CutOff = e.APIError == "max_output_tokens"
	// A subagent does not speak for the run, and a synthetic message is the CLI's own.
	speaks := e.ParentTool == "" && e.Message.Model != "<synthetic>"
	if speaks {
		r.Complete = false
		r.Model = cmp.Or(e.Message.Model, r.Model)
	}
	for _, block := range e.Message.Content {
		switch {
		case block.Type == "text" && speaks:
			r.Say(block.Text)
		case block.Type == "tool_use" && block.Name == "StructuredOutput" && speaks:
			r.Say(string(block.Input)) // the CLI drops one that misses the schema, though it may object
		case block.Type == "tool_use":
			var input toolInput
			decode(block.Input, &input)
			r.use(block.Name, input.subject())
		}
	}
}

func (e claudeEvent) addResult(r *Reply) {
	r.Complete = true
	r.CutOff = r.CutOff || !slices.Contains([]string{"", "end_turn", "stop_sequence", "tool_use"}, e.StopReason)
	for _, denial := range e.Denials {
		r.Deny(denial.Tool)
	}
	if e.IsError || strings.HasPrefix(e.Subtype, "error") || strings.HasPrefix(e.Result, "API Error: ") {
		message := cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Error.Message, e.Subtype, unexplained)
		r.Failure = Complaint{Message: message, Type: e.ErrorType, Status: e.Status}
		r.Messages = slices.DeleteFunc(r.Messages, func(said string) bool { return said == e.Result })
		return
	}
	// The result repeats the last message, if that was printed, and the object repeats the result.
	for _, last := range []string{e.Result, strings.TrimPrefix(string(e.Object), "null")} {
		if !strings.HasSuffix(withoutSpaces(r.Answer()), withoutSpaces(last)) {
			r.Say(last)
		}
	}
}

// addUsage takes the sum over all models if there is one, since the plain usage leaves subagents out.
func (e claudeEvent) addUsage(r *Reply) {
	u := e.Usage
	own := Usage{Input: u.Input + u.CacheRead + u.CacheWrite, Cached: u.CacheRead, Output: u.Output}
	own.add(Usage{Input: u.InputTokens + u.CacheReadTokens + u.CacheWriteTokens, Cached: u.CacheReadTokens, Output: u.OutputTokens})
	var all Usage
	for model, m := range e.ModelUsage {
		input := m.InputTokens + m.CacheReadInputTokens + m.CacheCreationInputTokens
		all.add(Usage{Input: input, Cached: m.CacheReadInputTokens, Output: m.OutputTokens})
		if len(e.ModelUsage) == 1 {
			r.Model = cmp.Or(r.Model, model)
		}
	}
	r.Usage = own
	if all.Input > own.Input {
		r.Usage = all
	}
	r.Usage.CostUSD = e.Cost
}

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }

// readClaudeCatalog reads its menu of models. Each has an alias and a full name.
func readClaudeCatalog(stdout string) ([]Model, bool) {
	var models []Model
	for line := range strings.Lines(stdout) {
		var event struct {
			Response struct {
				Response struct {
					Models []struct{ Value, ResolvedModel string }
				}
			}
		}
		decode([]byte(line), &event) // other lines have no models
		for _, m := range event.Response.Response.Models {
			models = append(models, Model{Name: m.Value}, Model{Name: cmp.Or(m.ResolvedModel, m.Value)})
		}
	}
	return models, len(models) > 0
}
