//go:build !windows

package truepath

import (
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/agentsmode/agents-mode/internal/glob"
)

func ask(typed string) string { return respell(os.DirFS("/"), typed) }

// respell returns an absolute path with each name as its folder lists it.
func respell(disk fs.FS, typed string) string {
	dir := "."
	for name := range strings.SplitSeq(strings.TrimPrefix(typed, "/"), "/") {
		dir = path.Join(dir, listedName(disk, dir, name))
	}
	return path.Join("/", dir)
}

func listedName(disk fs.FS, dir, name string) string {
	otherCase := strings.ToUpper(name)
	if otherCase == name {
		otherCase = strings.ToLower(name)
	}
	_, errTyped := fs.Stat(disk, path.Join(dir, name))
	_, errOther := fs.Stat(disk, path.Join(dir, otherCase))
	if errTyped != nil || errOther != nil {
		return name // it is not there, or letter case counts
	}
	entries, _ := fs.ReadDir(disk, dir) // in a folder that cannot be listed, the name stays
	listed, folded := name, glob.Fold(name)
	for _, entry := range entries {
		if entry.Name() == name {
			return name
		}
		if glob.Fold(entry.Name()) == folded {
			listed = entry.Name()
		}
	}
	return listed
}
