package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

const (
	redrawEvery = 250 * time.Millisecond
	remindEvery = time.Minute // in a log, where silence reads as a hang
	eraseLine   = "\r\x1b[K"
)

// progress prints a line as each run starts and ends. On a terminal it also
// keeps a last line of what is running, and for how long.
type progress struct {
	out    *stream
	live   bool
	done   chan struct{}
	ticker sync.WaitGroup

	mu      sync.Mutex
	running []activity
}

type activity struct {
	name  string
	since time.Time
}

func (a *app) startProgress() *progress {
	p := &progress{out: a.stderr, live: isTerminal(a.stderr.file) && os.Getenv("TERM") != "dumb", done: make(chan struct{})}
	every := remindEvery
	if p.live {
		every = redrawEvery
	}
	p.ticker.Go(func() {
		for ticks := time.Tick(every); ; {
			select {
			case <-p.done:
				return
			case <-ticks:
				p.mu.Lock()
				p.draw()
				p.mu.Unlock()
			}
		}
	})
	return p
}

func (p *progress) stop() {
	close(p.done)
	p.ticker.Wait()
	if p.live && len(p.running) > 0 {
		fmt.Fprint(p.out, eraseLine)
	}
}

// update shows the start or the end of a provider's run.
func (p *progress) update(event dispatch.Progress) {
	prefix := ""
	if event.Item != "" {
		prefix = event.Item + ": "
	}
	name := prefix + string(event.Route.Candidate)
	if ended := event.Ended; ended == nil {
		p.begin(name, prefix+event.Route.String()+": started")
	} else {
		p.end(name, cmp.Or(string(ended.Verdict), string(ended.Outcome)), ended.Duration)
	}
}

func (p *progress) begin(name, announcement string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = append(p.running, activity{name, time.Now()})
	p.say(announcement)
}

func (p *progress) end(name, outcome string, took time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = slices.DeleteFunc(p.running, func(a activity) bool { return a.name == name })
	p.say(fmt.Sprintf("%s: %s after %s", name, outcome, took.Round(100*time.Millisecond)))
}

// say prints a line above the live one.
func (p *progress) say(line string) {
	if p.live {
		fmt.Fprint(p.out, eraseLine)
		defer p.draw()
	}
	p.out.line("%s", line)
}

func (p *progress) draw() {
	if len(p.running) == 0 {
		return
	}
	parts := make([]string, len(p.running))
	for i, a := range p.running {
		parts[i] = fmt.Sprint(a.name, " ", time.Since(a.since).Truncate(time.Second))
	}
	line := diag.Printable("running " + strings.Join(parts, ", "))
	if !p.live {
		fmt.Fprintln(p.out, line)
		return
	}
	width, _, _ := term.GetSize(int(p.out.file.Fd()))
	// A line that wraps cannot be erased. No character takes more columns than bytes.
	if end := cmp.Or(width, 80) - 1; len(line) > end {
		for end > 0 && !utf8.RuneStart(line[end]) {
			end--
		}
		line = line[:end]
	}
	fmt.Fprint(p.out, eraseLine, line)
}
