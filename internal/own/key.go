package own

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/overlay"
)

// IsKey reports whether a dotted key can be a program's own: it is not ours, and no near miss of ours.
func IsKey(key string) bool {
	names := strings.Split(key, ".")
	_, ours := overlay.MapDepth(names[0])
	return !ours && !slices.Contains(names, "") && overlay.MeantAsOurs(names[0]) == "" && overlay.MeantAsOurs(key) == ""
}

// Follow walks a dotted key down any tree. It returns the entries on the way, the outermost first, and the
// names below them that are not there. A name may hold dots itself: the longest that leads to the key wins.
func Follow[T any](from T, key string, entriesOf func(T) []T, nameOf func(T) string) (found []T, missing []string) {
	var starts []T
	for _, entry := range entriesOf(from) {
		rest, ok := strings.CutPrefix(key, nameOf(entry))
		if ok && rest == "" {
			return []T{entry}, nil
		}
		if ok && rest[0] == '.' {
			starts = append(starts, entry)
		}
	}
	slices.SortStableFunc(starts, func(a, b T) int { return len(nameOf(b)) - len(nameOf(a)) })
	missing = strings.Split(key, ".")
	for i, entry := range starts {
		below, left := Follow(entry, key[len(nameOf(entry))+1:], entriesOf, nameOf)
		if i == 0 || len(left) == 0 {
			found, missing = append([]T{entry}, below...), left
		}
		if len(left) == 0 {
			break
		}
	}
	return found, missing
}
