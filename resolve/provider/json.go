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

// decode reports whether text is JSON of the right kind. A field of an
// unexpected type is passed over, since CLIs change their output freely.
func decode[T any](text string, into *T) bool {
	err := json.Unmarshal([]byte(text), into)
	mismatch := new(json.UnmarshalTypeError)
	return err == nil || errors.As(err, &mismatch) && mismatch.Field != ""
}

// jsonLines yields the lines that decode, passing over any chatter between them.
func jsonLines[T any](text string) iter.Seq[T] {
	return func(yield func(T) bool) {
		for line := range strings.Lines(text) {
			var value T
			if strings.HasPrefix(line, "{") && decode(line, &value) && !yield(value) {
				return
			}
		}
	}
}

// lastJSON returns the last object or list that starts a line of text, or "".
func lastJSON(text string) string {
	const attempts = 100 // each may read all that follows
	for end, tried := len(text), 0; end > 0 && tried < attempts; {
		start := strings.LastIndexByte(text[:end-1], '\n') + 1
		if text[start] == '{' || text[start] == '[' {
			var value json.RawMessage
			if tried++; json.NewDecoder(strings.NewReader(text[start:])).Decode(&value) == nil {
				return string(value)
			}
		}
		end = start
	}
	return ""
}
