package adapter

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// Reply is what a CLI's output has said so far.
type Reply struct {
	// Recognized says that the output is in the CLI's format.
	Recognized bool
	// Messages holds all that the model said, in order.
	Messages []string
	// WentOn says that it used a tool after the last of them.
	WentOn bool
	// Complete says that the CLI ended the turn, and CutOff that the model had not finished by then.
	Complete, CutOff bool
	// Failure is the CLI's own report of an error, and Retrying the last one that it meant to get past.
	Failure, Retrying Complaint
	// Denied names the tools that the model was refused.
	Denied []string
	// FailedCommands counts the shell commands that failed, and HasRunCommand says that one did not.
	FailedCommands int
	HasRunCommand  bool
	Usage          Usage
	// Model is the one that answered, if the CLI says.
	Model string

	// OnText and OnTool, if set, are told of each message and each use of a tool.
	OnText func(text string)
	OnTool func(tool, subject string)

	copilot copilotState
}

// NoCommandWorked is the deviation of a run in which commands failed, and none did not.
const NoCommandWorked = "every command that it ran failed, so it may have read no file"

// Complaint is an error as a CLI reports it. The zero value is none.
type Complaint struct {
	Message, Type string
	Status        int // of HTTP
}

// Usage means the same for every CLI. Input counts all input tokens, and Cached those of them that were read from a cache.
type Usage struct {
	Input, Cached, Output int
	CostUSD               float64
}

func (u *Usage) add(more Usage) {
	u.Input += more.Input
	u.Cached += more.Cached
	u.Output += more.Output
	u.CostUSD += more.CostUSD
}

// Answer returns the messages, with a blank line between them.
func (r *Reply) Answer() string { return strings.Join(r.Messages, "\n\n") }

// Say adds a message.
func (r *Reply) Say(message string) {
	message = strings.TrimRight(message, " \t\r\n")
	if message == "" {
		return
	}
	r.Messages = append(r.Messages, message)
	r.Retrying, r.WentOn = Complaint{}, false
	if r.OnText != nil {
		r.OnText(message)
	}
}

func (r *Reply) use(tool, subject string) {
	r.WentOn = true
	if r.OnTool != nil {
		r.OnTool(tool, subject)
	}
}

// Deny notes a tool that the model was refused.
func (r *Reply) Deny(tool string) {
	if !slices.Contains(r.Denied, tool) {
		r.Denied = append(r.Denied, tool)
	}
}

// DeniedWrite takes any tool for one that writes, unless it is known only to read.
func (r *Reply) DeniedWrite() bool {
	readers := []string{"read", "read_file", "view", "grep", "rg", "glob", "list", "webfetch", "websearch", "web_fetch", "web_search"}
	return slices.ContainsFunc(r.Denied, func(tool string) bool { return !slices.Contains(readers, strings.ToLower(tool)) })
}

// toolInput has the fields in which the CLIs' tools say what they work on.
type toolInput struct {
	Command, Pattern, Path, FilePath, URL string
	SnakeFilePath                         string `json:"file_path"`
}

func (in toolInput) subject() string {
	return cmp.Or(in.Command, in.Pattern, in.SnakeFilePath, in.FilePath, in.Path, in.URL)
}

// decode reports whether data is JSON of the right kind. A field of an
// unexpected type is passed over, since CLIs change their output freely.
func decode[T any](data []byte, into *T) bool {
	err := json.Unmarshal(data, into)
	mismatch := new(json.UnmarshalTypeError)
	return err == nil || errors.As(err, &mismatch) && mismatch.Field != ""
}

// unexplained stands for the message of an error that has none.
const unexplained = "it reported an error"

// tooLong is the type of error for a prompt that does not fit, as the APIs name it.
const tooLong = "context_length_exceeded"
