package hook

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

var (
	shells = []string{"sh", "bash", "zsh", "dash", "ksh"}
	// wrappers run the command that follows their own arguments.
	wrappers = []string{
		"env", "command", "builtin", "exec", "time", "timeout", "nohup", "nice", "sudo", "stdbuf", "xargs", "flock",
		"ssh-agent", "direnv", "mise", "op", "uv", "poetry",
	}
	// readers change no file.
	readers = []string{
		"echo", "printf", "cat", "ls", "pwd", "true", "test", "[", "set", "exit", "head", "tail", "grep", "wc", "sleep",
	}
)

// programOf reads a path as any platform would.
func programOf(word string) string {
	name := word[strings.LastIndexAny(word, `/\`)+1:]
	return strings.TrimSuffix(strings.ToLower(name), ".exe")
}

// run follows one simple command.
func (r *reader) run(words []string, input string) {
	program, args := programOf(words[0]), words[1:]
	if !slices.Contains(readers, program) {
		r.notePersonsCommand(words)
	}
	switch {
	case program == "git":
		r.git(args)
	case program == "gh":
		r.gh(args)
	case program == "cd" || program == "pushd" || program == "popd":
		r.changeDir(args)
	case program == "read" || program == "unset":
		for _, name := range args {
			r.set(name, unknown)
		}
	case program == "eval":
		r.script(strings.Join(args, " "))
	case slices.Contains(shells, program):
		r.shell(args, input)
	case slices.Contains(wrappers, program):
		r.wrapper(words, input)
	case !slices.Contains(readers, program):
		r.unknownProgram(words)
	}
}

// personsCommands gives, for each subcommand of review that is not for agents, what to do instead.
var personsCommands = map[string]string{
	"dismiss": "Only a person may dismiss a finding. Mend it, or argue against it with " +
		"`agentsmode review dispute ID --reason TEXT`. If neither serves, ask the user.",
	"share": "Only a person may sign and share reviews. Ask the user to run `agentsmode review share`.",
}

// notePersonsCommand looks for our own command among the words, whatever program starts it.
func (r *reader) notePersonsCommand(words []string) {
	start := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(programOf(word), "agentsmode") })
	if start < 0 {
		return
	}
	flags, operands := parseArgs(words[start+1:], "--reason", "--task")
	review := slices.Index(operands, "review")
	for _, word := range operands[review+1:] {
		if review >= 0 && personsCommands[word] != "" && !flags.has("-h", "--help") && operands[0] != "help" {
			r.sends = append(r.sends, send{refusal: personsCommands[word]})
		}
	}
}

func (r *reader) changeDir(args []string) {
	_, operands := parseArgs(args)
	if len(operands) != 1 || operands[0] == "-" {
		r.dir = unknown
	} else {
		r.dir = join(r.dir, operands[0])
	}
}

// join returns the folder that a path leads to from dir.
func join(dir, path string) string {
	path = fromGitBash(runtime.GOOS, path)
	switch {
	case !isKnown(path) || len(dir)+len(path) > maxValue:
		return unknown
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	case !isKnown(dir):
		return unknown
	default:
		return filepath.Join(dir, path)
	}
}

// fromGitBash turns /c/x, as that shell writes a path on Windows, into c:/x.
func fromGitBash(platform, path string) string {
	drive, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	if platform != "windows" || !strings.HasPrefix(path, "/") || len(drive) != 1 {
		return path
	}
	return drive + ":/" + rest
}

func (r *reader) shell(args []string, input string) {
	before := r.scope
	flags, operands := parseArgs(args, "-o", "-O")
	switch {
	case len(operands) == 0 || flags.has("-s"):
		r.script(input)
	case flags.has("-c"):
		r.script(operands[0])
	default:
		r.hasWritten = true
	}
	r.scope = before
}

func (r *reader) wrapper(words []string, input string) {
	start := slices.IndexFunc(words, func(word string) bool {
		return slices.Contains(shells, programOf(word)) || slices.Contains([]string{"git", "gh", "cd"}, programOf(word))
	})
	if start < 0 {
		r.unknownProgram(words)
		return
	}
	before, command := r.scope, words[start:]
	flags, operands := parseArgs(words[:start], "-C", "--chdir")
	r.dir = join(r.dir, flags.value("-C", "--chdir"))
	for _, word := range operands {
		if name, value, ok := strings.Cut(word, "="); ok {
			r.set(name, value)
		}
	}
	if slices.Contains(operands, "xargs") {
		command = append(command, unknown)
	}
	r.run(command, input)
	if command[0] != "cd" {
		r.scope = before
	}
}
