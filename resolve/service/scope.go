package service

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

const (
	maxNameLength   = 200
	plainNameRemedy = "use at most 200 letters, digits, dots, dashes and underscores, with a letter or a digit at each end"
)

func isPlainName(name string) bool {
	return name != "" && len(name) <= maxNameLength && strings.Trim(name, "._-") == name &&
		!strings.ContainsFunc(name, func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("._-", r) })
}

func isAlphanumeric(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

func (c *checker) checkCount(field string, mode Mode, paths []string) {
	if mode == ModeReadOnly && len(paths) > 0 {
		c.fail(field, diag.CodeInvalidValue, "must be empty for a read-only service", "empty the list, or use a bounded-write service")
	} else if mode == ModeBoundedWrite && len(paths) == 0 {
		c.fail(field, diag.CodeInvalidValue, "must not be empty for a bounded-write service", "list what may be written")
	}
}

// checkPath reports whether a path or a glob stays in the project on every system.
func (c *checker) checkPath(field, p string) bool {
	var complaint string
	switch {
	case strings.HasPrefix(p, "/") || len(p) > 1 && p[1] == ':':
		complaint = "is an absolute path"
	case strings.ContainsFunc(p, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }):
		complaint = "holds a backslash or a control character"
	case slices.Contains(strings.Split(p, "/"), ".."):
		complaint = "holds .."
	case inGitFolder(p):
		complaint = "lies in .git, which no service may write"
	default:
		return true
	}
	c.fail(field, diag.CodeInvalidValue, fmt.Sprintf("%.80q %s", p, complaint), "give a path from the project's root, such as docs/notes.md")
	return false
}

func inGitFolder(slashed string) bool {
	return strings.Contains("/"+strings.ToLower(slashed)+"/", "/.git/")
}

func (c *checker) checkWrites(d Declaration, writes []string) {
	if c.checkCount("allowedWrites", d.Mode, writes); d.Mode == ModeReadOnly {
		return
	}
	for i, write := range writes {
		field := item("allowedWrites", i)
		if c.checkPath(field, write) && !slices.ContainsFunc(d.AllowedWriteScopes, func(scope string) bool { return covers(scope, write) }) {
			c.fail(field, diag.CodeInvalidValue, fmt.Sprintf("%.80q is not wholly inside a scope of %s", write, d.ID),
				"name files within: "+strings.Join(d.AllowedWriteScopes, ", "))
		}
	}
}

const wildcards = "*?[{"

// spellOut cleans a pattern, and writes a trailing slash as the glob that it means.
func spellOut(pattern string) string {
	if strings.HasSuffix(pattern, "/") {
		pattern += "**/*"
	}
	return path.Clean(pattern)
}

// covers reports whether all that write permits lies in scope. In doubt it says no.
func covers(scope, write string) bool {
	if write = spellOut(write); !strings.ContainsAny(scope, wildcards) && !strings.HasSuffix(scope, "/") {
		scope += "/**"
	}
	if scope = spellOut(scope); scope == write {
		return true
	}
	if !strings.ContainsAny(write, wildcards) {
		return matches(scope, write)
	}
	// held[i] says that the scope's segments so far cover the first i of the write's.
	segments := strings.Split(write, "/")
	held := make([]bool, len(segments)+1)
	held[0] = !slices.ContainsFunc(segments, mayCrossFolders)
	outers := strings.Split(scope, "/")
	for n, outer := range outers {
		next := make([]bool, len(held))
		for i := range next {
			if outer == "**" {
				// After a wildcard, a last "**" does not dependably match nothing.
				mayBeEmpty := n == 0 || n < len(outers)-1
				next[i] = held[i] && mayBeEmpty || i > 0 && (next[i-1] || held[i-1])
			} else {
				next[i] = i > 0 && held[i-1] && coversSegment(outer, segments[i-1])
			}
		}
		held = next
	}
	return held[len(segments)]
}

// mayCrossFolders reports whether a segment other than "**" might match a slash,
// as a negated class or a range can, or a star beside braces.
func mayCrossFolders(segment string) bool {
	if !doublestar.ValidatePattern(segment) || strings.Contains(segment, "{") && strings.ContainsAny(segment, "*[") {
		return true
	}
	_, classes, _ := strings.Cut(segment, "[")
	return strings.ContainsAny(classes[:max(0, strings.LastIndexByte(classes, ']'))], "!^-")
}

func coversSegment(outer, inner string) bool {
	first := strings.IndexAny(inner, wildcards)
	switch {
	case inner == "**":
		return false
	case outer == inner:
		return true
	case first < 0:
		return matches(outer, inner)
	case strings.ContainsAny(outer, "?["):
		return false
	}
	// The part that varies becomes a character that only a star can match.
	last := max(first, strings.LastIndexAny(inner, "*?]}"))
	return matches(outer, inner[:first]+"\x00"+inner[last+1:])
}

func matches(pattern, name string) bool {
	matched, err := doublestar.Match(pattern, name)
	return matched && err == nil
}
