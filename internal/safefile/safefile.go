// Package safefile changes files so that a crash leaves the old content or the
// new, and writers in different processes lose no update.
package safefile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// Replace gives the file at path new content, and keeps its mode and owner.
// A new file gets perm. path must not be a link, and the caller must hold its [Lock].
func Replace(path string, data []byte, perm fs.FileMode) error {
	if err := replace(path, data, perm, func(string) {}); err != nil {
		return Failure(path, err)
	}
	return nil
}

// replace calls after at the end of each step, so that a test can die there.
func replace(path string, data []byte, perm fs.FileMode, after func(step string)) (err error) {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case old.Mode()&0o200 == 0: // a rename would succeed, against the owner's wish
		return errors.New("it is read-only")
	default:
		perm = 0o600
	}
	// The name is fixed, so the next writer clears what a killed one left.
	temporary := path + ".agentsmode-tmp"
	_ = os.Remove(temporary) // if it stays, creating it fails
	f, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = f.Close()
			_ = os.Remove(temporary)
		}
	}()
	after("create")
	if _, err := f.Write(data); err != nil {
		return err
	}
	after("write")
	if old != nil {
		if err := errors.Join(keepOwner(f, old), f.Chmod(old.Mode())); err != nil {
			return err
		}
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	after("sync")
	if err := os.Rename(temporary, path); err != nil {
		return err
	}
	after("rename")
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = dir.Sync() // not every platform can, and the file is whole either way
		_ = dir.Close()
	}
	return nil
}

// Failure returns the diagnostic for a file that could not be written.
func Failure(path string, err error) diag.Diagnostic {
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return diag.Errorf(diag.CodeUnwritable, "cannot write the file: %v", err).At(path, 0).
		WithRemedy("check the permissions of the file and its folder, and the free space")
}

// Backup saves a file's old bytes in the state folder, and returns the copy's path.
func Backup(state, path string, data []byte) (string, error) {
	if state == "" {
		return "", NoState()
	}
	sum := sha256.Sum256(append([]byte(path+"\x00"), data...))
	name := fmt.Sprintf("%s-%x-%s", time.Now().UTC().Format("20060102T150405Z"), sum[:4], strings.TrimPrefix(filepath.Base(path), "."))
	backup := filepath.Join(state, "backups", name)
	if err := os.MkdirAll(filepath.Dir(backup), 0o700); err != nil {
		return "", Failure(backup, err)
	}
	return backup, Replace(backup, data, 0o600)
}

// NoState returns the error for a step that needs the state folder when there is none.
func NoState() error {
	return diag.Errorf(diag.CodeUnwritable, "there is no state folder").WithRemedy("set HOME or XDG_STATE_HOME")
}
