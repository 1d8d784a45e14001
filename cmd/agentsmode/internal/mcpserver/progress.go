package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentsmode/agents-mode/internal/tick"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

// heartbeat keeps a host from dropping a call that is silent. It leaves room below the 15 seconds that are promised.
const heartbeat = 10 * time.Second

// progress tells a client that asked for it when each run starts and ends, and in between that the call is alive.
type progress struct {
	notify func(count int, message string) // nil if the client did not ask
	stop   func()                          // returns once nothing more will be sent, since no progress may follow the result

	mu      sync.Mutex
	count   int
	running map[string]string // who is at work, by the attempt's ID
}

func startProgress(ctx context.Context, req *mcp.CallToolRequest) *progress {
	p := &progress{stop: func() {}, running: map[string]string{}}
	token := req.Params.GetProgressToken()
	if token == nil {
		return p
	}
	p.notify = func(count int, message string) {
		if ctx.Err() == nil { // the token of a cancelled call is void
			params := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: float64(count), Message: message}
			_ = req.Session.NotifyProgress(ctx, params) // a client that has gone cancels the call
		}
	}
	began := time.Now()
	p.stop = tick.Every(heartbeat, func() { p.remind(time.Since(began)) })
	return p
}

func (p *progress) remind(elapsed time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	names := slices.Compact(slices.Sorted(maps.Values(p.running)))
	p.say(fmt.Sprintf("%s at work after %v", cmp.Or(strings.Join(names, ", "), "still"), elapsed.Round(time.Second)))
}

func (p *progress) update(e dispatch.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e.Type {
	case dispatch.EventStarted:
		p.running[e.AttemptID] = string(e.Route.Candidate)
		p.say(fmt.Sprintf("%s started", e.Route))
	case dispatch.EventEnded:
		delete(p.running, e.AttemptID)
		p.say(fmt.Sprintf("%s ended: %s", e.Route, e.Attempt.Outcome))
	}
}

// say needs the lock, which keeps the count rising on the wire.
func (p *progress) say(message string) {
	if p.notify != nil {
		p.count++
		p.notify(p.count, message)
	}
}
