package statefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Prune deletes the oldest files of some kinds, until no more than so many files and bytes are left of them together.
// The newest always stays. What cannot be deleted waits for the next call.
func Prune(state string, files int, bytes int64, kinds ...string) {
	type file struct {
		fs.FileInfo
		kind string
	}
	var all []file
	for _, kind := range kinds {
		entries, _ := os.ReadDir(filepath.Join(state, kind))
		for _, entry := range entries {
			info, err := entry.Info()
			if err == nil && strings.HasPrefix(filepath.Ext(entry.Name()), ".json") {
				all = append(all, file{info, kind})
			}
		}
	}
	slices.SortFunc(all, func(a, b file) int { return b.ModTime().Compare(a.ModTime()) })
	for i, f := range all {
		bytes -= f.Size()
		if i > 0 && (i >= files || bytes < 0) {
			_ = os.Remove(filepath.Join(state, f.kind, f.Name()))
		}
	}
}
