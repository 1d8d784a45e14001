package ledger

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/jsonl"
	"github.com/agentsmode/agents-mode/internal/safefile"
)

// Follower serves a program that comes back to one ledger many times. Each call reads only the lines that
// anyone has added since the last, unless the file was rewritten. It keeps the events in memory,
// holds no file open, and is safe to share between goroutines.
type Follower struct {
	dir, abs string
	ignores  func(line []byte) bool // nil if it parses every line

	mu     sync.Mutex // guards the rest
	reader jsonl.Reader
	known
}

// known is what a [Follower] has made of the lines so far.
type known struct {
	tally   *tally
	byScope map[string][]*entry
	byRun   map[string][]*entry // also by the launch that they name
	damage  error               // of the first line that is no event
	foreign error               // of the first line with a version that we do not know
}

type entry struct {
	Event
	line int
}

// Follow returns a [Follower] of the ledger in dir, which need not exist yet.
func Follow(dir string) *Follower {
	abs, _ := filepath.Abs(dir) // using it reports a folder that cannot be found
	return &Follower{dir: dir, abs: abs, reader: jsonl.Reader{File: fileIn(dir)}}
}

// Events returns, in file order, the events that have a scope among theirs, and those of them that keep the item
// open. The caller must not change what they point to. A line that is no event gives an error, as in [Read], and
// the others are returned all the same. Whether an artifact exists is checked once, when its line is read.
func (f *Follower) Events(ctx context.Context, scope string) (events []Event, open []Obligation, err error) {
	// Without the lock, a line that is being written would look torn.
	if _, err := os.Stat(f.dir); err == nil {
		unlock, err := f.lock(ctx)
		if err != nil {
			return nil, nil, err
		}
		defer unlock()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	err = f.catchUp()
	for _, e := range f.byScope[scope] {
		events = append(events, e.Event)
		for _, o := range []Obligation{f.tally.running[runKey(e.RunID)], f.tally.ended[runKey(e.RunID)]} {
			if o.Line == e.line && !o.superseded {
				open = append(open, o)
			}
		}
	}
	if f.damage != nil {
		err = f.damage
	}
	return events, open, err
}

func (f *Follower) lock(ctx context.Context) (unlock func(), err error) {
	const patience = 30 * time.Second
	return safefile.MakeAndLock(ctx, filepath.Join(f.abs, FileName), "", patience)
}

func (f *Follower) catchUp() error {
	forget := func() {
		f.known = known{tally: newTally(f.abs), byScope: map[string][]*entry{}, byRun: map[string][]*entry{}}
	}
	return notFound(f.reader.Path, f.reader.ReadOn(forget, f.take))
}

func (f *Follower) take(line jsonl.Line) bool {
	if version := unknownVersion(line.Text); version != "" && f.foreign == nil {
		f.foreign = invalid("append with the tool that wrote it, or start a new work item",
			"the ledger has schemaVersion %s, and only 1 and 2 can be appended to", version).At(f.reader.Path, line.Number)
	}
	if f.ignores != nil && f.ignores(line.Text) {
		return true
	}
	event, ok, found := parse(line.Text)
	if len(found) > 0 && f.damage == nil {
		f.damage = placed(found, f.reader.Path, line.Number)
	}
	if !ok {
		return true
	}
	_ = f.tally.add(event, line) // Check reports what an event may not do
	e := &entry{event, line.Number}
	for _, scope := range slices.Compact(slices.Sorted(slices.Values(e.Scope))) {
		f.byScope[scope] = append(f.byScope[scope], e)
	}
	for _, run := range slices.Compact([]string{runOf(e.RunID), e.LaunchRunID}) {
		f.byRun[run] = append(f.byRun[run], e)
	}
	return true
}

// nextID returns the id for the next event of a run. It fails if the run has ended,
// and for a ledger with a version that we do not know, since our line could break its rules.
func (f *Follower) nextID(id string) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.catchUp(); err != nil && !errors.Is(err, diag.CodeNotFound) {
		return "", err
	}
	if f.foreign != nil {
		return "", f.foreign
	}
	earlier := f.byRun[runOf(id)]
	for _, e := range earlier {
		if !e.Status.unfinished() {
			return "", spent(id).At(f.reader.Path, e.line)
		}
	}
	if len(earlier) == 0 {
		return id, nil
	}
	return runOf(id) + "~" + strconv.Itoa(len(earlier)+1), nil
}
