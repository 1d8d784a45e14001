package proc

import (
	"bytes"
	"strings"
	"sync"
)

// lineFeed hands whole lines to a function on a goroutine of its own, so that a slow one never holds the child up.
type lineFeed struct {
	onLine func(string)
	more   chan struct{}
	done   chan struct{}

	mu      sync.Mutex
	pending []byte
	whole   int // how much of pending is whole lines
}

func newLineFeed(onLine func(string)) *lineFeed {
	f := &lineFeed{onLine: onLine, more: make(chan struct{}, 1), done: make(chan struct{})}
	go func() {
		defer close(f.done)
		for range f.more {
			f.feed()
		}
	}()
	return f
}

func (f *lineFeed) Write(p []byte) (int, error) {
	if f.onLine == nil {
		return len(p), nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if end := bytes.LastIndexByte(p, '\n'); end >= 0 {
		f.whole = len(f.pending) + end + 1
	}
	f.pending = append(f.pending, p...)
	select {
	case f.more <- struct{}{}:
	default:
	}
	return len(p), nil
}

func (f *lineFeed) feed() {
	f.mu.Lock()
	text := string(f.pending[:f.whole])
	f.pending, f.whole = f.pending[f.whole:], 0
	f.mu.Unlock()
	for line := range strings.Lines(strings.ToValidUTF8(text, "\uFFFD")) {
		f.onLine(line)
	}
}

// close feeds what is left, also a last line with no end. Nothing may write any more.
func (f *lineFeed) close() {
	close(f.more)
	<-f.done
	f.whole = len(f.pending)
	f.feed()
}
