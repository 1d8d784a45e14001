package audit

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// stamp is what the file system says of a file. A folder's holds only its mode,
// since the rest moves whenever something in it does.
type stamp struct {
	id           fileID
	size         int64
	mtime, ctime int64 // in nanoseconds; ctime is 0 where there is none
	links        uint32
	mode         fs.FileMode
}

type fileID struct{ device, inode uint64 }

type digest [sha256.Size]byte

const (
	// clockTick is well above the step of any kernel's file clock.
	clockTick = 100 * time.Millisecond
	// coarseStep divides every time on FAT, exFAT, HFS+ and their like.
	coarseStep = 10 * time.Millisecond
)

// doubtful reports whether a write after the given moment could leave s as it is:
// the ctime is missing or coarse, or the clock may not have moved on from it yet.
func (s stamp) doubtful(moment time.Time) bool {
	return s.mode.IsRegular() && (s.ctime%int64(coarseStep) == 0 || s.ctime >= moment.Add(-clockTick).UnixNano())
}

func stampOf(path string) (stamp, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return stamp{}, err
	}
	s := stamp{mode: info.Mode()}
	if info.IsDir() {
		return s, nil
	}
	s.size, s.mtime = info.Size(), info.ModTime().UnixNano()
	return s, s.addIdentity(path, info)
}

// isLink counts Windows junctions too, which Go calls irregular.
func (s stamp) isLink() bool { return s.mode&(fs.ModeSymlink|fs.ModeIrregular) != 0 }

// hasher digests files of any size through one buffer.
type hasher struct{ buffer [32 << 10]byte }

func (h *hasher) file(ctx context.Context, path string) (digest, error) {
	// Opening a pipe that has taken the file's place must not wait for a writer.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return digest{}, err
	}
	defer file.Close()
	sum := sha256.New()
	for ctx.Err() == nil {
		n, err := file.Read(h.buffer[:])
		sum.Write(h.buffer[:n])
		if errors.Is(err, io.EOF) {
			return digest(sum.Sum(nil)), nil
		} else if err != nil {
			return digest{}, err
		}
	}
	return digest{}, ctx.Err()
}
