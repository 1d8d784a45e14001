// Package jsonsrc reads JSON where it stands in its source: it finds the values amid other
// text, and walks the members of one in order, each with its place and with any repeats.
package jsonsrc

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"regexp"
	"strings"

	"github.com/agentsmode/agents-mode/internal/lazy"
)

// Span is a part of a text, in bytes.
type Span struct{ Start, End int }

// Holds reports whether the byte at an offset is in the span.
func (s Span) Holds(offset int) bool { return s.Start <= offset && offset < s.End }

// Member is one entry of an object, or one item of a list.
type Member struct {
	// Name is empty for an item. NameEnd is the offset after its closing quotation mark.
	Name    string
	NameEnd int
	Value   json.RawMessage
	Span    // of the value
}

// Members yields those of the object or the list that data starts with, up to the first fault.
func Members(data []byte) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		decoder := json.NewDecoder(bytes.NewReader(data))
		opening, _ := decoder.Token()
		isObject := opening == json.Delim('{')
		if !isObject && opening != json.Delim('[') {
			return
		}
		for decoder.More() {
			var m Member
			if isObject {
				name, _ := decoder.Token() // after a bad name, the value fails too
				m.Name, _ = name.(string)
				m.NameEnd = int(decoder.InputOffset())
			}
			if decoder.Decode(&m.Value) != nil {
				return
			}
			m.End = int(decoder.InputOffset())
			m.Start = m.End - len(m.Value)
			if !yield(m) {
				return
			}
		}
	}
}

// Where [Find] may look for a value.
var (
	// Objects is a brace with a name after it, anywhere.
	Objects = lazy.Regexp(`\{\s*"[^"\n]*"\s*:`)
	// LineStarts is a brace or a bracket that starts a line.
	LineStarts = lazy.Regexp(`(?m)^[{\[]`)
)

// Find returns the valid values that start with an opening and are part of no other, in time that
// is linear in the text. cutAt is the start of one that the end of the text cuts off, or -1.
func Find(text string, opening *regexp.Regexp) (values []Span, cutAt int) {
	for next := 0; ; {
		at := opening.FindStringIndex(text[next:])
		if at == nil {
			return values, -1
		}
		start := next + at[0]
		decoder := json.NewDecoder(strings.NewReader(text[start:]))
		err := decoder.Decode(new(json.RawMessage))
		var syntax *json.SyntaxError
		switch {
		case err == nil:
			next = start + int(decoder.InputOffset())
			values = append(values, Span{start, next})
		case errors.As(err, &syntax):
			next = start + max(1, int(syntax.Offset)-1) // all before the fault is part of the broken value
		default:
			return values, start
		}
	}
}
