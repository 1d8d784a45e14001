package ledger_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/ledger"
)

const (
	proof = `"artifact":"review.md","evidence":[{"kind":"review","ref":"review.md"}]`
	codex = `"provider":"codex"`
	v2    = `"schemaVersion":2`
)

// line returns an event's line. A field in more replaces the stock one.
func line(id, status, gate string, more ...string) string {
	return fmt.Sprintf(`{"schemaVersion":1,"runId":"run-000%s","workItem":"w","role":"qa","scope":["a","b"],"executionRole":"internal",`+
		`"status":%q,"gate":%q,"startedAt":"2026-03-02T09:00:00Z","updatedAt":"2026-03-02T09:00:00Z"%s}`+"\n",
		id, status, gate, strings.Join(append([]string{""}, more...), ","))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// item returns a work item's folder with this ledger, and the artifact that proof names.
func item(t testing.TB, text string) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, ledger.FileName), []byte(text), 0o666))
	must(t, os.WriteFile(filepath.Join(dir, "review.md"), nil, 0o666))
	return dir
}

func content(t testing.TB, dir string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, ledger.FileName))
	must(t, err)
	return string(data)
}

// read returns the events, and each error as "line:code".
func read(dir string) (events []ledger.Event, faults []string) {
	for e, err := range ledger.Read(dir) {
		if err == nil {
			events = append(events, e)
		}
		for _, d := range diag.From(err) {
			faults = append(faults, fmt.Sprintf("%d:%s", d.Line, d.Code))
		}
	}
	return events, faults
}

// standing returns the faults as "line:code", then what is open as "line:reason".
func standing(t testing.TB, dir string) string {
	t.Helper()
	s, err := ledger.Status(dir)
	must(t, err)
	var all []string
	for _, d := range s.Diagnostics {
		all = append(all, fmt.Sprintf("%d:%s", d.Line, d.Code))
	}
	for _, o := range s.Open {
		all = append(all, fmt.Sprintf("%d:%s", o.Line, o.Reason))
	}
	report, err := ledger.Check(dir)
	must(t, err)
	equal(t, len(all) == 0, report.OK)
	equal(t, len(all), len(report.Diagnostics))
	return strings.Join(all, " ")
}
