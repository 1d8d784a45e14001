package provider

import (
	"encoding/json"
	"errors"
	"iter"
	"strings"
)

// usage is the count of tokens as both Codex and Claude spell it.
type usage struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
}

func (u usage) tokens() Tokens { return Tokens(u) }

// decode reports whether raw is JSON of the right kind. A field of an
// unexpected type is passed over, since CLIs change their output freely.
func decode[T any](raw json.RawMessage, into *T) bool {
	err := json.Unmarshal(raw, into)
	mismatch := new(json.UnmarshalTypeError)
	return err == nil || errors.As(err, &mismatch) && mismatch.Field != ""
}

// jsonValues yields each object that starts a line, and each item of a list
// that does. It passes over any chatter between them.
func jsonValues(text string) iter.Seq[json.RawMessage] {
	return func(yield func(json.RawMessage) bool) {
		for text != "" {
			var value json.RawMessage
			decoder := json.NewDecoder(strings.NewReader(text))
			if (text[0] == '{' || text[0] == '[') && decoder.Decode(&value) == nil {
				items := []json.RawMessage{value}
				if text[0] == '[' {
					items = nil
					decode(value, &items)
				}
				for _, item := range items {
					if !yield(item) {
						return
					}
				}
				text = text[decoder.InputOffset():]
			}
			_, text, _ = strings.Cut(text, "\n")
		}
	}
}
