//go:build !windows

package truepath

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

// macDisk opens a folder by any letter case, and by either form of é.
type macDisk struct{ files fstest.MapFS }

func (d macDisk) Open(name string) (fs.File, error) {
	for listed := range d.files {
		if strings.EqualFold(listed, strings.ReplaceAll(strings.ToLower(name), "\u00e9", "e\u0301")) {
			return d.files.Open(listed)
		}
	}
	return d.files.Open(name)
}

func TestNamesAreSpelledAsTheDiskListsThem(t *testing.T) {
	folder := &fstest.MapFile{Mode: fs.ModeDir}
	mac := macDisk{fstest.MapFS{"Users": folder, "Users/My App": folder, "Users/Cafe\u0301": folder}}
	linux := fstest.MapFS{"src/App": folder, "src/APP": folder, "src/Lib": folder}
	for _, c := range []struct {
		disk        fs.FS
		typed, want string
	}{
		{mac, "/", "/"},
		{mac, "/Users/My App", "/Users/My App"},
		{mac, "/users/MY APP", "/Users/My App"},
		{mac, "/users/my app/New/File", "/Users/My App/New/File"},
		{mac, "/Users/caf\u00e9", "/Users/Cafe\u0301"},
		{linux, "/src/App", "/src/App"},
		{linux, "/src/APP", "/src/APP"},
		{linux, "/src/app", "/src/app"},
		{linux, "/src/lib", "/src/lib"},
	} {
		if got := respell(c.disk, c.typed); got != c.want {
			t.Errorf("%+q is %+q, want %+q", c.typed, got, c.want)
		}
	}
}
