package cli_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentsmode/agents-mode/internal/standin"
)

type mcpWorld struct {
	*standin.Bin
	t       *testing.T
	cmd     *exec.Cmd
	policy  string
	session *mcp.ClientSession
}

func newMCPWorld(t *testing.T, args ...string) *mcpWorld {
	w := &mcpWorld{Bin: standin.New(t), t: t, cmd: exec.Command("agentsmode", append([]string{"mcp"}, args...)...)}
	w.cmd.Dir, w.cmd.Env = t.TempDir(), w.Env("HOME="+t.TempDir(), "GORACE=atexit_sleep_ms=0")
	w.policy = filepath.Join(w.cmd.Dir, ".agents-mode.yaml")
	return w
}

func (w *mcpWorld) connect(client string) *mcpWorld {
	var err error
	w.session, err = mcp.NewClient(&mcp.Implementation{Name: client, Version: "1"}, nil).Connect(w.t.Context(), &mcp.CommandTransport{Command: w.cmd}, nil)
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = w.session.Close() })
	return w
}

func (w *mcpWorld) write(policy string) {
	if err := os.WriteFile(w.policy, []byte(policy), 0o666); err != nil {
		w.t.Fatal(err)
	}
}

func (w *mcpWorld) tools() (names []string) {
	for tool, err := range w.session.Tools(w.t.Context(), nil) {
		if err != nil {
			w.t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	return slices.Sorted(slices.Values(names))
}

func (w *mcpWorld) expect(tool, args string, isError bool, want string) {
	w.t.Helper()
	result, err := w.session.CallTool(w.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	if err != nil {
		w.t.Fatalf("%s %s: %v", tool, args, err)
	}
	if text := result.Content[0].(*mcp.TextContent).Text; result.IsError != isError || !strings.Contains(text, want) {
		w.t.Errorf("%s %s: error %v, want %v with %q:\n%s", tool, args, result.IsError, isError, want, text)
	}
}

func TestMCPReadOnlyTools(t *testing.T) {
	w := newMCPWorld(t).connect("codex-mcp-client")
	if diff := cmp.Diff([]string{"brief", "resolve", "review_check", "show"}, w.tools()); diff != "" {
		t.Error(diff)
	}
	w.expect("resolve", `{"lane": "worker.default-implementation"}`, false, `{"candidate":"codex","reason":"self-bounce"}`)
	w.expect("resolve", `{}`, false, `{"lanes":[`)
	w.expect("resolve", `{"lane": "review.security", "opinions": 3}`, false, `"status":"blocked"`)
	w.expect("resolve", `{"lane": "review.securty"}`, true, `did you mean \"review.security\"`)
	w.expect("resolve", `{"lane": 7}`, true, "lane")
	w.expect("show", `{"kye": "mcpMode"}`, true, "kye")

	w.write("delegationMode: forse")
	w.expect("show", `{}`, true, `"line":1`)
	const untidy = "delegation_mode: force"
	w.write(untidy)
	w.expect("show", `{"key": "delegationMode"}`, false, `"values":{"delegationMode":"force"}`)
	w.expect("brief", `{}`, false, "`delegationMode: force`")
	if now, _ := os.ReadFile(w.policy); string(now) != untidy {
		t.Errorf("a read-only tool wrote %q", now)
	}
}

func TestMCPRun(t *testing.T) {
	w := newMCPWorld(t, "--allow-run", "--host", "claude").connect("test")
	w.expect("coding_agent_run", `{"task": "Fix the typo."}`, true, "codex is not on PATH")
	w.Script("codex", standin.CodexAnswers("Done by Codex.\nGATE: REVISE"))
	w.expect("coding_agent_run", `{"task": "Fix the typo."}`, false, "the default adapter cursor is unavailable")
	w.Script("cursor-agent", standin.ClaudeAnswers("Done by Cursor."))
	w.expect("coding_agent_run", `{"task": "Fix the typo."}`, false, "Done by Cursor.")

	w.write("routing: {ROUTINE: {model: small, effort: low}}")
	w.expect("coding_agent_run", `{"task": "Fix the typo."}`, false, "Done by Codex.")
	if args := fmt.Sprint(w.Calls("codex")[1].Args); !strings.Contains(args, `--model small -c model_reasoning_effort="low"`) {
		t.Errorf("codex got %s", args)
	}
	w.expect("coding_agent_run", `{"task": "Fix the typo.", "profile": "complex"}`, false, "Done by Cursor.")
	w.expect("coding_agent_run", `{"task": "Look.", "role": "qa-engineer"}`, false, `"gate":"REVISE"`)
	w.expect("coding_agent_run", `{"task": "Fix it.", "profile": "hard"}`, true, "ROUTINE")
	w.expect("coding_agent_run", `{"task": " "}`, true, "prompt")

	usage := exec.Command("agentsmode", "usage")
	usage.Dir, usage.Env = w.cmd.Dir, w.cmd.Env
	if out, err := usage.Output(); err != nil || !strings.HasPrefix(string(out), "5 runs since") {
		t.Errorf("usage gave %v:\n%s", err, out)
	}
}

func TestMCPSurvivesGarbageAndEndsItsRuns(t *testing.T) {
	w := newMCPWorld(t, "--allow-run")
	w.Script("cursor-agent", "sleep 60")
	in, _ := w.cmd.StdinPipe()
	out, _ := w.cmd.StdoutPipe()
	if err := w.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	replies := bufio.NewScanner(out)
	for _, exchange := range [][2]string{
		{`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`, "agentsmode"},
		{`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n{not json", "-32700"},
		{`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"brief"}}`, "Agent policy"},
		{`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"coding_agent_run","arguments":{"task":"Wait."},"_meta":{"progressToken":1}}}`, "cursor started"},
	} {
		if fmt.Fprintln(in, exchange[0]); !replies.Scan() || !strings.Contains(replies.Text(), exchange[1]) {
			t.Errorf("%s was answered with %s", exchange[0], replies.Text())
		}
	}
	// With its client gone, the server must not wait for the provider.
	watchdog := time.AfterFunc(30*time.Second, func() { _ = w.cmd.Process.Kill() })
	defer watchdog.Stop()
	_ = in.Close()
	for replies.Scan() {
	}
	if err := w.cmd.Wait(); err != nil {
		t.Error(err)
	}
}
