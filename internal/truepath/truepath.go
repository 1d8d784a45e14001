// Package truepath gives a file the one path that it has, however its path was typed.
package truepath

import (
	"path/filepath"
	"slices"

	"github.com/agentsmode/agents-mode/internal/layout"
)

// Of returns an absolute path with its links followed, and with each name as the disk spells it.
// The part of it that does not exist stays as it is.
func Of(typed string) string {
	if !filepath.IsAbs(typed) {
		return layout.RealPath(typed)
	}
	return ask(layout.RealPath(typed))
}

// Keys returns the paths by which a folder's state may be named: the true one, and
// then the one that earlier releases took, if that is another.
func Keys(typed string) []string {
	return slices.Compact([]string{Of(typed), layout.RealPath(typed)})
}
