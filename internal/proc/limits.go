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

	mu                sync.Mutex
	all, idle, linger *time.Timer
	idleLimit         time.Duration
	isLingering       bool
}

// longestLinger is how long a run may go on after its final result.
const longestLinger = 5 * time.Second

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
	l.linger = after(longestLinger, "it had not exited %v after its final result")
	l.linger.Stop()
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

// setFinished starts the last clock, or stops it if the run has gone on.
func (l *Limits) setFinished(isFinished bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case isFinished && !l.isLingering:
		l.linger.Reset(longestLinger)
	case !isFinished:
		l.linger.Stop()
	}
	l.isLingering = isFinished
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
	l.linger.Stop()
	if l.idle != nil {
		l.idle.Stop()
		l.idle = nil
	}
}
