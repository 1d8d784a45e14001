package provider

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/layout"
)

// safeguard is one measure that keeps a prompt, a project's files or the user's
// settings from making a CLI do more than its route allows.
type safeguard struct {
	when situation // all that must hold; zero means always
	args []string
	// yieldsTo is a flag. If the user passes it too, the safeguard is left out.
	yieldsTo string
	// env is always set, and defaultEnv unless the user has set it.
	env, defaultEnv []string
	// note goes ahead of the prompt.
	note string
	// escapeAt puts a backslash before each @ of the prompt.
	escapeAt bool
}

// situation is a set of facts about a run.
type situation uint8

const (
	reading situation = 1 << iota
	writing
	inProject // it starts in the project's folder
	keptOut   // it would have, but for the project's settings
)

// safeguardsFor returns the safeguards that apply to a command line with these arguments.
func (s setup) safeguardsFor(now situation, args []string) []safeguard {
	return slices.DeleteFunc(slices.Clone(s.safeguards), func(g safeguard) bool {
		// A variable does no harm to a program that does not know it. All else might.
		onlyEnv := len(g.args) == 0 && g.note == "" && !g.escapeAt
		return now&g.when != g.when || s.isForeign(now) && !onlyEnv || hasFlag(args, g.yieldsTo)
	})
}

// isForeign reports whether the user gave both the command and the list for
// this kind of route, so that it may be any program.
func (s setup) isForeign(now situation) bool {
	if now&reading != 0 {
		return s.replaced && s.ownReadOnlyArgs
	}
	return s.replaced && s.ownWriteArgs
}

func hasFlag(args []string, flag string) bool {
	return flag != "" && slices.ContainsFunc(args, func(arg string) bool {
		return arg == flag || strings.HasPrefix(arg, flag+"=")
	})
}

// findProjectSettings returns the path of one of the adapter's projectSettings, or "".
// The CLIs look above their folder too, so this goes up to the repository's root.
// What lies in the home folder itself is the user's own.
func (s setup) findProjectSettings(project string) string {
	home := layout.RealPath(s.at.Home)
	for dir := layout.RealPath(project); dir != home; dir = filepath.Dir(dir) {
		for _, name := range s.projectSettings {
			if path := filepath.Join(dir, name); layout.Exists(path) {
				return path
			}
		}
		if dir == filepath.Dir(dir) || layout.Exists(filepath.Join(dir, ".git")) {
			break
		}
	}
	return ""
}
