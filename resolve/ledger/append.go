package ledger

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/jsonsrc"
	"github.com/agentsmode/agents-mode/internal/safefile"
)

const lockPatience = 30 * time.Second

// Append adds e to the ledger of the work item in dir, creating both if need
// be, and returns the event as written. Any number of processes may append at once.
//
// Fields left zero are filled in: version 1, a new id, the folder's name as
// the work item, [GateNone] and the present time. Since a line cannot be taken
// back, Append refuses a malformed event, the id of a run that has ended, and
// a PASS or advisory that lacks what [Event] asks of it. It also refuses a ledger
// that holds a version other than 1 and 2. [Lint] warns of lesser faults.
func Append(ctx context.Context, dir string, e Event) (Event, error) {
	if dir == "" {
		return Event{}, diag.Errorf(diag.CodeBadRequest, "the work item has no folder").WithRemedy(`name one, or "." for the working folder`)
	}
	path := filepath.Join(dir, FileName)
	abs, err := filepath.Abs(dir)
	if err != nil {
		return Event{}, safefile.Failure(path, err)
	}
	ownID := e.RunID != ""
	e.fill(filepath.Base(abs))
	if found := append(e.faults(), e.unproven(abs)...); len(found) > 0 {
		return Event{}, placed(found, path, 0)
	}
	if _, err := e.line(path); err != nil { // before anything is created
		return Event{}, err
	}
	unlock, err := safefile.MakeAndLock(ctx, filepath.Join(abs, FileName), "", lockPatience)
	if err != nil {
		return Event{}, err
	}
	defer unlock()
	if err := checkVersions(path); err != nil {
		return Event{}, err
	}
	if ownID {
		if e.RunID, err = uniqueID(path, e.RunID); err != nil {
			return Event{}, err
		}
	}
	line, err := e.line(path)
	if err != nil {
		return Event{}, err
	}
	if err := appendLine(path, line); errors.Is(err, diag.CodeNotText) {
		return Event{}, notUTF8().At(path, 0)
	} else if err != nil {
		return Event{}, safefile.Failure(path, err)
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

// checkVersions refuses a ledger with a version that we do not know, since our line could break its rules.
func checkVersions(path string) error {
	var refused error
	err := scan(path, func(number int, line []byte) bool {
		if version := unknownVersion(line); version != "" {
			refused = invalid("append with the tool that wrote it, or start a new work item",
				"the ledger has schemaVersion %s, and only 1 and 2 can be appended to", version).At(path, number)
		}
		return refused == nil
	})
	if errors.Is(err, diag.CodeNotFound) {
		return nil
	}
	return cmp.Or(err, refused)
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

// uniqueID returns the id for the next event of a run, or fails if the run has ended.
func uniqueID(path, id string) (string, error) {
	var ended error
	run, earlier := runOf(id), 0
	err := scan(path, func(number int, line []byte) bool {
		if !bytes.Contains(line, []byte(run)) {
			return true
		}
		if e, ok, _ := parse(line); ok && (runOf(e.RunID) == run || e.LaunchRunID == run) {
			if earlier++; !e.Status.unfinished() {
				ended = spent(id).At(path, number)
			}
		}
		return ended == nil
	})
	if errors.Is(err, diag.CodeNotFound) {
		err = nil
	}
	if earlier > 0 {
		id = run + "~" + strconv.Itoa(earlier+1)
	}
	return id, cmp.Or(err, ended)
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

// appendLine writes line in one call, after ending a torn line if there is one.
func appendLine(path string, line []byte) (err error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if info.Size() > 0 {
		first, last := make([]byte, 1), make([]byte, 1)
		_, firstErr := f.ReadAt(first, 0)
		_, lastErr := f.ReadAt(last, info.Size()-1)
		if err := cmp.Or(firstErr, lastErr); err != nil {
			return err
		}
		if first[0] >= 0xFE { // the BOM of UTF-16, in which our line would be garbage
			return diag.CodeNotText
		}
		if last[0] != '\n' {
			line = append([]byte{'\n'}, line...)
		}
	}
	_, err = f.Write(append(line, '\n'))
	return err
}
