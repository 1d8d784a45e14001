package change_test

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/resolve/ledger"
)

const event = `{"schemaVersion":1,"runId":"review-01","workItem":"w","role":"reviewer","status":"running"}` + "\n"

func savedRun(folder, suffix string) string {
	return folder + "agent-runs/" + ledger.NewRunID() + suffix
}

func TestRecordsAreLeftOutAndNothingElse(t *testing.T) {
	t.Parallel()
	oldAnswer := savedRun("deleted/", ".answer.md")
	r := newRepo(t, files{
		".gitignore": "/ignored/*.jsonl\n", "same/agent-runs.jsonl": event, "grown/agent-runs.jsonl": event,
		"deleted/agent-runs.jsonl": event, oldAnswer: "old\n", "blank/agent-runs.jsonl": "\n",
		"was-data/agent-runs.jsonl": "data\n", "now-data/agent-runs.jsonl": event,
	})
	shown := files{
		"my-agent-runs.jsonl": event, "agent-runs.jsonl.sh": event + event, "agent-runs/deploy.sh": "deploy\n",
		"agent-runs/notes.answer.md": "notes\n", savedRun("", ".answer.md.sh"): "1\n",
		savedRun("my-", ".answer.md"):   "2\n",
		savedRun("lone/", ".answer.md"): "3\n", savedRun("agent-runs/", ".answer.md"): "4\n",
		"data/agent-runs.jsonl": `{"runId":"r","loss":0.3}` + "\n", savedRun("data/", ".gate.md"): "5\n",
		"script/agent-runs.jsonl": event + "rm -rf build\n", "empty/agent-runs.jsonl": "",
		"was-data/agent-runs.jsonl": event, "now-data/agent-runs.jsonl": "other\n",
	}
	crlf := strings.ReplaceAll(event, "\n", "\r\n")
	records := files{
		"agent-runs.jsonl": event, "grown/agent-runs.jsonl": event + event, "blank/agent-runs.jsonl": event,
		"messy/agent-runs.jsonl": "\uFEFF\r\n" + event[:30] + "\r\n" + crlf + event[:9],
		"wide/agent-runs.jsonl":  wide(binary.LittleEndian, "\uFEFF"+event),
	}
	for _, folder := range []string{"", "same/", "ignored/"} {
		for _, suffix := range []string{".prompt.md", ".answer.md", ".gate.md", ".files.json"} {
			records[savedRun(folder, suffix)] = "GATE: PASS\n"
		}
	}
	r.write(shown)
	withoutRecords := r.since()
	r.write(records)
	r.write(files{"ignored/agent-runs.jsonl": event})
	r.remove("deleted")
	want := reasons{"deleted/agent-runs.jsonl": change.Record, oldAnswer: change.Record}
	for name := range shown {
		want[name] = ""
	}
	for name := range records {
		want[name] = change.Record
	}
	r.both(func(c result) {
		c.has(want)
		if c.Digest != withoutRecords.Digest || c.text() != withoutRecords.text() || c.Ordinary {
			t.Errorf("records had an effect on %+v", c.Change)
		}
	})

	// A commit's own ledgers count, whatever is checked out.
	r.git("switch", "--orphan", "elsewhere")
	r.of("main").has(want)
}
