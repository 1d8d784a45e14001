package ledger_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/ledger"
)

const writers, eventsEach, notesLength = 16, 20, 9000

func done() ledger.Event {
	return ledger.Event{Role: "qa", ExecutionRole: ledger.ExecutionMain, Status: ledger.StateCompleted}
}

// TestMain turns this binary into a writer, which starts when its input ends.
func TestMain(m *testing.M) {
	dir := os.Getenv("LEDGER_TEST_DIR")
	if dir == "" {
		os.Exit(m.Run())
	}
	_, _ = io.ReadAll(os.Stdin)
	e := done()
	e.Role, e.Notes = os.Args[1], strings.Repeat(os.Args[1], notesLength)
	for range eventsEach {
		if _, err := ledger.Append(context.Background(), dir, e); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

func TestProcessesAppendingAtOnceMixNoLines(t *testing.T) {
	dir := item(t, `{"schemaVersion":1,"ru`)
	self, err := os.Executable()
	must(t, err)
	start, signal, err := os.Pipe()
	must(t, err)
	var running []*exec.Cmd
	want, got := map[string]int{}, map[string]int{}
	for i := range writers {
		name := strconv.FormatInt(int64(i), 16)
		cmd := exec.CommandContext(t.Context(), self, name)
		cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), "LEDGER_TEST_DIR="+dir), start, os.Stderr
		must(t, cmd.Start())
		running, want[name] = append(running, cmd), eventsEach
	}
	must(t, errors.Join(signal.Close(), start.Close()))
	for _, cmd := range running {
		must(t, cmd.Wait())
	}
	events, _ := read(dir)
	for _, e := range events {
		if e.Notes == strings.Repeat(e.Role, notesLength) {
			got[e.Role]++
		}
	}
	equal(t, want, got)
	equal(t, "1:syntax", standing(t, dir))
	equal(t, 1+writers*eventsEach, strings.Count(content(t, dir), "\n"))
}

func TestAppendFillsInAndKeepsText(t *testing.T) {
	dir, e := filepath.Join(t.TempDir(), "new", "login"), done()
	e.Notes = "two\nlines\r\u2028\"\x1b"
	e.Unknown = map[string]json.RawMessage{"Gate": []byte(`"PASS"`)}
	written, err := ledger.Append(t.Context(), dir, e)
	must(t, err)
	equal(t, []any{1, "login", ledger.GateNone, e.Notes}, []any{written.SchemaVersion, written.WorkItem, written.Gate, written.Notes})
	events, faults := read(dir)
	equal(t, nil, faults)
	equal(t, []ledger.Event{written}, events)
}

func TestAppendRefusesAndWritesNothing(t *testing.T) {
	ended := line("1", "completed", "none")
	for name, c := range map[string]struct {
		before string
		change func(*ledger.Event)
		want   diag.Code
	}{
		"no role":     {ended, func(e *ledger.Event) { e.Role = " " }, diag.CodeInvalidValue},
		"short id":    {ended, func(e *ledger.Event) { e.RunID = "1234567" }, diag.CodeInvalidValue},
		"spent id":    {ended, func(e *ledger.Event) { e.RunID = "run-0001" }, diag.CodeDuplicateKey},
		"no artifact": {ended, func(e *ledger.Event) { e.Gate, e.Artifact = ledger.GatePass, "gone.md" }, diag.CodeNotFound},
		"too long":    {ended, func(e *ledger.Event) { e.Notes = strings.Repeat("x", 128<<10) }, diag.CodeLimit},
		"UTF-16":      {inUTF16(ended), func(*ledger.Event) {}, diag.CodeNotText},
	} {
		t.Run(name, func(t *testing.T) {
			dir, e := item(t, c.before), done()
			c.change(&e)
			if _, err := ledger.Append(t.Context(), dir, e); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %s", err, c.want)
			}
			equal(t, c.before, content(t, dir))
		})
	}
}
