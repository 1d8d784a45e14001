package ledger_test

import (
	"encoding/binary"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/agentsmode/agents-mode/resolve/ledger"
)

func inUTF16(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return string(data)
}

func TestOrdinaryFilesReadLikeCleanOnes(t *testing.T) {
	clean := line("1", "running", "none", `"notes":"café"`) + line("2", "planned", "none")
	want, _ := read(item(t, clean))
	equal(t, 2, len(want))
	with := func(old, replacement string) string { return strings.ReplaceAll(clean, old, replacement) }
	for name, text := range map[string]string{
		"BOM": "\uFEFF" + clean, "joined files": with("\n", "\n\uFEFF"), "UTF-16": inUTF16(clean),
		"CRLF": with("\n", "\r\n"), "CR": with("\n", "\r"), "blank lines": with("\n", "\n\n \t\n"), "no last newline": strings.TrimSpace(clean),
		"space in a time": with("T09", " 09"), "offset without colon": with("09:00:00Z", "10:00:00+0100"),
		"version with a point": with(":1,", ":1.0,"), "version as text": with(":1,", `:"1",`),
	} {
		t.Run(name, func(t *testing.T) {
			got, faults := read(item(t, text))
			equal(t, nil, faults)
			equal(t, want, got)
		})
	}
}

func ofLength(n int) string {
	short := line("1", "running", "none", `"notes":""`)
	return line("1", "running", "none", `"notes":"`+strings.Repeat("x", n+1-len(short))+`"`)
}

func TestABadLineNeverSwallowsTheNext(t *testing.T) {
	good := line("2", "planned", "none")
	for name, c := range map[string][2]string{
		"torn":           {good[:50] + "\r\n", "1:syntax"},
		"torn and glued": {good[:50], "1:syntax"},
		"not an object":  {"null\n", "1:wrong-shape"},
		"too long":       {ofLength(128<<10 + 1), "1:limit"},
		"not UTF-8":      {line("1", "running", "none", "\"notes\":\"caf\xe9\""), "1:not-text"},
		"no time zone":   {strings.ReplaceAll(good, "00Z", "00"), "1:wrong-shape"},
		"version 3":      {line("1", "running", "none", `"schemaVersion":3`), "1:invalid-value"},
		"a waiver in 1":  {line("1", "completed", "WAIVED:user"), "1:invalid-value"},
		"unknown status": {line("1", "done", "none"), "1:invalid-value"},
	} {
		t.Run(name, func(t *testing.T) {
			events, faults := read(item(t, c[0]+good))
			equal(t, []string{c[1]}, faults)
			equal(t, 1, len(events))
		})
	}
}

func TestTheLongestLine(t *testing.T) {
	events, faults := read(item(t, "\uFEFF"+strings.ReplaceAll(ofLength(128<<10), "\n", "\r\n")+"{"))
	equal(t, []string{"2:syntax"}, faults)
	equal(t, 1, len(events))
}

func TestLongLinesAreNotKept(t *testing.T) {
	long := strconv.Quote(strings.Repeat("x", 30_000))
	var text strings.Builder
	for i := range 50 {
		event := line(strconv.Itoa(i), "revise", "REVISE", `"role":`+long, `"scope":[`+long+`]`)
		text.WriteString(event + event[:50_000] + "\n")
	}
	dir, size := item(t, text.String()), int64(text.Len())
	text.Reset()
	live := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	before := live()
	s, err := ledger.Status(dir)
	must(t, err)
	if kept := live() - before; kept > size/10 {
		t.Errorf("kept %d bytes of a ledger of %d", kept, size)
	}
	equal(t, [2]int{50, 50}, [2]int{len(s.Open), len(s.Diagnostics)})
}

func FuzzRead(f *testing.F) {
	f.Add(content(f, "testdata/v1"))
	f.Add(content(f, "testdata/v2"))
	f.Add("\uFEFF{\"schemaVersion\":1,\r\n[]")
	f.Add(objection() + closer(asMain) + withdrawal(closer(asMain)) + waiver("security-reviewer", `"runId":"run-0004"`))
	dir := item(f, "")
	f.Fuzz(func(t *testing.T, text string) {
		must(t, os.WriteFile(filepath.Join(dir, ledger.FileName), []byte("\n"+text+"\n"+line("last", "planned", "none")), 0o666))
		events, faults := read(dir)
		if len(events) == 0 || events[len(events)-1].RunID != "run-000last" {
			t.Fatal("the last event was swallowed")
		}
		s, err := ledger.Status(dir)
		must(t, err)
		if s.Closable || s.Events != len(events) || len(s.Diagnostics) < min(len(faults), 100) {
			t.Errorf("Status gave %+v for %d events and the faults %v", s, len(events), faults)
		}
		for _, e := range events {
			_ = ledger.Lint(dir, e)
			once, err := json.Marshal(e)
			must(t, err)
			must(t, json.Unmarshal(once, &e))
			twice, err := json.Marshal(e)
			must(t, err)
			equal(t, string(once), string(twice))
		}
	})
}

func TestIndentedJSONIsNotCalledTorn(t *testing.T) {
	report, err := ledger.Check(item(t, "[\n  {\n"))
	must(t, err)
	equal(t, 2, len(report.Diagnostics))
	for _, d := range report.Diagnostics {
		equal(t, "keep each event on one line, as one JSON object", d.Remedy)
	}
}
