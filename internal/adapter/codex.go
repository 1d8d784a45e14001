package adapter

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/internal/contract"
)

var codex = Descriptor{
	Name:          contract.Codex,
	Vendor:        "openai",
	LabelKey:      contract.KeyCodexProfile,
	WorkdirKey:    contract.KeyCodexWorkdir,
	TopPin:        contract.Pin{Model: "gpt-5.5", Effort: "xhigh"},
	OverflowModel: contract.OverflowModel,

	Command:      []string{"codex", "exec", "--skip-git-repo-check", "--ephemeral", "--json", "-c", `approval_policy="never"`},
	ModelArgs:    []string{"--model", "{model}"},
	EffortArgs:   []string{"-c", `model_reasoning_effort="{effort}"`},
	TierArgs:     []string{"-c", `service_tier="{tier}"`},
	ReadOnlyArgs: []string{"--sandbox", "read-only"},
	WriteArgs:    []string{"--sandbox", "workspace-write"},
	WriteGrant:   []string{"--add-dir", "{project}"},
	SchemaArgs:   []string{"--output-schema", "{schemaFile}"},
	LastArgs:     []string{"-"},
	BinVariable:  "CODEX_BIN",

	SchemaBindsNotes: true,

	Proven: true,
	Safeguards: []Safeguard{
		// A command that a rule allows runs outside the sandbox.
		{When: Reading, Args: []string{"--ignore-rules"}, YieldsTo: "--ignore-rules"},
		// So do all of these.
		{When: Reading, Args: []string{
			"-c", "notify=[]", "-c", "features.hooks=false",
			"-c", "features.plugins=false", "-c", "features.apps=false",
		}},
		// The user may have trusted the project, but not the change under review.
		// With no markers, the folders above the project are not searched for settings.
		{When: Reading | InProject, Args: []string{
			"-c", "projects={untrustedProject}", "-c", "project_root_markers=[]",
		}},
	},
	MaxPrompt: 1 << 20,

	Read:         readCodex,
	RefusesWrite: "error=patch rejected",
	WritesOnWindows: `on Windows, Codex only reads until its sandbox is set up; if it is not, put sandbox = "unelevated" ` +
		"under [windows] in its config.toml, or run it in WSL",
	Review: &Review{
		Args: []string{
			"exec", "-C", "{project}", "--sandbox", "read-only", "-c", `approval_policy="never"`,
			"review", "--commit", "{commit}", "--skip-git-repo-check", "--ephemeral", "--json", "-c", codexReviewRule,
		},
		ModelArgs: []string{"-m", "{model}", "-c", `review_model="{model}"`},
		Judge:     judgeCodexReview,
	},
	Catalog: &Catalog{Args: []string{"debug", "models"}, OfflineArgs: []string{"--bundled"}, Read: readCodexCatalog},

	Install: "install it with `npm install -g @openai/codex`, or set CODEX_BIN",
	SignIn:  "run `codex login`, or set a valid API key",
}

