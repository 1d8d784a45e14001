package provider

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/layout"
)

// safeguardsFor returns the safeguards that apply to a command line with these arguments.
func (s setup) safeguardsFor(now adapter.Situation, args []string) []adapter.Safeguard {
	return slices.DeleteFunc(slices.Clone(s.Safeguards), func(g adapter.Safeguard) bool {
		// A variable does no harm to a program that does not know it. All else might.
		onlyEnv := len(g.Args) == 0 && g.Note == "" && !g.EscapeAt
		return now&g.When != g.When || s.isForeign(now) && !onlyEnv || hasFlag(args, g.YieldsTo)
	})
}

// isForeign reports whether the user gave both the command and the list for
// this kind of route, so that it may be any program.
func (s setup) isForeign(now adapter.Situation) bool {
	if now&adapter.Reading != 0 {
		return s.replaced && s.own.ReadOnlyArgs != nil
	}
	return s.replaced && s.own.WriteArgs != nil
}

func hasFlag(args []string, flag string) bool {
	return flag != "" && slices.ContainsFunc(args, func(arg string) bool {
		return arg == flag || strings.HasPrefix(arg, flag+"=")
	})
}

// findProjectSettings returns the path of one of the descriptor's ProjectSettings, or "".
// The CLIs look above their folder too, so this goes up to the repository's root.
// What lies in the home folder itself is the user's own.
func (s setup) findProjectSettings(project string) string {
	home := layout.RealPath(s.at.Home)
	for dir := layout.RealPath(project); dir != home; dir = filepath.Dir(dir) {
		for _, name := range s.ProjectSettings {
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
