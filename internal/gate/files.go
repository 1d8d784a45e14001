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
	top = layout.RealPath(top)
	var patterns []string
	for _, name := range paths(argv) {
		patterns = append(patterns, name)
		target, err := filepath.Rel(top, layout.RealPath(filepath.Join(top, name)))
		if err == nil {
			patterns = append(patterns, filepath.ToSlash(target))
		}
	}
	var globs []glob.Pattern
	for _, pattern := range patterns {
		// To a shell, a folder is not its files, and ** is one star.
		parsed, _ := glob.Exact(strings.ReplaceAll(path.Clean(pattern), "**", "*"))
		globs = append(globs, parsed)
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return !glob.Any(globs, file) && !slices.ContainsFunc(patterns, func(pattern string) bool { return standsFor(pattern, file) })
	})
}

// Scripts is [Named] for only the files that the command runs, and not those that it merely looks at.
func Scripts(argv []string, top string, files []string) []string {
	var run []string
	for _, command := range separator().Split(strings.Join(argv, " "), -1) {
		words := shellWords(assignment().ReplaceAllString(command, " "))
		i := slices.IndexFunc(words, func(word string) bool {
			return !leadsToScript().MatchString(word) && !strings.ContainsRune(word, ' ') || slices.Contains(files, path.Clean(word))
		})
		switch {
		case i < 0:
		case words[i] == "cd" || words[i] == "pushd":
			run = append(run, words[i:min(i+2, len(words))]...)
		default:
			run = append(run, words[i])
		}
	}
	return Named(run, top, files)
}

var (
	separator  = lazy.Regexp(`[;&|()\n]+`)
	assignment = lazy.Regexp(`(?:^|\s)\w+=\S*`)
	// leadsToScript matches an interpreter, a wrapper, a flag or a number.
	leadsToScript = lazy.Regexp(`(?i)^(?:(?:\S*/)?(?:(?:ba|da|z|k)?sh|python[\d.]*|node|ruby|perl|php|pwsh|powershell|cmd|env|time(?:out)?)` +
		`(?:\.exe)?|exec|source|if|then|else|do|[.!{]|-.*|/c|\d+[sm]?)$`)
)

// standsFor reports whether a path in a command may mean a file of the project.
func standsFor(pattern, file string) bool {
	inSubmodule := strings.HasPrefix(pattern, file+"/")
	// The start of such a path differs from one checkout to the next.
	rooted := path.IsAbs(pattern) || filepath.IsAbs(pattern) || strings.ContainsAny(pattern, "$%~")
	return pattern == file || inSubmodule || rooted && strings.HasSuffix(pattern, "/"+file)
}

// paths returns each word of the command as a path, from the top and from each folder that it changes to.
func paths(argv []string) []string {
	var words []string
	for _, arg := range argv {
		words = append(words, shellWords(arg)...)
	}
	folders := []string{"."}
	var paths []string
	for i, word := range words {
		word = filepath.ToSlash(word)
		for _, folder := range folders {
			paths = append(paths, path.Join(folder, word))
		}
		paths = append(paths, word)
		if i > 0 && slices.Contains([]string{"cd", "pushd", "-C"}, words[i-1]) {
			folders = append(folders, word, path.Join(folders[len(folders)-1], word))
		}
	}
	return append(paths, argv...)
}

var shellWord = lazy.Regexp(`(?:"[^"]*"|'[^']*'|\\ |[^\s;&|()<>="'` + "`" + `])+`)

// shellWords splits a command at spaces, operators and equals signs. What is in quotes
// may be one name or another command, so it is given both whole and in words.
func shellWords(command string) []string {
	var words []string
	unquote := strings.NewReplacer(`"`, "", `'`, "", `\ `, " ")
	for _, word := range shellWord().FindAllString(command, -1) {
		words = append(words, unquote.Replace(word))
		if last := len(word) - 1; last > 0 && word[0] == word[last] && strings.ContainsAny(word[:1], `"'`) {
			words = append(words, shellWords(word[1:last])...)
		}
	}
	return words
}
