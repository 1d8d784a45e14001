// Package hook answers the hooks of git, Claude Code and Codex. It briefs a session, and denies a push or
// a subagent that would break a requirement. It never grants a permission, and writes no policy file.
package hook

import (
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

const (
	maxInput = 16 << 20
	// maxText is in bytes. Past 10,000 characters, a host shows its model only a preview.
	maxText = 10_000
)

// event is what both hosts send.
type event struct {
	Name string `json:"hook_event_name"`
	Dir  string `json:"cwd"`
	Tool string `json:"tool_name"`
	// Input has another shape for each tool.
	Input json.RawMessage `json:"tool_input"`
}

// output is what both hosts read.
type output struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitzero"`
	Reason   string `json:"permissionDecisionReason,omitzero"`
	Context  string `json:"additionalContext,omitzero"`
}

// denial is the zero output if there is no reason.
func denial(reason string) output {
	if reason == "" {
		return output{}
	}
	return output{Decision: "deny", Reason: cut(reason, maxText, "(The rest is left out.)")}
}

// Answer reads one event, and writes its answer if it has one. An error says that the event was not judged.
func Answer(ctx context.Context, opts agentsmode.Options, in io.Reader, out io.Writer) error {
	e, err := readEvent(in)
	if err != nil {
		return err
	}
	opts.Dir, err = filepath.Abs(e.Dir)
	if err != nil {
		return err
	}
	var answer output
	switch {
	case e.Name == "SessionStart":
		answer.Context = briefing(ctx, opts)
	case e.Name != "PreToolUse":
	case e.Tool == "Bash" || e.Tool == "PowerShell":
		answer, err = beforeCommand(ctx, opts, e)
	// Codex may put the tool's namespace before its name.
	case e.Tool == "Agent" || e.Tool == "Task" || strings.HasSuffix(e.Tool, "spawn_agent"):
		answer, err = beforeSubagent(ctx, opts, e.Input)
	}
	if err != nil || answer == (output{}) {
		return err
	}
	answer.Event = e.Name
	return json.NewEncoder(out).Encode(map[string]output{"hookSpecificOutput": answer})
}

func readEvent(in io.Reader) (event, error) {
	text := transform.NewReader(in, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(text, maxInput+1))
	if err != nil {
		return event{}, err
	}
	if len(data) > maxInput {
		return event{}, diag.Errorf(diag.CodeLimit, "the event is larger than %d MiB", maxInput>>20).
			WithRemedy("have the hook match only commands and subagents")
	}
	return decode[event](data)
}

func decode[T any](data []byte) (value T, err error) {
	err = json.Unmarshal(data, &value)
	if err != nil {
		return value, diag.Errorf(diag.CodeInvalidValue, "the input is no hook event: %v", err).
			WithRemedy("give it the JSON object of a host's hook on standard input")
	}
	return value, nil
}

// cut returns text in at most size bytes. If lines have to go, note stands in their place.
func cut(text string, size int, note string) string {
	if len(text) <= size {
		return text
	}
	kept := text[:size-len(note)-2]
	return kept[:strings.LastIndexByte(kept, '\n')+1] + "\n" + note + "\n"
}

// quoted returns one line of text from a file or a model, as a short line of a Markdown code block.
func quoted(text string) string {
	const longest = 240
	line := diag.Printable(strings.Join(strings.Fields(text), " "))
	if len(line) > longest {
		line = strings.ToValidUTF8(line[:longest], "") + "…"
	}
	return "    " + line + "\n"
}
