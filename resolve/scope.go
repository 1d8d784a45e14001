package resolve

import (
	"path"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/contract"
)

// scope is a path or glob, split into its segments. With none it covers everything.
type scope []string

const wildcards = "*?[{"

func parseScopes(patterns []string) []scope {
	scopes := make([]scope, len(patterns))
	for i, pattern := range patterns {
		// Letter case is dropped because some file systems do.
		pattern = path.Clean(strings.ToLower(strings.ReplaceAll(strings.TrimSpace(pattern), `\`, "/")))
		// A path that does not start in the project may be any path in it.
		if pattern != "." && pattern != ".." && !strings.HasPrefix(pattern, "../") && !contract.IsAbsolute(pattern) {
			scopes[i] = strings.Split(pattern, "/")
		}
	}
	return scopes
}

func anyOverlap(these, those []scope) bool {
	return slices.ContainsFunc(these, func(a scope) bool { return slices.ContainsFunc(those, a.mayOverlap) })
}

// mayOverlap errs towards true: a false means that no path lies in both.
func (a scope) mayOverlap(b scope) bool {
	for i := range min(len(a), len(b)) {
		if spansFolders(a[i]) || spansFolders(b[i]) {
			return true
		}
		if !segmentsMayMatch(a[i], b[i]) {
			return false
		}
	}
	return true // one lies inside the other
}

// spansFolders reports whether a segment holds "**", or braces that go on past a slash.
func spansFolders(segment string) bool {
	return strings.Contains(segment, "**") || strings.Count(segment, "{") != strings.Count(segment, "}")
}

// segmentsMayMatch compares the literal text before the first wildcard and after the last.
func segmentsMayMatch(a, b string) bool {
	if !strings.ContainsAny(a, wildcards) && !strings.ContainsAny(b, wildcards) {
		return a == b
	}
	headA, tailA := literalEnds(a)
	headB, tailB := literalEnds(b)
	return (strings.HasPrefix(headA, headB) || strings.HasPrefix(headB, headA)) &&
		(strings.HasSuffix(tailA, tailB) || strings.HasSuffix(tailB, tailA))
}

func literalEnds(segment string) (head, tail string) {
	first := strings.IndexAny(segment, wildcards)
	if first < 0 {
		return segment, segment
	}
	return segment[:first], segment[strings.LastIndexAny(segment, wildcards+"]}")+1:]
}
