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
	"github.com/agentsmode/agents-mode/internal/tick"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

const (
	redrawEvery = 250 * time.Millisecond
	remindEvery = time.Minute // in a log, where silence reads as a hang
	eraseLine   = "\r\x1b[K"
)

// progress prints a line as each run starts and ends. On a terminal it also
// keeps a last line of what is running, for how long, and the latest activity.
type progress struct {
	out              *stream
	live, namesLanes bool
	stopTicking      func()

	mu      sync.Mutex
	running []activity
	latest  string // what one of them did last
}

type activity struct {
	name  string
	since time.Time
}

// watch returns a listener that shows the events of providers' runs.
func (a *app) watch(namesLanes bool) func(dispatch.Event) {
	if a.events {
		return a.stderr.event
	}
	p := a.startProgress()
	p.namesLanes = namesLanes
	return p.update
}

// The arguments of watch.
const oneLane, severalLanes = false, true

func (a *app) startProgress() *progress {
	p := &progress{out: a.stderr, live: isTerminal(a.stderr.file) && os.Getenv("TERM") != "dumb"}
	every := remindEvery
	if p.live {
		every = redrawEvery
	}
	p.stopTicking = tick.Every(every, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.draw()
	})
	a.progress = p
	return p
}

func (p *progress) stop() {
	p.stopTicking()
	if p.live && len(p.running) > 0 {
		fmt.Fprint(p.out, eraseLine)
	}
}

// update shows an event of a provider's run.
func (p *progress) update(e dispatch.Event) {
	prefix := ""
	if e.Item != "" {
		prefix = e.Item + ": "
	}
	if e.Part > 0 {
		prefix = fmt.Sprintf("%s, part %d: ", e.Lane, e.Part)
	} else if p.namesLanes {
		prefix = string(e.Lane) + ": "
	}
	name := prefix + string(e.Route.Candidate)
	switch e.Type {
	case dispatch.EventStarted:
		p.begin(name, prefix+e.Route.String()+": started")
	case dispatch.EventActivity:
		p.note(name, e.Activity.Tool+" "+e.Activity.Text)
	case dispatch.EventEnded:
		p.end(name, cmp.Or(string(e.Attempt.Verdict), string(e.Attempt.Outcome)), e.Attempt.Duration)
	}
}

// note keeps what a run is doing now, for the live line.
func (p *progress) note(name, doing string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.live {
		p.latest = name + ": " + strings.Join(strings.Fields(doing), " ")
		p.draw()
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
	p.latest = ""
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
	line := diag.Printable(strings.TrimSuffix("running "+strings.Join(parts, ", ")+" | "+p.latest, " | "))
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
