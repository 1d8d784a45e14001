package truepath

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// ask has Windows name the file, since only it sees through junctions, and drives that stand for a folder or a share.
func ask(typed string) string {
	final, err := finalPath(typed)
	parent := filepath.Dir(typed)
	switch {
	case err != nil && parent == typed:
		return typed
	case err != nil:
		return filepath.Join(ask(parent), filepath.Base(typed))
	}
	if share, isShare := strings.CutPrefix(final, `\\?\UNC\`); isShare {
		return `\\` + share
	}
	return strings.TrimPrefix(final, `\\?\`)
}

func finalPath(typed string) (string, error) {
	name, err := windows.UTF16PtrFromString(typed)
	if err != nil {
		return "", err
	}
	// With no access asked for, it is in no other process's way. The flag lets it open a folder.
	file, err := windows.CreateFile(name, 0, 0, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = windows.CloseHandle(file) }()
	final := make([]uint16, windows.MAX_LONG_PATH)
	_, err = windows.GetFinalPathNameByHandle(file, &final[0], windows.MAX_LONG_PATH, 0)
	return windows.UTF16ToString(final), err
}
