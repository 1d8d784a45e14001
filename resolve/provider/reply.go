package provider

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/textfile"
)

// reply is what a CLI's output says.
type reply struct {
	format   format
	messages []string // all that the model said, in order
	complete bool     // the CLI said that the turn had ended
	cutOff   bool     // it ended before the model had finished
	failure  string   // the CLI's own report of an error
	retrying string   // the last error that the CLI meant to get past
	denied   []string // the tools that the model was refused
	tokens   Tokens
}

// format says what shape a CLI's output had.
type format uint8

const (
	formatUnknown format = iota // nothing, or not the CLI's format
	formatOwn
	formatText // the answer itself
)

func (r *reply) say(message string) {
	if message = strings.TrimRight(message, " \t\r\n"); message != "" {
		r.messages = append(r.messages, message)
	}
}

func (r *reply) deny(tool string) {
	if !slices.Contains(r.denied, tool) {
		r.denied = append(r.denied, tool)
	}
}

func (r *reply) answer() string { return strings.Join(r.messages, "\n\n") }

// deniedWrite takes any tool for one that writes, unless it is known only to read.
func (r *reply) deniedWrite() bool {
	readers := []string{"read", "read_file", "grep", "glob", "list", "webfetch", "websearch", "web_fetch", "web_search"}
	return slices.ContainsFunc(r.denied, func(tool string) bool { return !slices.Contains(readers, strings.ToLower(tool)) })
}

// complaint joins an error's message, type and HTTP status, in a form that classify knows.
func complaint(message, errorType string, status int) string {
	const longest = 480 // so that the type and the status fit in a record's detail
	if len(message) > longest {
		message = textfile.Shorten(message, max(strings.LastIndexByte(message[:longest], ' '), 0)) // half a secret would escape redaction
	}
	if errorType != "" && !strings.Contains(message, errorType) {
		message += " [" + errorType + "]"
	}
	if mark := fmt.Sprintf("(%d)", status); status != 0 && !strings.HasSuffix(message, mark) {
		message += " " + mark
	}
	return message
}
