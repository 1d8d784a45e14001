package provider

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/jsonsrc"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// stream reads a CLI's output line by line, as it comes.
type stream struct {
	adapter.Reply
	read func(json.RawMessage, *adapter.Reply) // nil if the output is the answer itself
	// mayBeText says that lines which are not JSON may be the answer.
	mayBeText bool
	// rest keeps those lines, since a value may span several.
	rest strings.Builder
	said int // the bytes of all messages
}

func (r *run) newStream() *stream {
	s := &stream{read: r.setup.Read, mayBeText: r.setup.replaced}
	s.OnText = func(text string) {
		s.said += len(text)
		r.notify(Activity{Text: text})
	}
	s.OnTool = func(tool, subject string) { r.notify(Activity{Tool: tool, Text: subject}) }
	return s
}

func (s *stream) line(line string) {
	switch {
	case s.overflowed():
	case s.read != nil && startsValue(line) && json.Valid([]byte(line)):
		s.value(json.RawMessage(line))
	case s.rest.Len() > proc.MaxKept:
	default:
		s.rest.WriteString(line)
		if s.mayBeText && !s.Recognized && strings.TrimSpace(line) != "" {
			s.OnText(strings.TrimSpace(line))
		}
	}
}

// overflowed reports whether the model has said more than is kept.
func (s *stream) overflowed() bool { return s.said > proc.MaxKept }

// dropNotes drops each report with no finding after which the run went on. Its verdict is only there because
// the schema wants one. If no message follows the last tool, those that stay are not the whole answer.
func (s *stream) dropNotes() {
	notes, last := s.Messages, []string(nil)
	if n := len(notes); n > 0 && !s.WentOn {
		notes, last = notes[:n-1], []string{notes[n-1]}
	}
	notes = slices.DeleteFunc(notes, func(note string) bool {
		report, err := finding.Parse([]byte(note))
		return err == nil && len(report.Findings) == 0
	})
	s.CutOff = s.CutOff || len(notes) > 0 && last == nil
	s.Messages = append(notes, last...)
}

func startsValue(text string) bool { return text[0] == '{' || text[0] == '[' }

// value reads an object, or each item of a list.
func (s *stream) value(value json.RawMessage) {
	items := []json.RawMessage{value}
	if value[0] == '[' {
		_ = json.Unmarshal(value, &items) // it is valid
	}
	for _, item := range items {
		s.read(item, &s.Reply)
	}
}

// end reads the values that span lines, and passes over any chatter between them.
func (s *stream) end() {
	if s.read == nil {
		return
	}
	text := s.rest.String()
	values, _ := jsonsrc.Find(text, jsonsrc.LineStarts())
	for _, value := range values {
		s.value(json.RawMessage(text[value.Start:value.End]))
	}
}
