// Package textfile reads text files however editors and shells saved them.
package textfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// Missing reports whether err says that there is no file at a path.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Read returns the bytes of a regular file of at most limit bytes, and its
// identity. If there is no such file the error satisfies [Missing]; any other
// error is a diagnostic.
func Read(path string, limit int) ([]byte, fs.FileInfo, error) {
	// Opening a pipe would wait for a writer, so look first.
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, unreadable(path, err)
	}
	if !info.Mode().IsRegular() {
		what := "a device or pipe"
		if info.IsDir() {
			what = "a folder"
		}
		return nil, info, diag.Errorf(diag.CodeUnreadable, "this is %s, not a file", what).At(path, 0).
			WithRemedy("name a file instead, or move this out of the way if a file belongs here")
	}
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, info, unreadable(path, err)
	}
	defer f.Close()
	data := make([]byte, min(info.Size(), int64(limit))+1)
	n, err := f.Read(data)
	if int64(n) == info.Size() && n > 0 && n <= limit && err == nil {
		return data[:n], info, nil // it came whole, with room to spare
	}
	buf := bytes.NewBuffer(data[:n])
	if _, err := buf.ReadFrom(io.LimitReader(f, int64(limit)+1-int64(n))); err != nil {
		return nil, info, unreadable(path, err)
	}
	if buf.Len() > limit {
		return nil, info, TooLarge(path, limit)
	}
	return buf.Bytes(), info, nil
}

// TooLarge returns the diagnostic for a file of more than limit bytes.
func TooLarge(path string, limit int) diag.Diagnostic {
	d := diag.Errorf(diag.CodeLimit, "the file is larger than %d KiB", limit>>10).At(path, 1)
	d.Column = 1
	return d.WithRemedy("check that it is the right file, and move bulky data elsewhere")
}

// NotFound turns a [Missing] error into a diagnostic, for a file that the user named.
func NotFound(path string, err error) error {
	if Missing(err) {
		return diag.Errorf(diag.CodeNotFound, "no such file").At(path, 0).WithRemedy("check the path")
	}
	return err
}

func unreadable(path string, err error) error {
	if Missing(err) {
		return err
	}
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return diag.Errorf(diag.CodeUnreadable, "cannot read the file: %v", err).At(path, 0).
		WithRemedy("check its permissions, and where it points if it is a link")
}
