// Package phrase puts counts and lists into words, for messages.
package phrase

import (
	"fmt"
	"strings"
)

// Count returns a number with its noun, such as "1 file" or "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List joins names with commas.
func List[S ~string](names []S) string { return strings.Join(Strings(names), ", ") }

// First lists at most so many names, and counts the rest.
func First[S ~string](names []S, most int) string {
	if len(names) <= most {
		return List(names)
	}
	return fmt.Sprintf("%s and %d more", List(names[:most]), len(names)-most)
}

// Few lists the first five names, and counts the rest.
func Few[S ~string](names []S) string { return First(names, 5) }

// Strings returns names of any type as plain strings.
func Strings[S ~string](names []S) []string {
	plain := make([]string, len(names))
	for i, name := range names {
		plain[i] = string(name)
	}
	return plain
}
