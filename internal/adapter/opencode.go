package adapter

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// openCode is not proven, since the user's plugins run on every route, and can add tools or change its rules.
var openCode = Descriptor{
	Name:   "opencode",
	Marker: "OPENCODE",

	// With no title, it sends the whole prompt to a second model to get one, and leaves that out of its usage.
	Command:     []string{"opencode", "run", "--format", "json", "--title", "agentsmode"},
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
		// A user's own OPENCODE_CONFIG_CONTENT may name their provider, so it stays.
		{When: Reading, DefaultEnv: []string{openCodeReader("")}},
		{When: Reading | KeptOut, DefaultEnv: []string{
			openCodeReader(`,"external_directory*":{"{escapedProject}/*":"allow"}`),
		}},
		// An instruction file may be a link to any file.
		{When: Reading, Env: []string{"OPENCODE_DISABLE_PROJECT_CONFIG=1"}},
		{
			When:       Writing | KeptOut,
			DefaultEnv: []string{`OPENCODE_PERMISSION={"external_directory":{"{escapedProject}/*":"allow"}}`},
			Note:       followInstructions("AGENTS.md"),
		},
	},
	// It loads a project's plugins despite --pure and OPENCODE_DISABLE_PROJECT_CONFIG.
	ProjectSettings: []string{".opencode", "opencode.json", "opencode.jsonc"},
	GitFiles:        []string{"opencode"},

	Read: readOpenCode,
	Catalog: &Catalog{
		Args:         []string{"models", "--verbose"},
		Read:         readOpenCodeCatalog,
		VagueError:   "Unexpected server error",
		DropsEfforts: true,
	},

	Install: "install it with `npm install -g opencode-ai`",
	SignIn:  "run `opencode auth login`",
}

// openCodeReader returns the variable that takes from OpenCode's standard agent its tools that write, its
// subagents, and the tools of MCP servers, whose names have an underscore. Any more rules follow those.
//
// An agent's rules beat OPENCODE_PERMISSION, and of them the last that matches holds. A key that the user
// has too would keep its place in their order. The stars make new keys, which go last.
func openCodeReader(more string) string {
	return `OPENCODE_CONFIG_CONTENT={"default_agent":"build","agent":{"build":{"disable":false,"permission":` +
		`{"edit*":"deny","bash*":"deny","task*":"deny","*_*":"deny"` + more + `}}}}`
}

type openCodeEvent struct {
	Type string
	Part struct {
		Text, Reason, Tool string
		Synthetic          bool // the text is the CLI's own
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
			Message, ResponseBody string
			StatusCode            int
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
		if !part.Synthetic {
			r.Say(part.Text)
		}
	case "tool_use":
		r.use(part.Tool, part.State.Input.subject())
		why := part.State.Error
		if strings.Contains(why, "rejected permission") || strings.Contains(why, "prevents you") {
			r.Deny(part.Tool)
		}
	case "step_finish":
		// It also exits with 0 after a cut-off, or a refused permission.
		r.Complete = true
		r.CutOff = part.Reason != "stop"
		t := part.Tokens
		input := t.Input + t.Cache.Read + t.Cache.Write
		r.Usage.add(Usage{Input: input, Cached: t.Cache.Read, Output: t.Output + t.Reasoning, CostUSD: part.Cost})
	case "error":
		r.CutOff = false
		r.Failure = e.failure()
	}
}

func (e openCodeEvent) failure() Complaint {
	data := e.Error.Data
	var body struct{ Error struct{ Type string } }
	decode([]byte(data.ResponseBody), &body) // it may be any text
	message := cmp.Or(data.Message, e.Error.Name, unexplained)
	c := Complaint{Message: message, Type: body.Error.Type, Status: data.StatusCode}
	if e.Error.Name == "ContextOverflowError" {
		c.Type = tooLong
	}
	return c
}

// readOpenCodeCatalog reads, for each model, a line with its name and then an indented JSON object.
func readOpenCodeCatalog(stdout string) ([]Model, bool) {
	var models []Model
	for entry := range strings.SplitAfterSeq(stdout, "\n}") {
		before, object, _ := strings.Cut(entry, "\n{")
		words := strings.Fields(before)
		var model struct{ Variants map[string]json.RawMessage }
		if len(words) > 0 && decode([]byte("{"+object), &model) {
			models = append(models, Model{Name: words[len(words)-1], Efforts: slices.Sorted(maps.Keys(model.Variants))})
		}
	}
	return models, len(models) > 0
}
