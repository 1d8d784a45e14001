package gate

import (
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unknown stands in a word for what only running the command would tell.
const unknown = "\x00"

// line is what a gate's command says.
type line struct {
	// commands holds the words of each simple command, and words all of them, also of assignments, loops and redirections.
	commands [][]string
	words    []string
}

// parse reads an argv. An argument may be one name or a script for a shell, so it is read as both.
func parse(argv []string) line {
	var l line
	l.add(argv, 0)
	return l
}

func (l *line) add(command []string, depth int) {
	const deepest = 8
	l.commands, l.words = append(l.commands, command), append(l.words, command...)
	for _, word := range command {
		if depth < deepest && strings.ContainsAny(word, " \t\n;&|()<>'\"$`") {
			l.addScript(word, depth+1)
		}
	}
}

func (l *line) addScript(text string, depth int) {
	file, err := parseScript(runtime.GOOS, text)
	if err != nil { // it may be cmd's
		l.commands, l.words = append(l.commands, strings.Fields(text)), append(l.words, strings.Fields(text)...)
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CallExpr:
			var command []string
			for _, word := range n.Args {
				command = append(command, textOf(word.Parts))
			}
			l.add(command, depth)
		case *syntax.Word:
			l.words = append(l.words, textOf(n.Parts))
		}
		return true
	})
}

// parseScript takes a backslash on Windows for a part of a path.
func parseScript(platform, text string) (*syntax.File, error) {
	if platform == "windows" {
		text = strings.ReplaceAll(text, `\`, "/")
	}
	return syntax.NewParser().Parse(strings.NewReader(strings.ReplaceAll(text, unknown, "$_")), "")
}

func textOf(parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			b.WriteString(strings.NewReplacer(`\\`, `\`, `\`, "").Replace(p.Value))
		case *syntax.SglQuoted:
			b.WriteString(p.Value)
		case *syntax.DblQuoted:
			b.WriteString(textOf(p.Parts))
		default:
			b.WriteString(unknown)
		}
	}
	return b.String()
}

// Script returns the line that an argv has a shell run, or "".
func Script(argv []string) string {
	if len(argv) == 3 && strings.EqualFold(argv[1][min(1, len(argv[1])):], "c") {
		return argv[2]
	}
	return ""
}
