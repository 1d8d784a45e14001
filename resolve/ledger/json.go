package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// MarshalJSON writes the known fields, then the unknown ones by name.
func (e Event) MarshalJSON() ([]byte, error) {
	type plain Event
	if e.Scope == nil {
		e.Scope = []string{}
	}
	return marshal(plain(e), e.fields(), e.Unknown)
}

// UnmarshalJSON replaces e. Names match in their exact case only.
func (e *Event) UnmarshalJSON(data []byte) (err error) {
	*e = Event{}
	e.Unknown, err = unmarshal(data, "an event", e.fields())
	return err
}

// MarshalJSON writes the known fields, then the unknown ones by name.
func (e Evidence) MarshalJSON() ([]byte, error) {
	type plain Evidence
	return marshal(plain(e), e.fields(), e.Unknown)
}

// UnmarshalJSON replaces e. Names match in their exact case only.
func (e *Evidence) UnmarshalJSON(data []byte) (err error) {
	*e = Evidence{}
	e.Unknown, err = unmarshal(data, "a piece of evidence", e.fields())
	return err
}

// field ties a JSON name to a pointer that takes its value.
type field struct {
	name   string
	target any
}

func (e *Event) fields() []field {
	return []field{
		{"schemaVersion", &e.SchemaVersion}, {"runId", &e.RunID}, {"workItem", &e.WorkItem}, {"role", &e.Role},
		{"scope", &e.Scope}, {"executionRole", &e.ExecutionRole}, {"status", &e.Status}, {"gate", &e.Gate},
		{"startedAt", &e.StartedAt}, {"updatedAt", &e.UpdatedAt}, {"assignedRole", &e.AssignedRole},
		{"provider", &e.Provider}, {"model", &e.Model}, {"promptFile", &e.PromptFile}, {"artifact", &e.Artifact},
		{"notes", &e.Notes}, {"evidence", &e.Evidence}, {"eventKind", &e.EventKind}, {"launchRunId", &e.LaunchRunID},
		{"closesRunIds", &e.ClosesRunIDs}, {"lane", &e.Lane}, {"effort", &e.Effort},
	}
}

func (e *Evidence) fields() []field {
	return []field{{"kind", &e.Kind}, {"ref", &e.Ref}, {"result", &e.Result}}
}

// set also takes the unambiguous spellings that other tools give numbers and times.
func (f field) set(raw json.RawMessage) bool {
	if json.Unmarshal(raw, f.target) == nil {
		return true
	}
	text := strings.Trim(string(raw), `"`)
	switch target := f.target.(type) {
	case *int:
		n, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
		*target = n
		return err == nil
	case *time.Time:
		text = strings.Replace(strings.ToUpper(text), " ", "T", 1)
		for _, zone := range []string{"Z07:00", "Z0700", "Z07"} {
			if t, err := time.Parse("2006-01-02T15:04:05"+zone, text); err == nil {
				*target = t
				return true
			}
		}
	}
	return false
}

func (f field) shape() string {
	switch f.target.(type) {
	case *int:
		return "a whole number"
	case *[]string:
		return `a list of text, such as ["a", "b"]`
	case *time.Time:
		return `an RFC 3339 time, such as "2026-01-31T09:30:00Z"`
	case *[]Evidence:
		return `a list such as [{"kind": "command", "ref": "go test"}]`
	default:
		return "text in double quotes"
	}
}

// unmarshal fills the fields, and returns the rest of the object.
func unmarshal(data []byte, what string, fields []field) (map[string]json.RawMessage, error) {
	var object map[string]json.RawMessage
	err := json.Unmarshal(data, &object)
	if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
		return nil, err
	}
	if object == nil {
		return nil, diag.Errorf(diag.CodeWrongShape, "%s must be a JSON object", what).WithRemedy("write its fields between { and }")
	}
	for _, f := range fields {
		if raw, ok := object[f.name]; ok && !f.set(raw) {
			return nil, diag.Errorf(diag.CodeWrongShape, "%s has the wrong form", f.name).WithRemedy("write " + f.shape())
		}
		delete(object, f.name)
	}
	if len(object) == 0 {
		object = nil
	}
	return object, nil
}

func marshal[T any](known T, fields []field, unknown map[string]json.RawMessage) ([]byte, error) {
	out, err := compact(known)
	if err != nil {
		return nil, err
	}
	unknown = maps.Clone(unknown)
	for _, f := range fields {
		delete(unknown, f.name) // a second value would win on reading
	}
	if len(unknown) == 0 {
		return out, nil
	}
	rest, err := compact(unknown)
	if err != nil {
		return nil, err
	}
	return slices.Concat(out[:len(out)-1], []byte(","), rest[1:]), nil
}

// compact is json.Marshal, but leaves <, > and & readable.
func compact[T any](value T) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(b.Bytes()), err
}
