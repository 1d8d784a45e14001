// Package glob matches paths against the patterns that people write in a policy.
//
// In a pattern, * and ? stay within a name, ** spans folders, and {a,b} and [a-z] choose. A pattern
// starts at the top, and one that ends in a plain name takes all below that name too.
// Letter case is ignored, as some file systems do.
package glob

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// maxChoices bounds what the braces of one pattern may spell out.
const maxChoices = 256

// Pattern is a parsed pattern: each of its choices, as the names between the slashes.
type Pattern [][]string

// Parse reads a pattern. The error says how to mend it.
func Parse(text string) (Pattern, error) {
	text = strings.ToLower(strings.ReplaceAll(text, `\`, "/"))
	if strings.HasPrefix(text, "!") {
		return nil, errors.New("a pattern cannot take paths away; name those that you want")
	}
	choices, err := expand(text)
	if err != nil {
		return nil, err
	}
	var pattern Pattern
	for _, choice := range choices {
		names, err := split(choice)
		if err != nil {
			return nil, err
		}
		pattern = append(pattern, names)
	}
	return pattern, nil
}

// expand spells out the braces, the innermost first.
func expand(text string) ([]string, error) {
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
			spelled = append(spelled, head[:open]+strings.TrimSpace(option)+tail)
		}
		choices = slices.Replace(choices, i, i+1, spelled...)
		if len(choices) > maxChoices {
			return nil, errors.New("its braces spell out more than 256 patterns; use a wildcard")
		}
	}
	return choices, nil
}

func split(choice string) ([]string, error) {
	if strings.TrimSpace(choice) == "" {
		return nil, errors.New("write a path or a pattern, such as auth/**")
	}
	var names []string
	for name := range strings.SplitSeq(strings.ReplaceAll(choice, "[!", "[^"), "/") {
		if _, err := path.Match(name, ""); err != nil {
			return nil, errors.New("close each bracket, as in [a-z]")
		}
		switch {
		case name == "..":
			return nil, errors.New("start from the project's root, and do not climb out of a folder")
		case name != "**" && strings.HasPrefix(name, "**"): // **.sql is meant as **/*.sql
			names = append(names, "**", name[1:])
		case name != "" && name != ".":
			names = append(names, name)
		}
	}
	isPlain := len(names) == 0 || !strings.ContainsAny(names[len(names)-1], "*?[")
	if isPlain || strings.HasSuffix(choice, "/") {
		names = append(names, "**")
	}
	return names, nil
}

// Match reports whether the pattern takes a slash-separated path.
func (p Pattern) Match(file string) bool {
	names := strings.Split(strings.ToLower(path.Clean(file)), "/")
	return slices.ContainsFunc(p, func(choice []string) bool { return match(choice, names, matchName) })
}

// Covers reports whether p takes every path that another pattern takes. Where that is hard to tell, it says no.
func (p Pattern) Covers(other Pattern) bool {
	coversName := func(wide, narrow string) bool {
		isPlain := !strings.ContainsAny(narrow, "*?[")
		return narrow != "**" && (wide == narrow || wide == "*" || isPlain && matchName(wide, narrow))
	}
	return !slices.ContainsFunc(other, func(narrow []string) bool {
		return !slices.ContainsFunc(p, func(wide []string) bool { return match(wide, narrow, coversName) })
	})
}

// match goes back only to the last **, which keeps its time from growing with their number.
func match(pattern, names []string, takes func(pattern, name string) bool) bool {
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
	return !slices.ContainsFunc(pattern[at:], func(name string) bool { return name != "**" })
}

// matchName also takes a name as it stands, since some frameworks put brackets into theirs.
func matchName(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // Parse has checked it
	return matched || pattern == name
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
