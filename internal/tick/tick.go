// Package tick repeats a step while other work goes on.
package tick

import (
	"sync"
	"time"
)

// Every calls step after each interval, until stop is called. No step is under way once stop has returned.
func Every(interval time.Duration, step func()) (stop func()) {
	ticks, done := time.Tick(interval), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-ticks:
				step()
			}
		}
	})
	return func() {
		close(done)
		running.Wait()
	}
}
