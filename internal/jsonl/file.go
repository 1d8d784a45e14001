package jsonl

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/safefile"
)

// File is a file of JSON Lines.
type File struct {
	Path  string
	Limit int // the most bytes of a line
	// Durable has each append wait for the disk, for lines that a power cut must not take.
	Durable bool
}

// Append adds lines to a private file of the state folder, under its lock. It creates the file and its folder.
func (f File) Append(ctx context.Context, state string, lines ...[]byte) error {
	const patience = 10 * time.Second
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o700); err != nil {
		return safefile.Failure(f.Path, err)
	}
	unlock, err := safefile.Lock(ctx, f.Path, state, patience)
	if err != nil {
		return err
	}
	defer unlock()
	return f.AppendLocked(0o600, lines...)
}

// AppendLocked adds lines in one write, for a caller that holds the file's [safefile.Lock]. A new file gets perm.
// It ends a torn last line first, so that this takes no other with it. It refuses a line above the limit, and UTF-16.
func (f File) AppendLocked(perm fs.FileMode, lines ...[]byte) error {
	var data []byte
	for _, line := range lines {
		if len(line) > f.Limit {
			return diag.Errorf(diag.CodeLimit, "the new line is longer than %d KiB", f.Limit>>10).At(f.Path, 0).
				WithRemedy("move long text to a file of its own")
		}
		data = append(data, line...)
		data = append(data, '\n')
	}
	file, err := open(f.Path, os.O_RDWR|os.O_APPEND|os.O_CREATE, perm)
	if err != nil {
		return safefile.Failure(f.Path, err)
	}
	if file.isUTF16 {
		_ = file.Close() // nothing was written
		return diag.Errorf(diag.CodeNotText, "the text is not UTF-8").At(f.Path, 0).WithRemedy("save the file as UTF-8")
	}
	if !file.endsALine() {
		data = append([]byte{'\n'}, data...)
	}
	_, err = file.Write(data)
	if err == nil && f.Durable {
		err = file.Sync()
	}
	err = errors.Join(err, file.Close())
	if err != nil {
		return safefile.Failure(f.Path, err)
	}
	return nil
}

// opened is a regular file, and how it stood when it was opened.
type opened struct {
	*os.File
	info    fs.FileInfo
	isUTF16 bool
	tail    []byte // its last bytes
}

func open(path string, flag int, perm fs.FileMode) (opened, error) {
	// Opening a pipe would wait for ever, so look first.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return opened{}, errors.New("it is not a regular file")
	}
	file, err := os.OpenFile(path, flag, perm)
	if err != nil {
		return opened{}, err
	}
	info, err := file.Stat()
	if err != nil {
		return opened{}, errors.Join(err, file.Close())
	}
	o := opened{File: file, info: info}
	first := o.before(min(info.Size(), 1))
	o.isUTF16 = len(first) > 0 && first[0] >= 0xFE
	o.tail = o.before(info.Size())
	return o, nil
}

// before returns the bytes that lead up to an offset, or as many of them as can be read.
func (o opened) before(offset int64) []byte {
	data := make([]byte, min(offset, 4<<10))
	n, _ := o.ReadAt(data, offset-int64(len(data)))
	return data[:n]
}

// endsALine reports whether the next byte would begin a line.
func (o opened) endsALine() bool {
	return o.info.Size() == 0 || bytes.HasSuffix(o.tail, []byte{'\n'})
}
