package safefile

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Hold shows that this process is at some work, by a lock on a file at path, until release is
// called or the process dies. It waits while another holds it, for as long as ctx allows.
func Hold(ctx context.Context, path string) (release func(), err error) {
	const pause = 20 * time.Millisecond
	err = os.MkdirAll(filepath.Dir(path), 0o700)
	for err == nil {
		lock := flock.New(path)
		_, err = lock.TryLockContext(ctx, pause)
		if err == nil && isStillAt(path, lock) {
			return func() { removeAndUnlock(lock) }, nil
		}
		err = errors.Join(err, lock.Unlock())
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, Failure(path, err)
}

// isStillAt reports whether the locked file is the one at path. The last holder may have removed it meanwhile.
func isStillAt(path string, lock *flock.Flock) bool {
	locked, errLocked := lock.Stat()
	named, errNamed := os.Stat(path)
	return errLocked == nil && errNamed == nil && os.SameFile(locked, named)
}

func removeAndUnlock(lock *flock.Flock) {
	_ = os.Remove(lock.Path()) // Windows keeps a file that is open, and an unlocked one means nothing
	_ = lock.Unlock()
}
