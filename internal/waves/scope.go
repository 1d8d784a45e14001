package waves

import (
	"path"
	"strings"

	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/glob"
	"github.com/agentsmode/agents-mode/internal/lazy"
)

// scope is a path or glob, split into its segments. With none it covers everything.
type scope []string

// escaped finds a backslash that may quote a glob's special character.
var escaped = lazy.Regexp(`\\[*?[\]{}]`)

func parseScopes(patterns []string) []scope {
	scopes := make([]scope, 0, len(patterns))
	for _, pattern := range patterns {
		scopes = append(scopes, parseScope(pattern))
		// In `a\*` the backslash is a Windows separator or an escape; both readings count.
		if strings.Contains(pattern, `\`) && escaped().MatchString(pattern) {
			scopes = append(scopes, parseScope(escaped().ReplaceAllString(pattern, "?")))
		}
	}
	return scopes
}

func parseScope(pattern string) scope {
	pattern = glob.Fold(strings.TrimSpace(pattern))
	if first := strings.IndexAny(pattern, glob.Wildcards); first >= 0 && strings.Contains(pattern[first:], "../") {
		return nil // there is no telling where it climbs to
	}
	// A path that does not start in the project may be any path in it.
	pattern = path.Clean(pattern)
	if pattern == "." || pattern == ".." || strings.HasPrefix(pattern, "../") || contract.IsAbsolute(pattern) {
		return nil
	}
	return strings.Split(pattern, "/")
}

// spansFolders reports whether a segment may match a slash: it holds "**", a
// negated class or a range, or braces or brackets that go on past its end.
func spansFolders(segment string) bool {
	_, class, hasClass := strings.Cut(segment, "[")
	return strings.Contains(segment, "**") || strings.Count(segment, "{") != strings.Count(segment, "}") ||
		hasClass && (strings.ContainsAny(class, "!^-") || strings.LastIndex(segment, "[") > strings.LastIndex(segment, "]"))
}
