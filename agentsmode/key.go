package agentsmode

import "github.com/agentsmode/agents-mode/internal/overlay"

// ParseKey returns a dotted key in canonical spelling, whether or not any layer sets it.
func ParseKey(key string) (string, error) {
	path, err := overlay.ParsePath(key)
	return path.Key, err
}
