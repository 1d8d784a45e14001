package safefile

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Hold shows that this process is at some work, by a lock on a folder at path, until release is
// called or the process dies. It waits while another holds it, for as long as ctx allows.
// It makes the folder if need be, and release removes it if it is empty.
func Hold(ctx context.Context, path string) (release func(), err error) {
	return hold(ctx, path, "")
}

// TryHold is [Hold] with the patience, the state folder and the errors of [Lock]. So it tells
// work that is alive, which is [diag.CodeLocked], from what a dead process left behind.
func TryHold(ctx context.Context, path, state string, patience time.Duration) (release func(), err error) {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	release, err = hold(waiting, path, state)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return nil, keptLocked(path, patience)
	}
	return release, err
}

func hold(ctx context.Context, path, state string) (func(), error) {
	const mostRaces = 1000 // a link that leads nowhere looks like a race each time
	lock, err := makeAndLock(ctx, path, state)
	for races := 0; errors.Is(err, fs.ErrNotExist) && races < mostRaces; races++ {
		lock, err = makeAndLock(ctx, path, state)
	}
	switch {
	case err == nil:
		return func() {
			_ = os.Remove(path) // one that is not locked means nothing
			_ = lock.Unlock()
		}, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	default:
		return nil, Failure(path, err)
	}
}

// makeAndLock fails with [fs.ErrNotExist] if the last holder has removed the folder meanwhile.
func makeAndLock(ctx context.Context, dir, state string) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	lock, err := lockFolder(ctx, dir)
	if err != nil && ctx.Err() == nil && !errors.Is(err, fs.ErrNotExist) {
		lock, err = lockStandIn(ctx, dir, state)
	}
	if err != nil {
		return nil, err
	}
	locked, errLocked := lock.Stat()
	named, errNamed := os.Stat(dir)
	if errLocked != nil || errNamed != nil || locked.IsDir() && !os.SameFile(locked, named) {
		return nil, errors.Join(fs.ErrNotExist, lock.Unlock())
	}
	return lock, nil
}
