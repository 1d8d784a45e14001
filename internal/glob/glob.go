// Package glob matches paths against the patterns that people write.
//
// In a pattern, * and ? stay within a name, ** spans folders, and {a,b} and [a-z] choose. A pattern starts
// at the top. In doubt, one from [Parse] takes a path and one from [Exact] does not.
package glob

import (
	"errors"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// maxChoices bounds what the braces of one pattern may spell out.
const maxChoices = 256

// Wildcards are the characters that keep a text from being a plain path.
const Wildcards = "*?[{"

// Pattern is a parsed pattern. The zero value takes nothing.
type Pattern struct {
	choices  [][]string // each as the names between the slashes
	exact    bool
	spelling string // of an exact one
}

// Parse reads a pattern of a policy. One that ends in a plain name takes all below that name too,
// and letters are compared as [Fold] leaves them. The error says how to mend it.
func Parse(text string) (Pattern, error) {
	if strings.HasPrefix(text, "!") {
		return Pattern{}, errors.New("a pattern cannot take paths away; name those that you want")
	}
	return Pattern{}.parse(Fold(text))
}

// Fold drops the differences between patterns that some systems do not keep: letter case,
// whether an accent is a character of its own, and the kind of slash.
func Fold(text string) string { return foldLetters(strings.ReplaceAll(text, `\`, "/")) }

func foldLetters(text string) string { return strings.ToLower(norm.NFC.String(text)) }

// parse returns p with the choices of a text.
func (p Pattern) parse(text string) (Pattern, error) {
	spelled, err := p.expand(text)
	if err != nil {
		return p, err
	}
	var choices [][]string
	for _, choice := range spelled {
		names, err := p.split(choice)
		if err != nil {
			return p, err
		}
		if slices.ContainsFunc(names, isMalformed) {
			return p, errors.New("close each bracket, as in [a-z]")
		}
		choices = append(choices, names)
	}
	p.choices = choices
	return p, nil
}

func isMalformed(name string) bool {
	_, err := path.Match(name, "")
	return err != nil
}

// expand spells out the braces, the innermost first.
func (p Pattern) expand(text string) ([]string, error) {
	choices := []string{text}
	for i := 0; i < len(choices); {
		head, tail, closed := strings.Cut(choices[i], "}")
		open := strings.LastIndex(head, "{")
		if closed != (open >= 0) {
			return nil, errors.New("close each brace, as in {a,b}")
		}
		if !closed {
			i++
			continue
		}
		var spelled []string
		for option := range strings.SplitSeq(head[open+1:], ",") {
			spelled = append(spelled, p.splice(head[:open], option, tail))
		}
		choices = slices.Replace(choices, i, i+1, spelled...)
		if len(choices) > maxChoices {
			return nil, errors.New("its braces spell out more than 256 patterns; use a wildcard")
		}
	}
	return choices, nil
}

// splice puts an option in the place of its braces.
func (p Pattern) splice(head, option, tail string) string {
	switch {
	case !p.exact:
		return head + strings.TrimSpace(option) + tail
	case strings.HasPrefix(tail, "*"):
		return adjoin(head, adjoin(option, tail))
	default:
		return adjoin(head, option+tail)
	}
}

func (p Pattern) split(choice string) ([]string, error) {
	if p.exact {
		return strings.Split(unmask.Replace(choice), "/"), nil
	}
	if strings.TrimSpace(choice) == "" {
		return nil, errors.New("write a path or a pattern, such as auth/**")
	}
	var names []string
	for name := range strings.SplitSeq(strings.ReplaceAll(choice, "[!", "[^"), "/") {
		switch {
		case name == "..":
			return nil, errors.New("start from the project's root, and do not climb out of a folder")
		case name != "**" && strings.HasPrefix(name, "**"): // **.sql is meant as **/*.sql
			names = append(names, "**", name[1:])
		case name != "" && name != ".":
			names = append(names, name)
		}
	}
	isPlain := len(names) == 0 || !strings.ContainsAny(names[len(names)-1], Wildcards)
	if isPlain || strings.HasSuffix(choice, "/") {
		names = append(names, "**")
	}
	return names, nil
}

// Match reports whether the pattern takes a slash-separated path.
func (p Pattern) Match(file string) bool {
	file = path.Clean(file)
	if !p.exact {
		file = foldLetters(file)
	}
	return p.spells(file) || p.matchAny(strings.Split(file, "/"), p.takesName)
}

// Any reports whether one of the patterns takes a path.
func Any(patterns []Pattern, file string) bool {
	return slices.ContainsFunc(patterns, func(p Pattern) bool { return p.Match(file) })
}

// Covers reports whether p takes every path that another pattern's wildcards and choices do.
// Where that is hard to tell, it says no.
func (p Pattern) Covers(other Pattern) bool {
	return !slices.ContainsFunc(other.choices, func(narrow []string) bool { return !p.matchAny(narrow, p.coversName) })
}

func (p Pattern) coversName(wide, narrow string) bool {
	switch {
	case narrow == "**":
		return false
	case wide == narrow:
		return true
	case !strings.ContainsAny(narrow, Wildcards):
		return p.takesName(wide, narrow)
	default: // the part that varies becomes a character that only a star can match
		head, tail := LiteralEnds(narrow)
		return !strings.ContainsAny(wide, "?[") && p.takesName(wide, head+"\x00"+tail)
	}
}

// LiteralEnds returns the text of a name before its first wildcard, and after its last.
func LiteralEnds(name string) (head, tail string) {
	first := strings.IndexAny(name, Wildcards)
	if first < 0 {
		return name, name
	}
	return name[:first], name[strings.LastIndexAny(name, Wildcards+"]}")+1:]
}

func (p Pattern) matchAny(names []string, takes func(pattern, name string) bool) bool {
	return slices.ContainsFunc(p.choices, func(choice []string) bool { return p.match(choice, names, takes) })
}

// match goes back only to the last **, which keeps its time from growing with their number.
func (p Pattern) match(pattern, names []string, takes func(pattern, name string) bool) bool {
	lastSpan, resume := -1, 0
	at := 0
	for next := 0; next < len(names); {
		switch {
		case at < len(pattern) && pattern[at] == "**":
			lastSpan, resume = at, next
			at++
		case at < len(pattern) && takes(pattern[at], names[next]):
			at++
			next++
		case lastSpan >= 0:
			resume++
			at, next = lastSpan+1, resume
		default:
			return false
		}
	}
	if p.exact && at < len(pattern) {
		return at > 0 && slices.Equal(pattern[at:], []string{"**"}) && takes(needingText(pattern[at-1]), names[len(names)-1])
	}
	return !slices.ContainsFunc(pattern[at:], func(name string) bool { return name != "**" })
}

// takesName lets a policy take a name as it stands too, since some frameworks put brackets into theirs.
func (p Pattern) takesName(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // parse has checked it
	return matched || !p.exact && pattern == name
}

// Split parts a text at each comma that is outside braces.
func Split(text string) []string {
	var patterns []string
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case r == '{':
			depth++
		case r == '}':
			depth--
		case r == ',' && depth == 0:
			patterns = append(patterns, text[start:i])
			start = i + 1
		}
	}
	return append(patterns, text[start:])
}
