// Package squad reads and edits Squad's config.json. The file belongs to
// another tool, so an edit changes one value and leaves the rest of the text be.
package squad

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// Limits on the file.
const (
	MaxBytes  = 256 << 10
	maxAgents = 2000
)

// Setting names a pair of keys: a default, and the map that overrides it by agent.
type Setting struct{ Default, Overrides string }

// The settings that are read.
var (
	Effort = Setting{contract.KeyDefaultEffort, contract.KeyEffortOverrides}
	Model  = Setting{"defaultModel", "agentModelOverrides"}
)

// Key returns the dotted key of an agent's override, or of the default if agent is empty.
func (s Setting) Key(agent string) string {
	if agent == "" {
		return s.Default
	}
	return s.Overrides + "." + agent
}

// File is a config.json that holds a JSON object.
type File struct {
	path          string
	text          textfile.Text
	before, after string // the space around root
	root          object
}

// Parse reads a file from its bytes. The error is a diagnostic.
func Parse(path string, data []byte) (*File, error) {
	if len(data) > MaxBytes {
		return nil, textfile.TooLarge(path, MaxBytes)
	}
	text, err := textfile.Decode(path, data)
	if err != nil {
		return nil, err
	}
	body := strings.Trim(text.Body, space)
	start := strings.Index(text.Body, body)
	if !strings.HasPrefix(body, "{") {
		return nil, text.Place(path, start, diag.Errorf(diag.CodeWrongShape, "the file is not a JSON object").
			WithRemedy(`write it as {"version": 1}, with the settings inside the braces`))
	}
	if syntax := new(json.SyntaxError); errors.As(json.Unmarshal([]byte(body), new(json.RawMessage)), &syntax) {
		return nil, text.Place(path, start+int(syntax.Offset)-1, diag.Errorf(diag.CodeSyntax, "the file is not valid JSON: %v", syntax).
			WithRemedy("correct it; JSON allows no comments, trailing commas or single quotes"))
	}
	f := &File{path: path, text: text, before: text.Body[:start], after: text.Body[start+len(body):]}
	f.root = split(body, 1+strings.Count(f.before, "\n"), start)
	return f, nil
}

// PassOver turns the errors in err into warnings that say so.
func PassOver(err error) diag.List {
	warnings := fault.AsWarnings(err)
	for i := range warnings {
		warnings[i].Message += ", so it is passed over"
	}
	return warnings
}

// Value is one string that the file sets.
type Value struct {
	Agent string // "" for the default
	Text  string
	Line  int
}

// Each calls take with a setting's default and then with each override. Of a
// key that stands twice the last counts, as it does for Squad. It returns a
// warning for each value that is no string, or that take refuses.
func (f *File) Each(s Setting, take func(Value) error) diag.List {
	var warnings diag.List
	warn := func(m member, err error) {
		for _, d := range PassOver(err) {
			warnings = append(warnings, f.text.Place(f.path, m.offset, d))
		}
	}
	offer := func(m member, agent string) {
		v := Value{Agent: agent, Line: m.line}
		if json.Unmarshal([]byte(m.value), &v.Text) != nil {
			warn(m, diag.Errorf(diag.CodeWrongShape, "%.200s is not a string", s.Key(agent)).WithRemedy("write one word in double quotes"))
		} else if strings.TrimSpace(v.Text) != "" {
			warn(m, take(v))
		}
	}
	if i := f.root.last(isKey(s.Default)); i >= 0 {
		offer(f.root.members[i], "")
	}
	i := f.root.last(isKey(s.Overrides))
	if i < 0 {
		return warnings
	}
	agents, err := s.agents(f.root.members[i])
	warn(f.root.members[i], err)
	counts := make(map[string]int, len(agents.members))
	for i, m := range agents.members {
		counts[suggest.Key(m.name)] = i
	}
	for i, m := range agents.members {
		if key := suggest.Key(m.name); key == "" {
			warn(m, diag.Errorf(diag.CodeInvalidValue, "an entry of %s has no name", s.Overrides).WithRemedy("name the agent"))
		} else if counts[key] == i {
			offer(m, m.name)
		}
	}
	return warnings
}

// agents returns the entries of the overrides.
func (s Setting) agents(m member) (object, error) {
	switch agents, ok := m.entries(); {
	case !ok && m.value != "null":
		return object{}, diag.Errorf(diag.CodeWrongShape, "%s is not an object", s.Overrides).WithRemedy(`write it as {"agent": "value"}`)
	case len(agents.members) > maxAgents:
		return object{}, diag.Errorf(diag.CodeLimit, "%s has more than %d entries", s.Overrides, maxAgents).WithRemedy("remove the agents that are gone")
	default:
		return agents, nil
	}
}

// isKey matches a top-level key in any spelling that an agents-mode file may use.
func isKey(name string) func(member) bool {
	return func(m member) bool { return suggest.Same(m.name, name) }
}
