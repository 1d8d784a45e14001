package proc

import (
	"io"
	"os"
	"strings"
)

// capture keeps the end of what comes through a pipe.
type capture struct {
	reader, writer *os.File
	done           chan struct{}
	tee            io.Writer // gets all that comes, until it floods
	onFlood        func()
	kept           []byte
	total          int
}

func newCapture(tee io.Writer, onFlood func()) (*capture, error) {
	c := &capture{done: make(chan struct{}), tee: tee, onFlood: onFlood}
	var err error
	if c.reader, c.writer, err = os.Pipe(); err != nil {
		close(c.done)
		return c, err
	}
	go func() {
		_, _ = io.Copy(c, c.reader) // it ends when either side is closed
		close(c.done)
	}()
	return c, nil
}

func (c *capture) Write(p []byte) (int, error) {
	if len(c.kept) > 2*MaxKept {
		c.kept = append(c.kept[:0], c.kept[len(c.kept)-MaxKept:]...)
	}
	c.kept = append(c.kept, p...)
	c.total += len(p)
	if c.total > MaxPrinted {
		c.onFlood()
		return len(p), nil
	}
	return c.tee.Write(p)
}

func (c *capture) stop() {
	_, _ = c.writer.Close(), c.reader.Close()
	<-c.done
}

func (c *capture) text() (text string, truncated bool) {
	closes(c.done)
	c.stop()
	return strings.ToValidUTF8(string(c.kept[max(0, len(c.kept)-MaxKept):]), "\uFFFD"), c.total > MaxKept
}
