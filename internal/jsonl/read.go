package jsonl

import (
	"bytes"
	"io"
	"os"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// Read calls visit with each line, as [Split] finds them, until it returns false. It takes no lock.
// If there is no such file the error satisfies [textfile.Missing]; any other error is a diagnostic.
func (f File) Read(visit func(Line) bool) error {
	r := Reader{File: f}
	return r.ReadOn(func() {}, visit)
}

// Reader reads a file that grows, and goes on from where it was.
type Reader struct {
	File
	last    opened // as it was read to its end, or zero
	scanner scanner
}

// ReadOn is [File.Read] for the lines that were added since the last call. If the lines of earlier calls
// no longer hold, it calls forget and starts from the top. So it does the first time, after a call that
// did not reach the end, when a last line that had no end goes on, and when the file is rewritten or gone.
func (r *Reader) ReadOn(forget func(), visit func(Line) bool) error {
	last := r.last
	r.last = opened{}
	now, err := open(r.Path, os.O_RDONLY, 0)
	if err != nil {
		forget()
		return r.unreadable(err)
	}
	defer now.Close()
	var text io.Reader
	if now.continues(last) {
		text = io.NewSectionReader(now, last.info.Size(), now.info.Size()-last.info.Size())
	} else {
		forget()
		r.scanner = scanner{limit: r.Limit}
		text = decoded(io.NewSectionReader(now, 0, now.info.Size()))
	}
	whole, err := r.scanner.scan(text, visit)
	if whole {
		r.last = now
	}
	return r.unreadable(err)
}

// continues reports whether o is an earlier file, with nothing but whole lines added.
// An edit that keeps the file's identity shows in its time if nothing was added, and else by moving the old tail.
func (o opened) continues(earlier opened) bool {
	switch {
	case earlier.info == nil || earlier.info.Size() == 0 || !os.SameFile(o.info, earlier.info):
		return false
	case !bytes.Equal(o.before(earlier.info.Size()), earlier.tail):
		return false
	case o.info.Size() == earlier.info.Size():
		return o.info.ModTime().Equal(earlier.info.ModTime())
	default:
		return earlier.endsALine() && !o.isUTF16
	}
}

func (f File) unreadable(err error) error {
	if err == nil || textfile.Missing(err) {
		return err
	}
	return diag.Errorf(diag.CodeUnreadable, "cannot read the file: %v", err).At(f.Path, 0).
		WithRemedy("check that it is a file that you may read")
}
