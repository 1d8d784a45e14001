package tick_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentsmode/agents-mode/internal/tick"
)

func TestStopAwaitsTheStepAndEndsTheSeries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		steps := 0
		stop := tick.Every(time.Minute, func() {
			time.Sleep(10 * time.Second)
			steps++
		})
		time.Sleep(2*time.Minute + time.Second) // into the second step
		stop()
		atStop := steps
		time.Sleep(time.Hour)
		if atStop != 2 || steps != 2 {
			t.Errorf("%d steps at the stop, and %d later; want 2", atStop, steps)
		}
	})
}
