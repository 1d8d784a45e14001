// Package suggest matches what people typed against known names.
package suggest

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Match returns the name that typed spells, whatever its letter case and
// whichever of "-", "_", "." and spaces stand between its words.
func Match(typed string, names []string) (string, bool) {
	if i := slices.Index(names, typed); i >= 0 {
		return names[i], true
	}
	folded := fold(typed)
	for _, name := range names {
		if len(name) >= len(folded) && fold(name) == folded {
			return name, true
		}
	}
	return "", false
}

func fold(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == '.' || unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Pd, unicode.Cf) {
			return -1
		}
		return unicode.ToLower(r)
	}, s)
}

// Nearest returns the name that typed is within a typo of.
func Nearest(typed string, names []string) (string, bool) {
	folded := fold(typed)
	best, bestDistance := "", 3
	for _, name := range names {
		target := fold(name)
		limit := min(2, len(target)/3)
		if abs(len(target)-len(folded)) > limit {
			continue
		}
		if d := distance(folded, target); d <= limit && d < bestDistance {
			best, bestDistance = name, d
		}
	}
	return best, best != ""
}

// Remedy tells how to replace a wrong name: with the nearest one, if there is
// one, and in any case with one of the names.
func Remedy(typed string, names []string) string {
	return DidYouMean(typed, names) + "use one of: " + strings.Join(names, ", ")
}

// DidYouMean returns a question to put before a remedy, or "" if no name is near.
func DidYouMean(typed string, names []string) string {
	if near, ok := Nearest(typed, names); ok {
		return fmt.Sprintf("did you mean %q? Otherwise ", near)
	}
	return ""
}

// distance counts insertions, deletions, substitutions and swaps of neighbours.
func distance(a, b string) int {
	width := len(b) + 1
	rows := make([]int, 3*width)
	older, last, row := rows[:width], rows[width:2*width], rows[2*width:]
	for j := range last {
		last[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			cost := 1
			if a[i-1] == b[j-1] {
				cost = 0
			}
			row[j] = min(last[j]+1, row[j-1]+1, last[j-1]+cost)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}

func abs(n int) int { return max(n, -n) }
