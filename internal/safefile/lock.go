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
	"github.com/agentsmode/agents-mode/internal/truepath"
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
	lock, err := lockFolder(waiting, filepath.Dir(path))
	if err != nil && waiting.Err() == nil {
		lock, err = lockStandIn(waiting, filepath.Dir(path), state)
	}
	switch {
	case err == nil:
		return func() { _ = lock.Unlock() }, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case waiting.Err() != nil:
		return nil, keptLocked(path, patience)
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

func keptLocked(path string, patience time.Duration) error {
	return diag.Errorf(diag.CodeLocked, "another process has kept the file locked for %v", patience).At(path, 0).
		WithRemedy("try again when it has finished")
}

func lockFolder(ctx context.Context, dir string) (*flock.Flock, error) {
	if runtime.GOOS == "windows" {
		return nil, errors.ErrUnsupported
	}
	return take(ctx, flock.New(dir, flock.SetFlag(os.O_RDONLY)))
}

// lockStandIn locks the file in the state folder that stands for a folder.
func lockStandIn(ctx context.Context, dir, state string) (*flock.Flock, error) {
	locks := filepath.Join(state, "locks")
	if state == "" {
		locks = filepath.Join(os.TempDir(), "agentsmode-locks")
	}
	if err := os.MkdirAll(locks, 0o700); err != nil {
		return nil, err
	}
	return take(ctx, flock.New(filepath.Join(locks, fmt.Sprintf("%x", sha256.Sum256([]byte(truepath.Of(dir)))))))
}

func take(ctx context.Context, lock *flock.Flock) (*flock.Flock, error) {
	_, err := lock.TryLockContext(ctx, 3*time.Millisecond)
	return lock, err
}
