package adapter

import (
	"cmp"
	"encoding/json"
	"strings"
)

// copilot is not proven, since the user's own hooks run on every route, with no switch to stop that.
var copilot = Descriptor{
	Name:      "copilot",
	Marker:    "COPILOT_CLI",
	Latecomer: true,

	// Only the stream has the start of an answer that reached the limit on output.
	Command:      []string{"copilot", "--no-auto-update", "--no-ask-user", "--output-format", "json", "--stream", "on"},
	ModelArgs:    []string{"--model", "{model}"},
	EffortArgs:   []string{"--reasoning-effort", "{effort}"},
	ReadOnlyArgs: []string{"--available-tools=view,grep,glob,rg"},
	WriteArgs:    []string{"--allow-all-tools"},
	ReadGrant:    []string{"--add-dir", "{project}"},
	WriteGrant:   []string{"--add-dir", "{project}"},
	UsageArgs:    []string{"--usage-output-file", "{usageFile}"},

	Safeguards: []Safeguard{
		// Each of these makes it obey a project that the user has not trusted. The first reaches a granted folder too.
		{Env: []string{
			"COPILOT_ALLOW_ALL=false",
			"GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=false",
			"GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP=false",
			"GITHUB_COPILOT_PROMPT_MODE_EXTENSIONS=false",
		}},
		// An instruction file may be a link to any file.
		{When: Reading, Args: []string{"--no-custom-instructions"}, YieldsTo: "--no-custom-instructions"},
		{When: Writing | KeptOut, Note: followInstructions("AGENTS.md or .github/copilot-instructions.md")},
	},
	// The user may have trusted the project, but not the change under review.
	ProjectSettings: []string{
		".github/hooks", ".github/copilot", ".github/extensions", ".github/lsp.json", ".github/mcp.json", ".mcp.json",
		".claude/settings.json", ".claude/settings.local.json",
	},

	Read: readCopilot,
	Catalog: &Catalog{
		Args:     []string{"--no-auto-update", "help", "config"},
		Read:     readCopilotCatalog,
		VoidedBy: "COPILOT_PROVIDER_BASE_URL",
	},

	Install: "install it with `npm install -g @github/copilot`",
	SignIn:  "run `copilot login`, or set a valid COPILOT_GITHUB_TOKEN",
}

type copilotEvent struct {
	Type    string
	AgentID string // of a subagent
	Data    struct {
		// Of a message, or a piece of one.
		Content, DeltaContent, Model string

		// Of a tool.
		ToolCallID, ToolName string
		Arguments            toolInput
		Error                struct{ Code string }

		// Of a failure.
		Message, ErrorMessage, ErrorType string
		StatusCode                       int
	}

	// Of the usage file.
	ModelMetrics map[string]struct {
		Usage struct{ InputTokens, CacheReadTokens, OutputTokens int }
	}
}

// copilotState is what one of Copilot's events leaves for a later one.
type copilotState struct {
	streamed []byte            // of the message that is coming in
	answered bool              // this turn has had its message
	tools    map[string]string // the name of each running tool, by the call's id
}

func readCopilot(value json.RawMessage, r *Reply) {
	var e copilotEvent
	if !decode(value, &e) {
		return
	}
	for _, model := range e.ModelMetrics {
		u := model.Usage
		r.Usage.add(Usage{Input: u.InputTokens, Cached: u.CacheReadTokens, Output: u.OutputTokens})
	}
	if e.Type == "" {
		return
	}
	r.Recognized = true
	e.addTool(r)
	if e.AgentID == "" { // a subagent does not speak for the run
		e.addTurn(r)
	}
}

func (e copilotEvent) addTool(r *Reply) {
	switch data, state := e.Data, &r.copilot; e.Type {
	case "tool.execution_start":
		if state.tools == nil {
			state.tools = map[string]string{}
		}
		state.tools[data.ToolCallID] = data.ToolName
		r.use(data.ToolName, data.Arguments.subject())
	case "tool.execution_complete":
		if data.Error.Code == "denied" {
			r.Deny(cmp.Or(state.tools[data.ToolCallID], "that it asked for"))
		}
		delete(state.tools, data.ToolCallID)
	}
}

// addTurn follows the turns, each of which is one answer of the model.
//
// Copilot never says that an answer was cut off. It ends the turn with no message, asks the model to go on, and
// after two such turns prints the last piece as if it were all. So no answer is whole after a turn with no
// message, unless the model goes back to its tools.
func (e copilotEvent) addTurn(r *Reply) {
	switch data, state := e.Data, &r.copilot; e.Type {
	case "assistant.turn_start":
		r.Complete = false
		state.answered = false
	case "assistant.message_delta":
		state.streamed = append(state.streamed, data.DeltaContent...)
	case "assistant.message":
		state.streamed = nil
		state.answered = true
		r.Retrying = Complaint{}
		r.Model = cmp.Or(data.Model, r.Model)
		r.Say(data.Content)
	case "tool.execution_start":
		r.CutOff = false
	case "assistant.turn_end":
		r.CutOff = r.CutOff || !state.answered
		r.Say(string(state.streamed))
		state.streamed = nil
	case "model.call_failure":
		state.streamed = nil
		message := cmp.Or(data.ErrorMessage, unexplained)
		r.Retrying = Complaint{Message: message, Type: data.ErrorType, Status: data.StatusCode}
	case "session.error":
		r.CutOff = false
		r.Failure = e.failure(r.Retrying)
	case "result":
		r.Complete = true
	}
}

// failure prefers the API's name for an error to Copilot's own, which is coarser.
func (e copilotEvent) failure(last Complaint) Complaint {
	data := e.Data
	message := cmp.Or(data.Message, unexplained)
	c := Complaint{Message: message, Type: cmp.Or(last.Type, data.ErrorType), Status: data.StatusCode}
	if strings.Contains(c.Message, "prompt budget") || strings.Contains(c.Message, "prompt as too long") {
		c.Type = tooLong
	}
	return c
}

// readCopilotCatalog reads the quoted names that its help lists below the setting "model".
func readCopilotCatalog(help string) ([]Model, bool) {
	_, section, _ := strings.Cut(help, "`model`:")
	_, items, _ := strings.Cut(section, "\n")
	var models []Model
	for line := range strings.Lines(items) {
		name, isItem := strings.CutPrefix(strings.TrimSpace(line), `- "`)
		if !isItem {
			break
		}
		models = append(models, Model{Name: strings.TrimSuffix(name, `"`)})
	}
	if len(models) == 0 {
		return nil, false
	}
	return append(models, Model{Name: "auto"}), true
}
