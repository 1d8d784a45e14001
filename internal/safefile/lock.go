package safefile

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// Lock waits, for at most patience, until no other writer works in the folder
// of the file at path. The folder must exist. The lock dies with the process.
//
// It locks the folder itself, which leaves no file behind and holds between
// users. Where that cannot be done (Windows, some network file systems) it
// locks a file in the state folder.
func Lock(ctx context.Context, path, state string, patience time.Duration) (unlock func(), err error) {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	dir := filepath.Dir(path)
	err = errors.ErrUnsupported
	if runtime.GOOS != "windows" {
		unlock, err = take(waiting, flock.New(dir, flock.SetFlag(os.O_RDONLY)))
	}
	if err != nil && waiting.Err() == nil {
		locks := filepath.Join(state, "locks")
		if state == "" {
			locks = filepath.Join(os.TempDir(), "agentsmode-locks")
		}
		if err = os.MkdirAll(locks, 0o700); err == nil {
			unlock, err = take(waiting, flock.New(filepath.Join(locks, fmt.Sprintf("%x", sha256.Sum256([]byte(dir))))))
		}
	}
	switch {
	case err == nil:
		return unlock, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case waiting.Err() != nil:
		return nil, diag.Errorf(diag.CodeLocked, "another process has kept the file locked for %v", patience).At(path, 0).
			WithRemedy("try again when it has finished")
	default:
		return nil, Failure(path, err)
	}
}

// MakeAndLock is [Lock] for a file whose folder may have to be created.
func MakeAndLock(ctx context.Context, path, state string, patience time.Duration) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, Failure(path, err)
	}
	return Lock(ctx, path, state, patience)
}

func take(ctx context.Context, lock *flock.Flock) (func(), error) {
	if _, err := lock.TryLockContext(ctx, 3*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}
