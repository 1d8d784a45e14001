// Package standin writes shell scripts that stand in for provider CLIs in tests.
package standin

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// Bin is a folder for PATH. It holds stand-ins and a few ordinary tools, so no real agent CLI can be reached through it.
type Bin struct {
	Dir string
	t   testing.TB
}

// New returns a folder with no stand-in yet. It skips the test where there is no Unix shell.
func New(t testing.TB) *Bin {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("stand-ins are shell scripts")
	}
	b := &Bin{Dir: t.TempDir(), t: t}
	for _, tool := range []string{"sh", "cat", "sleep", "env", "git", "grep", "mkdir", "rm", "mv", "ln", "chmod", "yes", "setsid", "ls", "ssh-keygen"} {
		if path, err := exec.LookPath(tool); err == nil {
			b.check(os.Symlink(path, filepath.Join(b.Dir, tool)))
		}
	}
	return b
}

func (b *Bin) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// Env returns an environment that holds just PATH, and the given entries.
func (b *Bin) Env(entries ...string) []string { return append([]string{"PATH=" + b.Dir}, entries...) }

// Script adds a stand-in that notes how it was called, and then runs body, in which $stdin names a copy of its input.
func (b *Bin) Script(name, body string) {
	b.t.Helper()
	notes := Quote(filepath.Join(b.Dir, name+".call"))
	WriteScript(b.t, filepath.Join(b.Dir, name), "stdin="+notes+".$$.stdin\ncat >\"$stdin\"\nprintf '%s\\0' \"$@\" >"+notes+".$$.args\n"+
		"env >"+notes+".$$.env\necho $$ >>"+notes+"\n"+body)
}

// WriteScript writes an executable shell script.
func WriteScript(t testing.TB, path, body string) {
	t.Helper()
	// A process forked meanwhile would hold the file open for writing, and so keep it from running.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o777); err != nil {
		t.Fatal(err)
	}
}

// Call is how a stand-in was called.
type Call struct {
	Args, Env []string
	Stdin     string
}

// Calls returns the calls of a stand-in so far.
func (b *Bin) Calls(name string) []Call {
	notes := filepath.Join(b.Dir, name+".call")
	read := func(suffix string) string {
		data, _ := os.ReadFile(notes + suffix) // it was never called
		return string(data)
	}
	var calls []Call
	for pid := range strings.FieldsSeq(read("")) {
		calls = append(calls, Call{
			Args:  strings.Split(strings.TrimSuffix(read("."+pid+".args"), "\x00"), "\x00"),
			Env:   strings.Split(read("."+pid+".env"), "\n"),
			Stdin: read("." + pid + ".stdin"),
		})
	}
	return calls
}

// Quote returns text as one word of a shell command.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// Print returns a shell command that prints text and a newline.
func Print(text string) string { return `printf '%s\n' ` + Quote(text) + "\n" }

func jsonString(text string) string {
	quoted, _ := json.Marshal(text) // a string always marshals
	return string(quoted)
}

// CodexAnswers returns a body that answers as Codex does.
func CodexAnswers(answer string) string {
	return Print(`{"type":"item.completed","item":{"type":"agent_message","text":`+jsonString(answer)+`}}`) +
		Print(`{"type":"turn.completed","usage":{"input_tokens":11,"output_tokens":7}}`)
}

// CodexFails returns a body that fails as Codex does.
func CodexFails(message string) string {
	return Print(`{"type":"turn.failed","error":{"message":`+jsonString(message)+`}}`) + "exit 1\n"
}

// ClaudeAnswers returns a body that answers as Claude Code, Qwen and Cursor do.
func ClaudeAnswers(answer string) string {
	return Print(`{"type":"result","subtype":"success","is_error":false,"result":` + jsonString(answer) + `,"usage":{"input_tokens":11,"output_tokens":7}}`)
}

// ClaudeFails returns a body that fails as Claude Code does.
func ClaudeFails(message string) string {
	return Print(`{"type":"result","subtype":"success","is_error":true,"result":`+jsonString(message)+`}`) + "exit 1\n"
}
