// Package suggest matches what people typed against known names.
package suggest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Match returns the name that typed spells, whatever its letter case and
// whichever of "-", "_", "." and spaces stand between its words.
func Match(typed string, names []string) (string, bool) {
	if i := slices.Index(names, typed); i >= 0 {
		return names[i], true
	}
	return Prepare(names).closest(typed, 0)
}

// Same reports whether two names are one, as [Match] sees them. A name with nothing but separators is nobody's.
func Same(a, b string) bool {
	x := fold(make([]byte, 0, 64), a)
	y := fold(make([]byte, 0, 64), b)
	return len(x) > 0 && bytes.Equal(x, y)
}

// Key returns what all the spellings of a name have in common, for use in a map.
func Key(name string) string { return string(fold(nil, name)) }

// Nearest returns the name that typed is within a typo of.
func Nearest(typed string, names []string) (string, bool) { return Prepare(names).Nearest(typed) }

// Names is a list of names, made ready to be matched against many times.
type Names struct {
	names  []string
	folded [][]byte
}

// Prepare returns names as [Names].
func Prepare(names []string) Names {
	n := Names{names, make([][]byte, len(names))}
	for i, name := range names {
		n.folded[i] = fold(make([]byte, 0, len(name)), name)
	}
	return n
}

// Match is like the function [Match].
func (n Names) Match(typed string) (string, bool) {
	if i := slices.Index(n.names, typed); i >= 0 {
		return n.names[i], true
	}
	return n.closest(typed, 0)
}

// Nearest is like the function [Nearest].
func (n Names) Nearest(typed string) (string, bool) { return n.closest(typed, 2) }

// closest returns the first name at the least distance from typed, if that is at most typos.
func (n Names) closest(typed string, typos int) (best string, found bool) {
	folded := fold(make([]byte, 0, 64), typed)
	for i, target := range n.folded {
		// A short name is never a typo away from anything.
		for d := min(typos, len(target)/3); d >= 0 && within(folded, target, d); d-- {
			best, found, typos = n.names[i], true, d-1
		}
	}
	return best, found
}

func fold(to []byte, s string) []byte {
	for _, r := range s {
		if '！' <= r && r <= '～' { // the full-width forms that East Asian input methods type
			r -= '！' - '!'
		}
		switch {
		case 'a' <= r && r <= 'z':
			to = append(to, byte(r))
		case r == '-' || r == '_' || r == '.' || unicode.IsSpace(r):
		case r <= unicode.MaxASCII || !unicode.In(r, unicode.Pd, unicode.Cf):
			to = utf8.AppendRune(to, unicode.ToLower(r))
		}
	}
	return to
}

// Remedy tells how to replace a wrong name: with the nearest one, if there is
// one, or with one of the names. A list that would bury a near name is left out.
func Remedy(typed string, names []string) string {
	const mostBesideNear = 10
	if near, ok := Nearest(typed, names); ok && len(names) > mostBesideNear {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return DidYouMean(typed, names) + "use one of: " + strings.Join(names, ", ")
}

// DidYouMean returns a question to put before a remedy, or "" if no name is near.
func DidYouMean(typed string, names []string) string {
	if near, ok := Nearest(typed, names); ok {
		return fmt.Sprintf("did you mean %q? Otherwise ", near)
	}
	return ""
}

// within reports whether a few insertions, deletions, substitutions and swaps of neighbours turn a into b.
func within(a, b []byte, edits int) bool {
	if max(len(a)-len(b), len(b)-len(a)) > edits {
		return false
	}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	switch {
	case len(a) == 0 || len(b) == 0:
		return true
	case edits == 0:
		return false
	case len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && within(a[2:], b[2:], edits-1):
		return true
	default:
		return within(a[1:], b[1:], edits-1) || within(a[1:], b, edits-1) || within(a, b[1:], edits-1)
	}
}
