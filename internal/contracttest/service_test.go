package contracttest_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contracttest"
	"github.com/agentsmode/agents-mode/resolve/service"
)

func TestServicesRunEndToEnd(t *testing.T) {
	const (
		result = `{"status":"PASS","filesChanged":[],"checksRun":["summary matches the results","decisions kept","open items kept"],"evidence":[],"residualRisk":[],"nextAction":"none"}`
		report = "; echo '" + result + `' > "$SERVICE_RESULT_PATH"`
		writes = `,"allowedWrites":["HANDOFF.md"],"decision":"shorten it"`
	)
	each(t, hosts, func(t *testing.T, p agentsmode.Provider) {
		for _, c := range []struct{ name, id, request, script, want string }{
			{"read-only", "run-summary", "", "echo x > HANDOFF.md", `0 PASS [] ""`},
			{"bounded-write", "handoff-compaction", writes, "echo x > HANDOFF.md" + report, `0 PASS [] "?? HANDOFF.md"`},
			{"out of bounds", "handoff-compaction", writes, "echo x > README.md" + report, `1 BLOCK [{README.md modified}] "M README.md"`},
		} {
			t.Run(c.name, func(t *testing.T) {
				call := contracttest.ToolCall{Name: "Bash", Input: fmt.Sprintf(`{"command":%q}`, c.script)}
				if p == codex {
					call = contracttest.ToolCall{Name: "exec_command", Input: fmt.Sprintf(`{"login":false,"cmd":%q}`, c.script)}
				}
				w := contracttest.New(t, contracttest.Calls(result, call))
				command, request := contracttest.Build(t), filepath.Join(t.TempDir(), "request.json")
				contracttest.Write(t, request, `{"id":"one","objective":"Do it."`+c.request+"}")
				w.Run(t, command, "service", "build", c.id, "--run-dir", "runs", "--request", request)
				out, code := w.Run(t, command, "service", "run", "runs/services/one/packet.json", "--adapter", string(p), "--json")
				var r service.Report
				if err := json.Unmarshal([]byte(out), &r); err != nil {
					t.Fatal(err)
				}
				if got := fmt.Sprintf("%d %s %v %q", code, r.Status, r.Violations, w.Git(t, "status", "--porcelain", "--", ":!runs")); got != c.want {
					t.Errorf("got %s, want %s\n%s\ntools gave %q", got, c.want, out, w.Last(t, apis[p]).ToolResults)
				}
			})
		}
	})
}
