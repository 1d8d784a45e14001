package proc

import (
	"fmt"
	"sync"
	"time"
)

// Limits watches the time that a run takes, and the time for which it is silent.
type Limits struct {
	// Reached gets the words for the first limit that is reached.
	Reached <-chan string

	mu        sync.Mutex
	all, idle *time.Timer
	idleLimit time.Duration
}

// NewLimits starts the clocks. An idle limit of zero is none.
func NewLimits(all, idle time.Duration) *Limits {
	reached := make(chan string, 1)
	after := func(limit time.Duration, words string) *time.Timer {
		return time.AfterFunc(limit, func() {
			select {
			case reached <- fmt.Sprintf(words, limit):
			default:
			}
		})
	}
	l := &Limits{Reached: reached, all: after(all, "it did not finish within %v"), idleLimit: idle}
	if idle > 0 {
		l.idle = after(idle, "it was silent for %v")
	}
	return l
}

// Touch notes a sign of life.
func (l *Limits) Touch() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.idle != nil {
		l.idle.Reset(l.idleLimit)
	}
}

// Write takes any output for a sign of life.
func (l *Limits) Write(p []byte) (int, error) {
	l.Touch()
	return len(p), nil
}

// Stop stops the clocks.
func (l *Limits) Stop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all.Stop()
	if l.idle != nil {
		l.idle.Stop()
		l.idle = nil
	}
}
