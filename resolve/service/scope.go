package service

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/glob"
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

// covers reports whether all that write permits lies in scope. In doubt it says no.
func covers(scope, write string) bool {
	if !strings.ContainsAny(scope, glob.Wildcards) && !strings.HasSuffix(scope, "/") {
		scope += "/**"
	}
	wide, _ := glob.Exact(scope) // loading has checked it
	narrow, err := glob.Exact(write)
	if err != nil { // it permits only what it spells
		return !strings.HasSuffix(write, "/") && wide.Match(write)
	}
	// It also permits a file with its very braces in the name, so those must fit too, or be the scope's own.
	names := strings.Split(write, "/")
	for i, name := range names {
		if !slices.Contains(strings.Split(scope, "/"), name) {
			names[i] = strings.NewReplacer("{", "\x01", "}", "\x01").Replace(name)
		}
	}
	spelled, err := glob.Exact(strings.Join(names, "/"))
	return err == nil && wide.Covers(narrow) && wide.Covers(spelled)
}
