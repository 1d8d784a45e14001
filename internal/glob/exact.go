package glob

import (
	"path"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/lazy"
)

// Exact reads a pattern of a list that allows, and so takes no more than it says. Letter case counts,
// ** spans folders only as a whole name, only a last slash takes all below a name, and a backslash quotes.
// The pattern also takes its own spelling, and that alone if there is an error.
func Exact(text string) (Pattern, error) {
	p := Pattern{exact: true, spelling: path.Clean(text)}
	if strings.HasSuffix(text, "/") {
		p.spelling += "/"
		text += "**/*"
	}
	return p.parse(quoted().ReplaceAllStringFunc(path.Clean(text), respell))
}

// ExactAll is [Exact] for a list in which what is no valid pattern is a plain path.
func ExactAll(texts ...string) []Pattern {
	patterns := make([]Pattern, len(texts))
	for i, text := range texts {
		patterns[i], _ = Exact(text)
	}
	return patterns
}

var (
	quoted = lazy.Regexp(`(?s)\\.|\[[!^]?\]?(?:\\.|[^\]\\])*\]`) // a quoted character, or a class
	member = lazy.Regexp(`(?s)(\\?.)(?:-(\\?.))?`)               // of a class: a character, or a range
	// No path holds a NUL, so that can hide a character from the braces.
	mask   = strings.NewReplacer("{", "\x00(", "}", "\x00)", ",", "\x00.", "*", "\x00+")
	unmask = strings.NewReplacer("\x00(", "{", "\x00)", "}", "\x00.", ",", "\x00+", "*")
)

// respell masks a quoted character or a class. It quotes each member of a class, as path.Match needs for [a-z_-].
func respell(token string) string {
	if token[0] != '[' {
		return mask.Replace(token)
	}
	class, members := "[", token[1:len(token)-1]
	if strings.IndexAny(members, "!^") == 0 {
		class, members = "[^", members[1:]
	}
	for _, ends := range member().FindAllStringSubmatch(members, -1) {
		class += `\` + strings.TrimPrefix(ends[1], `\`)
		if ends[2] != "" {
			class += `-\` + strings.TrimPrefix(ends[2], `\`)
		}
	}
	return mask.Replace(class + "]")
}

// adjoin keeps the stars at a brace from becoming a ** that spans folders.
func adjoin(before, after string) string {
	if !strings.HasSuffix(before, "*") {
		return before + after
	}
	return strings.TrimRight(before, "*") + "*" + strings.TrimLeft(after, "*")
}

// needingText makes a last star stand for some text. So a*/** takes ab itself, and not a, as in the lists that are stored.
func needingText(name string) string {
	if strings.HasSuffix(name, "*") && !strings.HasSuffix(name, `\*`) {
		return strings.TrimRight(name, "*") + "?*"
	}
	return name
}

// spells reports whether a path is what an exact pattern spells, or lies in the folder that it does.
func (p Pattern) spells(file string) bool {
	return file == p.spelling || strings.HasSuffix(p.spelling, "/") && strings.HasPrefix(file, p.spelling)
}

// Below reports whether a path that an exact pattern takes could lie below a folder,
// and whether the pattern singles that folder out, by reaching it without **.
func (p Pattern) Below(folder string) (could, singledOut bool) {
	if strings.HasPrefix(p.spelling, folder+"/") {
		return true, true
	}
	names := strings.Split(folder, "/")
	for _, choice := range p.choices {
		for end := 1; end < len(choice); end++ {
			if p.match(choice[:end], names, p.takesName) {
				could, singledOut = true, singledOut || !slices.Contains(choice[:end], "**")
			}
		}
	}
	return could, singledOut
}
