package hook

import (
	"slices"
	"strings"
)

// verifiers are git's commands, other than push, that have a --no-verify of their own.
var verifiers = []string{"commit", "merge", "pull", "rebase", "am"}

func isHooksPath(setting string) bool {
	return strings.HasPrefix(strings.ToLower(setting), "core.hookspath")
}

// switchesHooks reports whether a variable gives git other settings, or tells a hook manager to stand aside.
func switchesHooks(variable string) bool {
	return strings.HasPrefix(variable, "GIT_CONFIG") || slices.Contains([]string{"HUSKY", "LEFTHOOK", "LEFTHOOK_EXCLUDE"}, variable)
}

func (r *reader) tamper(dir string) {
	r.sends = append(r.sends, send{kind: kindTampering, dir: dir, skipsGuard: true})
}

// noteTampering looks at a git command that is not called push. An alias may stand for that.
func (r *reader) noteTampering(s send, verb string, args []string) {
	flags, operands := parseArgs(args)
	setting := slices.IndexFunc(operands, isHooksPath)
	isSet := setting >= 0 && (setting < len(operands)-1 || flags.has("--unset", "--unset-all") || operands[0] == "unset")
	isAlias := flags.has("--no-verify") && !slices.Contains(slices.Concat(verifiers, lookers), verb)
	if verb == "send-pack" || verb == "config" && isSet || isAlias {
		r.tamper(s.dir)
	}
}

// noteHookFile looks at the words of a command that may change files.
func (r *reader) noteHookFile(words ...string) {
	isHook := func(word string) bool {
		word = strings.TrimSuffix(strings.ReplaceAll(word, `\`, "/"), "/")
		return strings.Contains(word, ".git/hooks/*") || strings.HasSuffix(word, ".git/hooks") || strings.HasSuffix(word, "/pre-push")
	}
	if slices.ContainsFunc(words, isHook) {
		r.tamper(r.dir)
	}
}

// unknownProgram may start the git command among its words. Only git's guard can judge that, so it must not be skipped.
func (r *reader) unknownProgram(words []string) {
	r.hasWritten = true
	r.noteHookFile(words...)
	start := slices.IndexFunc(words, func(word string) bool { return programOf(word) == "git" })
	if start < 0 {
		return
	}
	inner := reader{scope: r.scope, hasSwitchedHooks: r.hasSwitchedHooks}
	inner.git(words[start+1:])
	for _, s := range inner.sends {
		if s.skipsGuard {
			r.tamper(s.dir)
		}
	}
}
