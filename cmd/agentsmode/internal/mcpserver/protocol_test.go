package mcpserver_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAnnotations(t *testing.T) {
	w := newWorld(t)
	const readOnly = `{"idempotentHint":false,"openWorldHint":false,"readOnlyHint":true}`
	want := map[string]string{
		"show": readOnly, "resolve": readOnly, "brief": readOnly, "review_check": readOnly,
		"review_dispute": `{"destructiveHint":false,"idempotentHint":true,"openWorldHint":true,"readOnlyHint":false}`,
		"review":         `{"destructiveHint":false,"idempotentHint":true,"openWorldHint":true,"readOnlyHint":false}`,
		run:              `{"destructiveHint":true,"idempotentHint":false,"openWorldHint":true,"readOnlyHint":false}`,
	}
	got := map[string]string{}
	for tool, err := range w.session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		hints, _ := json.Marshal(tool.Annotations)
		got[tool.Name] = string(hints)
		if tool.Title == "" || (tool.OutputSchema == nil) != (tool.Name == "brief") {
			t.Errorf("%s has the title %q, and the output schema %v", tool.Name, tool.Title, tool.OutputSchema)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// Each call of expect checks the schema.
func TestThePolicyToolsKeepToTheirSchemas(t *testing.T) {
	w := newWorld(t, policy(`
mine: {depth: [1, 2]}
delegationMode: force
routing: {ROUTINE: {model: small, effort: low}}
externalRequirements: {review.security: {vendors: 2, paths: ["auth/**"]}}
`))
	w.expect("show", `{}`, false, `"depth"`)
	w.expect("show", `{"key": "delegationMode"}`, false, `"force"`)
	w.expect("show", `{"key": "nothing"}`, true, `"diagnostics"`)
	w.expect("resolve", `{}`, false, `"lanes"`, `"requirement"`)
	w.expect("resolve", `{"role": "backend-engineer", "task": "Fix a typo.", "effort": "high"}`, false, `"status"`)
	w.expect("resolve", `{"lane": "review.security", "opinions": 5}`, false, `"blocked"`)
	w.expect("resolve", `{"lane": "review.securty"}`, true, `"unknown-lane"`)
}

func TestALongCallIsNeverSilent(t *testing.T) {
	for tool, args := range map[string]string{run: work, "review": `{}`} {
		bubble(t, tool, func(w *world) {
			w.Script(anyJob, says("Done.", 10*time.Minute+time.Second))
			notes := make(chan *mcp.ProgressNotificationParams, 1000)
			last, count := time.Now(), 0.0
			w.onProgress = func(p *mcp.ProgressNotificationParams) {
				if gap := time.Since(last); gap > 15*time.Second || p.Progress <= count || p.ProgressToken != "mine" {
					w.t.Errorf("after %v and the count %v came %+v", gap, count, p)
				}
				last, count = time.Now(), p.Progress
				notes <- p
			}
			params := &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args), Meta: mcp.Meta{"progressToken": "mine"}}
			if _, err := w.session.CallTool(w.t.Context(), params); err != nil {
				w.t.Fatal(err)
			}
			synctest.Wait()
			sent := len(notes)
			time.Sleep(time.Minute)
			if sent < 40 || len(notes) != sent {
				w.t.Errorf("%d notes came before the result, and %d after it", sent, len(notes)-sent)
			}
		})
	}
}

func TestWhatFollowsACancel(t *testing.T) {
	const (
		handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18",` +
			`"capabilities":{},"clientInfo":{"name":"t","version":"1"}}}` + "\n" + `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n"
		revision = `,"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}`
		request  = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s,"_meta":{"progressToken":1%s}}}` + "\n"
	)
	follows := func(w *world, opening, meta string) []string {
		w.Script(anyJob, writes("half.go", time.Hour))
		from, to := w.serve(true)
		lines := make(chan string, 1000)
		go func() {
			for scanner := bufio.NewScanner(from); scanner.Scan(); {
				lines <- scanner.Text()
			}
		}()
		fmt.Fprintf(to, opening+request, run, work, meta)
		time.Sleep(time.Second)
		drain := func() (all []string) {
			for len(lines) > 0 {
				all = append(all, <-lines)
			}
			return all
		}
		drain()
		fmt.Fprintln(to, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
		time.Sleep(time.Minute)
		return drain()
	}
	bubble(t, "is the result alone in an earlier revision", func(w *world) {
		if got := follows(w, handshake, ""); len(got) != 1 || !strings.Contains(got[0], `"changed":["half.go"]`) {
			w.t.Errorf("got %q", got)
		}
	})
	bubble(t, "is nothing in 2026-07-28", func(w *world) {
		if got := follows(w, "", revision); len(got) != 0 {
			w.t.Errorf("got %q", got)
		}
	})
}

func TestBriefHasTheRequirementsOfTheBase(t *testing.T) {
	w := newWorld(t)
	w.Git("switch", "main")
	w.Commit(".agents-mode.yaml", "externalRequirements:\n  review.security:\n    paths: [auth/**]\n")
	w.Git("switch", "topic")
	brief := w.expect("brief", `{}`, false).Content[0].(*mcp.TextContent).Text
	if !strings.Contains(brief, "review.security always goes out") {
		t.Errorf("the brief is:\n%s", brief)
	}
}
