package statefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Prune deletes the oldest files of a kind, until no more than so many files and bytes are left.
// The newest always stays. What cannot be deleted waits for the next call.
func Prune(state, kind string, files int, bytes int64) {
	entries, _ := os.ReadDir(filepath.Join(state, kind))
	var all []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == ".json" {
			all = append(all, info)
		}
	}
	slices.SortFunc(all, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, info := range all {
		bytes -= info.Size()
		if i > 0 && (i >= files || bytes < 0) {
			_ = os.Remove(filepath.Join(state, kind, info.Name()))
		}
	}
}
