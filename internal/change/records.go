package change

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/jsonl"
	"github.com/agentsmode/agents-mode/internal/lazy"
)

const (
	ledgerName  = "agent-runs.jsonl"
	ledgerLines = 8 // how many lines decide whether a file is a ledger
)

// savedRun matches the files that we write beside a ledger. Its group is the ledger's folder.
var savedRun = lazy.Regexp(`(?s)^(.*/)?agent-runs/\d{8}-\d{6}-[a-z2-7]{10}` +
	`\.(?:prompt\.md|answer\.md|gate\.md|files\.json)$`)

// holding is what a file with a ledger's name holds.
type holding int

const (
	holdsNothing holding = iota
	holdsEvents
	holdsOther
)

// findRecords marks the ledgers, and our own files beside them.
func (w *workspace) findRecords(ctx context.Context, entries []*entry) error {
	var named []*entry
	beside := map[string][]*entry{} // by the ledger's path
	for _, e := range entries {
		onlyFiles := (e.old.isFile() || !e.old.exists()) && (e.new.isFile() || !e.new.exists())
		if !onlyFiles || !e.old.exists() && !e.new.exists() || !strings.Contains(e.path, "agent-runs") {
			continue
		}
		match := savedRun().FindStringSubmatch(e.path)
		switch {
		case match != nil:
			beside[match[1]+ledgerName] = append(beside[match[1]+ledgerName], e)
		case path.Base(e.path) == ledgerName:
			named = append(named, e)
		}
	}
	if len(named) == 0 && len(beside) == 0 {
		return nil
	}
	inBase, err := w.ledgersInBase(ctx)
	if err != nil {
		return err
	}
	held, err := w.holdings(ctx, named, slices.Collect(maps.Values(inBase)))
	if err != nil {
		return err
	}
	isLedger := map[string]bool{}
	for _, e := range named {
		// Other content on either side must be shown.
		e.record = max(held[e.old.id], held[e.new.id]) == holdsEvents
		isLedger[e.path] = held[e.new.id] == holdsEvents
	}
	for ledger, files := range beside {
		// A ledger that git ignores is only on disk.
		found := isLedger[ledger] || held[inBase[ledger]] == holdsEvents ||
			holds(sampleFile(w.onDisk(ledger))) == holdsEvents
		for _, e := range files {
			e.record = found
		}
	}
	return nil
}

// ledgersInBase maps the base's files that have a ledger's name to their ids.
func (w *workspace) ledgersInBase(ctx context.Context) (map[string]string, error) {
	files, err := w.git.ListAll(ctx, w.Base)
	ids := map[string]string{}
	for name, file := range files {
		if path.Base(name) == ledgerName && file.IsFile() {
			ids[name] = file.ID
		}
	}
	return ids, err
}

// holdings says what each of the ids holds, and what the new side of each entry does.
func (w *workspace) holdings(ctx context.Context, entries []*entry, ids []string) (map[string]holding, error) {
	held := map[string]holding{}
	for _, e := range entries {
		switch {
		case !e.new.exists():
		case w.Commit == "" && e.mark == "" && !isAbsent(w.onDisk(e.path)): // git may have kept only its id
			held[e.new.id] = holds(sampleFile(w.onDisk(e.path)))
		default:
			ids = append(ids, e.new.id)
		}
	}
	err := w.git.Blobs(ctx, ids, func(i int, content io.Reader) error {
		start, err := sample(content)
		held[ids[i]] = holds(start)
		return err
	})
	return held, err
}

// holds judges a file by its first lines. Each must be an event or a torn line, and one an event.
func holds(start []byte) holding {
	lines, events := 0, 0
	for line := range jsonl.Split(start) {
		switch {
		case isEvent(line.Text):
			events++
		case !isTorn(line.Text):
			return holdsOther
		}
		lines++
		if lines == ledgerLines {
			break
		}
	}
	switch {
	case events > 0:
		return holdsEvents
	case lines > 0:
		return holdsOther
	default:
		return holdsNothing
	}
}

func isEvent(line []byte) bool {
	var event struct {
		SchemaVersion       int
		RunID, Role, Status string
	}
	err := json.Unmarshal(line, &event)
	return err == nil && event.SchemaVersion > 0 && event.RunID != "" && event.Role != "" && event.Status != ""
}

func isTorn(line []byte) bool {
	return (string(line) == "{" || bytes.HasPrefix(line, []byte(`{"`))) && !json.Valid(line)
}
