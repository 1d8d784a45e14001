package hook

import (
	"os"
	"slices"
	"strings"
)

// readPowerShell is [readCommand] for PowerShell. It knows quotes, comments and where a command ends, and no variable.
func readPowerShell(command, dir string) []send {
	p := powerShell{reader: reader{scope: scope{dir, os.Environ()}}, rest: command}
	for p.rest != "" {
		p.next()
	}
	p.endCommand()
	return p.sends
}

type powerShell struct {
	reader
	rest    string
	words   []string
	word    strings.Builder
	hasWord bool    // it may be empty
	blocks  []scope // as each was at its opening brace
}

// next takes one character, or one quoted text or comment.
func (p *powerShell) next() {
	switch c := p.rest[0]; {
	case p.skip("<#"):
		p.upTo("#>")
	case p.skip("@'"):
		p.add(p.upTo("\n'@"))
	case p.skip(`@"`):
		p.add(withoutVariables(p.upTo("\n\"@")))
	case p.skip("'"):
		p.add(p.upTo("'"))
	case p.skip(`"`):
		p.rest = strings.ReplaceAll(p.rest, "`\"", "'") // so that an escaped quote ends nothing
		p.add(withoutVariables(p.upTo(`"`)))
	case p.skip("`\r\n"), p.skip("`\n"), p.skip("2>&1"), p.skip(" "), p.skip("\t"), p.skip("\r"):
		p.endWord()
	case c == '#' && !p.hasWord:
		p.upTo("\n")
		p.endCommand()
	case strings.IndexByte("\n;|&(){}", c) >= 0:
		p.rest = p.rest[1:]
		p.endAt(c)
	default:
		p.add(p.rest[:1])
		p.rest = p.rest[1:]
	}
}

func (p *powerShell) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

// upTo returns the text before an end. Without that end PowerShell runs nothing, so the command is dropped.
func (p *powerShell) upTo(end string) string {
	text, rest, found := strings.Cut(p.rest, end)
	p.rest = rest
	if !found && end != "\n" {
		p.words = nil
	}
	return text
}

func withoutVariables(text string) string { return strings.ReplaceAll(text, "$", unknown) }

func (p *powerShell) add(text string) {
	p.word.WriteString(text)
	p.hasWord = true
}

func (p *powerShell) endWord() {
	if p.hasWord {
		p.words = append(p.words, p.word.String())
	}
	p.word.Reset()
	p.hasWord = false
}

func (p *powerShell) endAt(c byte) {
	if c == '(' { // the value of an expression
		p.add(unknown)
	}
	p.endCommand()
	switch {
	case c == '{':
		p.blocks = append(p.blocks, p.scope)
	case c == '}' && len(p.blocks) > 0:
		p.doubt(p.blocks[len(p.blocks)-1])
		p.blocks = p.blocks[:len(p.blocks)-1]
	}
}

func (p *powerShell) endCommand() {
	p.endWord()
	words := p.words
	p.words = nil
	if len(words) > 0 && strings.HasPrefix(words[0], "$") {
		words = p.assignment(words)
	}
	if redirect := slices.IndexFunc(words, isRedirect); redirect >= 0 {
		words, p.hasWritten = words[:redirect], true
	}
	if len(words) == 0 {
		return
	}
	for i, word := range words {
		if strings.HasPrefix(word, "$") || strings.HasPrefix(word, "@") && len(word) > 1 {
			words[i] = unknown
		}
	}
	if slices.Contains([]string{"set-location", "push-location", "pop-location", "sl", "chdir"}, programOf(words[0])) {
		words = slices.DeleteFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") })
		words[0] = "cd"
	}
	p.run(words, "")
}

func isRedirect(word string) bool { return strings.HasPrefix(strings.TrimLeft(word, "*123456"), ">") }

// assignment notes a variable of the environment, and returns the command on the right, if there is one.
func (p *powerShell) assignment(words []string) []string {
	name, right, isAssignment := strings.Cut(strings.Join(words, "\x01"), "=")
	if !isAssignment {
		return nil
	}
	variable, isEnvironment := strings.CutPrefix(strings.ToUpper(strings.Trim(name, "\x01")), "$ENV:")
	if isEnvironment {
		p.set(variable, unknown)
	}
	return strings.FieldsFunc(right, func(r rune) bool { return r == '\x01' })
}
