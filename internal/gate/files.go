package gate

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/glob"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/lazy"
)

// Named returns those of a project's files that the gate's command names: by a path, a glob or a link.
// files are slash-separated and start from top, where the gate runs. They need not exist.
// It only reads the command, so it does not know what the command's programs open by themselves.
func Named(argv []string, top string, files []string) []string {
	l := parse(argv)
	return matching(l.paths(l.names(), top), files)
}

func matching(patterns, files []string) []string {
	var globs []glob.Pattern
	for _, pattern := range patterns {
		// To a shell, a folder is not its files, and ** is one star.
		parsed, _ := glob.Exact(strings.ReplaceAll(pattern, "**", "*"))
		globs = append(globs, parsed)
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		isIt := func(pattern string) bool { return pattern == file || strings.HasPrefix(pattern, file+"/") } // or it is in that submodule
		return !glob.Any(globs, file) && !slices.ContainsFunc(patterns, isIt)
	})
}

// leadsToScript matches an interpreter, a flag or a number. What comes first after those is surely a script.
// A file behind any other program is told by what it holds, so this list need not grow.
var leadsToScript = lazy.Regexp(`(?i)^(?:(?:\S*/)?(?:(?:ba|da|z|k)?sh|python[\d.]*|node|ruby|perl|php|pwsh|powershell|cmd|env|time(?:out)?)` +
	`(?:\.exe)?|exec|source|\.|-.*|/c|\d+[sm]?|\w+=.*)$`)

// scripts returns the words that the commands surely run.
func (l line) scripts() []string {
	var words []string
	for _, command := range l.commands {
		i := slices.IndexFunc(command, func(word string) bool { return !leadsToScript().MatchString(word) })
		if i >= 0 {
			words = append(words, command[i])
		}
	}
	return words
}

// names returns each word, and each part of one that may name a file.
func (l line) names() []string {
	var names []string
	for _, word := range l.words {
		_, value, _ := strings.Cut(word, "=")
		file, _, _ := strings.Cut(word, "::") // as in a test's name
		names = append(names, word, value, file)
	}
	return names
}

// paths returns what some words may stand for, from top: there, in each folder that the line changes to, and through links.
func (l line) paths(words []string, top string) []string {
	top = layout.RealPath(top)
	folders := []string{"."}
	for _, command := range l.commands {
		for i, word := range command[:max(len(command)-1, 0)] {
			if word == "cd" || word == "pushd" || word == "-C" {
				folders = append(folders, command[i+1], path.Join(folders[len(folders)-1], command[i+1]))
			}
		}
	}
	var paths []string
	for _, word := range words {
		for _, folder := range folders {
			paths = append(paths, spellings(top, folder, word)...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func spellings(top, folder, name string) []string {
	name = filepath.ToSlash(name)
	if name == "" {
		return nil
	}
	if !filepath.IsAbs(name) {
		name = path.Join(folder, afterVariable(name))
	}
	name = afterVariable(name)
	full := filepath.FromSlash(name)
	if !filepath.IsAbs(full) {
		full = filepath.Join(top, full)
	}
	target, err := filepath.Rel(top, layout.RealPath(full))
	if err != nil || strings.Contains(name, unknown) {
		return nil
	}
	return []string{name, filepath.ToSlash(target)}
}

// afterVariable returns the rest of a path. What a variable stands for most likely leads to the project.
func afterVariable(name string) string {
	last := strings.LastIndexAny(name, unknown+"%")
	if last >= 0 && strings.HasPrefix(name[last+1:], "/") {
		return path.Clean(name[last+2:])
	}
	return name
}
