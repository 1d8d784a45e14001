package ledger

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/jsonsrc"
)

// Append adds e to the ledger of the work item in dir, creating both if need
// be, and returns the event as written. Any number of processes may append at once.
//
// Fields left zero are filled in: version 1, a new id, the folder's name as
// the work item, [GateNone] and the present time. Since a line cannot be taken
// back, Append refuses a malformed event, the id of a run that has ended, and
// a PASS or advisory that lacks what [Event] asks of it. It also refuses a ledger
// that holds a version other than 1 and 2. [Lint] warns of lesser faults.
func Append(ctx context.Context, dir string, e Event) (Event, error) {
	f, run := Follow(dir), []byte(runOf(e.RunID))
	f.ignores = func(line []byte) bool { return len(run) == 0 || !bytes.Contains(line, run) } // spares parsing the whole ledger
	return f.Append(ctx, e)
}

// Append is [Append] for the follower's ledger.
func (f *Follower) Append(ctx context.Context, e Event) (Event, error) {
	if f.dir == "" {
		return Event{}, diag.Errorf(diag.CodeBadRequest, "the work item has no folder").WithRemedy(`name one, or "." for the working folder`)
	}
	file := fileIn(f.dir)
	path := file.Path
	e.fill(filepath.Base(f.abs))
	if found := append(e.faults(), e.unproven(f.abs)...); len(found) > 0 {
		return Event{}, placed(found, path, 0)
	}
	if _, err := e.line(path); err != nil { // before anything is created
		return Event{}, err
	}
	unlock, err := f.lock(ctx)
	if err != nil {
		return Event{}, err
	}
	defer unlock()
	e.RunID, err = f.nextID(e.RunID)
	if err != nil {
		return Event{}, err
	}
	line, err := e.line(path)
	if err != nil {
		return Event{}, err
	}
	if err := file.AppendLocked(0o666, line); err != nil {
		return Event{}, err
	}
	return e, nil
}

func (e Event) line(path string) ([]byte, error) {
	line, err := e.MarshalJSON()
	if err != nil {
		return nil, invalid("correct the field", "the event cannot be written as JSON: %v", err).At(path, 0)
	}
	if len(line) > maxLine {
		return nil, tooLong().At(path, 0)
	}
	return line, nil
}

// unknownVersion returns a line's version if it states one that we do not know. The line may be torn.
func unknownVersion(line []byte) string {
	const name = "schemaVersion"
	usual := bytes.HasPrefix(line, []byte(`{"`+name+`":1,`)) || bytes.HasPrefix(line, []byte(`{"`+name+`":2,`))
	if usual && bytes.Count(line, []byte(name)) == 1 { // spares decoding the whole ledger
		return ""
	}
	for m := range jsonsrc.Members(line) {
		version := 1 // which a null leaves as it is
		if m.Name == name && (!(field{name, &version}).set(m.Value) || !isKnown(version)) {
			return brief(string(m.Value))
		}
	}
	return ""
}

// runOf returns the id of the first event of an event's run.
func runOf(id string) string {
	if run, ok := strings.CutSuffix(strings.TrimRight(id, "0123456789"), "~"); ok {
		return run
	}
	return id
}

func spent(id string) diag.Diagnostic {
	return diag.Errorf(diag.CodeDuplicateKey, "runId %q belongs to a run that has ended", brief(id)).WithRemedy("give the new event an id of its own")
}

func (e *Event) fill(workItem string) {
	e.SchemaVersion = cmp.Or(e.SchemaVersion, 1)
	e.RunID = cmp.Or(e.RunID, NewRunID())
	e.WorkItem = cmp.Or(e.WorkItem, workItem)
	e.Gate = cmp.Or(e.Gate, GateNone)
	if e.Scope == nil {
		e.Scope = []string{}
	}
	if e.UpdatedAt.IsZero() {
		e.UpdatedAt = time.Now().UTC().Truncate(time.Millisecond)
	}
	if e.StartedAt.IsZero() {
		e.StartedAt = e.UpdatedAt
	}
}

func tooLong() diag.Diagnostic {
	return diag.Errorf(diag.CodeLimit, "the event is longer than %d KiB", maxLine>>10).
		WithRemedy("move long text to a file, and name that as the artifact")
}
