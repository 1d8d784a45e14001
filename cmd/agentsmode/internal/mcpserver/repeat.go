package mcpserver

import (
	"context"
	"encoding/json"
	"maps"
	"sync"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

const (
	// surelyAwaited is below the shortest time-out that clients have by default, which is a minute.
	// A result that takes longer may reach nobody: an older client may give up on a call, and not cancel it.
	surelyAwaited = 50 * time.Second
	// keptFor is how long a result that may have been lost waits for a repeat.
	keptFor = time.Hour
)

// calls is what one session keeps of the calls that start agents.
type calls struct {
	mu     sync.Mutex
	series map[string]*series // by the tool and its arguments
	news   diag.List          // what a cancelled call could not report
}

// series is a call and its repeats. They take turns.
type series struct {
	busy       chan struct{} // holds a value during a turn
	checkpoint *dispatch.Checkpoint
	callers    int // those that wait, too
	ended      time.Time
}

func newCalls() *calls { return &calls{series: map[string]*series{}} }

// turn is one call of a series.
type turn struct {
	*series
	call  call
	key   string
	began time.Time
}

// takeTurn waits until no call with the same arguments is running.
func takeTurn[In any](ctx context.Context, c call, in In) (turn, error) {
	args, _ := json.Marshal(in) // it came from JSON
	t := turn{call: c, key: c.Params.Name + string(args), began: time.Now()}
	t.series = c.calls.join(t.key)
	select {
	case t.busy <- struct{}{}:
		return t, nil
	case <-ctx.Done():
		c.calls.leave(t, false)
		return turn{}, ctx.Err()
	}
}

// end forgets the series if the client has surely got its result, so that the next such call is a new one.
func (t turn) end(ctx context.Context) {
	delivered := ctx.Err() == nil && (t.call.cancels() || time.Since(t.began) < surelyAwaited)
	if delivered && t.call.cancels() {
		t.checkpoint = &dispatch.Checkpoint{} // a call that waits is no repeat, then
	}
	t.call.calls.leave(t, delivered)
	<-t.busy
}

// cancels reports whether the client can be relied on to cancel a call that it gives up on.
func (c call) cancels() bool {
	return c.ProtocolVersion() >= "2026-07-28" || clientHost(c.CallToolRequest) == agentsmode.HostClaude
}

func (c *calls) join(key string) *series {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.series, func(_ string, s *series) bool { return s.callers == 0 && time.Since(s.ended) > keptFor })
	if c.series[key] == nil {
		c.series[key] = &series{busy: make(chan struct{}, 1), checkpoint: &dispatch.Checkpoint{}}
	}
	c.series[key].callers++
	return c.series[key]
}

func (c *calls) leave(t turn, delivered bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t.callers--
	t.ended = time.Now()
	if delivered && t.callers == 0 {
		delete(c.series, t.key)
	}
}

// addNews keeps a warning for the next result.
func (c *calls) addNews(warning diag.Diagnostic) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.news = append(c.news, warning)
}

// takeNews hands the warnings to a call, unless that is cancelled too.
func (c *calls) takeNews(ctx context.Context) diag.List {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ctx.Err() != nil {
		return nil
	}
	news := c.news
	c.news = nil
	return news
}