// CodexKeys returns each key under which Codex may look up its trust in a folder that has these paths.
// It takes the first key that it finds an entry for, so a user's entry wins under any key that we leave out.
func CodexKeys(goos string, paths ...string) []string {
	var keys []string
	for _, path := range paths {
		keys = append(keys, path)
		switch {
		case goos == "windows":
			keys = append(keys, lowerASCII(path), lowerASCII(verbatim(path)))
		case goos == "linux" && strings.HasPrefix(path, "/mnt/"): // a drive of Windows, in WSL
			keys = append(keys, lowerASCII(path))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// verbatim returns the form of a Windows path that Codex keeps for a share, and for a long or odd name.
func verbatim(path string) string {
	if share, isShare := strings.CutPrefix(path, `\\`); isShare {
		return `\\?\UNC\` + share
	}
	return `\\?\` + path
}

func lowerASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}, text)
}

type codexEvent struct {
	Type    string
	Message string
	Error   struct{ Message string }
	Item    struct {
		Type, Text, Status   string
		Command, Tool, Query string
		Changes              []struct{ Path string }
	}
	Usage struct {
		Input  int `json:"input_tokens"`
		Cached int `json:"cached_input_tokens"`
		Output int `json:"output_tokens"`
	}
}

func readCodex(value json.RawMessage, r *Reply) {
	var e codexEvent
	if !decode(value, &e) {
		return
	}
	switch e.Type {
	case "thread.started", "turn.started":
		r.Complete = false
	case "item.started":
		e.startItem(r)
	case "item.completed":
		e.completeItem(r)
	case "turn.completed":
		r.Complete = true
		r.Usage = Usage{Input: e.Usage.Input, Cached: e.Usage.Cached, Output: e.Usage.Output}
	case "turn.failed":
		r.Failure.Message = cmp.Or(e.Error.Message, r.Retrying.Message, "the turn failed")
		r.CutOff = strings.HasPrefix(r.Failure.Message, "Incomplete response returned")
	case "error": // it may yet reconnect
		r.Retrying.Message = e.Message
	default:
		return
	}
	r.Recognized = true
}

func (e codexEvent) startItem(r *Reply) {
	switch item := e.Item; item.Type {
	case "command_execution":
		r.use("shell", item.Command)
	case "mcp_tool_call", "web_search":
		r.use(cmp.Or(item.Tool, item.Type), item.Query)
	}
}

func (e codexEvent) completeItem(r *Reply) {
	const silence = "Review was interrupted. Please re-run /review" // its own words for a reviewer that said nothing
	switch item := e.Item; {
	case item.Type == "agent_message" && !strings.HasPrefix(item.Text, silence):
		r.Say(item.Text)
	case item.Type == "command_execution" && item.Status == "declined":
		r.Deny("shell")
	case item.Type == "command_execution" && item.Status == "failed":
		r.FailedCommands++
	case item.Type == "command_execution":
		r.HasRunCommand = true
	case item.Type == "file_change" && item.Status == "failed":
		r.Deny("apply_patch")
	case item.Type == "file_change":
		for _, change := range item.Changes {
			r.use("apply_patch", change.Path)
		}
	}
}

// codexReviewRule gives the built-in brief, and asks for a verdict line in the one field that Codex prints of a
// report with no findings. Without it, such a report reads like any prose, even an apology.
const codexReviewRule = `developer_instructions="{brief}End overall_explanation with a line of its own. ` +
	`That line is GATE: PASS if you read the change and have no findings, GATE: REVISE if you have findings, ` +
	`or GATE: BLOCKED if you could not read it."`

func judgeCodexReview(text string) (hasFindings, isClean bool) {
	var report struct {
		Findings    []json.RawMessage
		Correctness string `json:"overall_correctness"`
	}
	decode([]byte(text), &report) // usually it is prose
	lower := strings.ToLower(text)
	listed := strings.Contains(lower, "review comment:") || strings.Contains(lower, "full review comments:")
	hasFindings = listed || len(report.Findings) > 0 || report.Correctness == "patch is incorrect"
	return hasFindings, !hasFindings && report.Findings != nil && report.Correctness == "patch is correct"
}

func readCodexCatalog(stdout string) ([]Model, bool) {
	var catalog struct {
		Models []struct {
			Slug, Visibility string
			Upgrade          struct{ Model string }
			ServiceTiers     []struct{ ID, Name string } `json:"service_tiers"`
			SpeedTiers       []string                    `json:"additional_speed_tiers"`
		}
	}
	if !decode([]byte(stdout), &catalog) {
		return nil, false
	}
	var models []Model
	for _, m := range catalog.Models {
		model := Model{Name: m.Slug, Tiers: m.SpeedTiers, Successor: m.Upgrade.Model, Hidden: m.Visibility == "hide"}
		for _, tier := range m.ServiceTiers {
			model.Tiers = append(model.Tiers, tier.ID, strings.ToLower(tier.Name))
		}
		models = append(models, model)
	}
	return models, true
}
