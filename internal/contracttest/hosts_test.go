package contracttest_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contracttest"
)

const toolPrefix = "mcp__agentsmode__"

// recipe returns the one code block of the hooks' page that matches a pattern.
func recipe(t *testing.T, pattern string) string {
	t.Helper()
	var found []string
	page := read(t, "../../docs/hooks.md")
	for _, block := range regexp.MustCompile("(?ms)^```\\w+\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		if regexp.MustCompile(pattern).MatchString(block[1]) {
			found = append(found, block[1])
		}
	}
	if len(found) != 1 {
		t.Fatalf("%d recipes match %q, want 1", len(found), pattern)
	}
	return found[0]
}

func shell(t *testing.T, w *contracttest.World, script string) string {
	t.Helper()
	out, code := w.Run(t, "sh", "-ec", script)
	if code != 0 {
		t.Fatalf("%s exited with %d:\n%s", script, code, out)
	}
	return out
}

func wantAll(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func configureCodex(t *testing.T, w *contracttest.World, tables string) {
	t.Helper()
	config := filepath.Join(w.Home, ".codex", "config.toml")
	contracttest.Write(t, config, read(t, config)+tables)
}

// session runs one turn of a host.
func session(t *testing.T, w *contracttest.World, host agentsmode.Provider) {
	t.Helper()
	shell(t, w, map[agentsmode.Provider]string{codex: "codex exec Begin.", claude: "claude -p Begin. --allowedTools mcp__agentsmode"}[host])
}

// mcpCall calls a tool of the server. Codex's model reaches those from a script, which can list them too.
func mcpCall(host agentsmode.Provider, tool, input string) contracttest.ToolCall {
	if host == claude {
		return contracttest.ToolCall{Name: toolPrefix + tool, Input: input}
	}
	return contracttest.ToolCall{Name: "exec", Freeform: true, Input: fmt.Sprintf(`// @exec: {"yield_time_ms": 120000}
text(ALL_TOOLS.map(tool => tool.name));
const result = await tools.%s(%s);
text(result.structuredContent ?? result);`, toolPrefix+tool, input)}
}

// seen returns all that the host's model had been told by its last request.
func seen(t *testing.T, w *contracttest.World, host agentsmode.Provider) string {
	t.Helper()
	last := w.Last(t, apis[host])
	return last.Text + strings.Join(last.Tools, "\n") + strings.Join(last.ToolResults, "\n")
}

// newWorld builds a world with agentsmode on its PATH.
type newWorld func(*testing.T, contracttest.Model) *contracttest.World

func worldWithCommand(t *testing.T, model contracttest.Model) *contracttest.World {
	t.Helper()
	w := contracttest.New(t, model)
	xargs, err := exec.LookPath("xargs")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{contracttest.Build(t), xargs} {
		if err := os.Symlink(path, filepath.Join(w.Home, "..", "bin", filepath.Base(path))); err != nil {
			t.Fatal(err)
		}
	}
	return w
}

func TestRecipes(t *testing.T) {
	t.Parallel()
	world := worldWithCommand
	for name, test := range map[string]func(*testing.T, newWorld, agentsmode.Provider){
		"the server answers": func(t *testing.T, world newWorld, host agentsmode.Provider) { serverAnswers(t, world, host, true) },
		"the host is known":  func(t *testing.T, world newWorld, host agentsmode.Provider) { serverAnswers(t, world, host, false) },
		"a run":              hostStartsTheOther,
		"the hook":           hookBriefsTheModel,
	} {
		t.Run(name, func(t *testing.T) {
			each(t, hosts, func(t *testing.T, host agentsmode.Provider) { test(t, world, host) })
		})
	}
	t.Run("the git hook", func(t *testing.T) { gitHookGuardsCommits(t, world(t, nil)) })
}

func serverAnswers(t *testing.T, world newWorld, host agentsmode.Provider, named bool) {
	w := world(t, contracttest.Calls("Done.", mcpCall(host, "resolve", `{"lane":"review.security"}`)))
	// With a file for each host, the files cannot say which one asks.
	shell(t, w, "agentsmode set externalOpinionCounts.review.security 2 --host codex; agentsmode set externalOpinionCounts.review.security 3 --host claude")
	add := recipe(t, fmt.Sprintf(`^%s mcp add .* --host %[1]s\n$`, host))
	if !named {
		// Without Claude Code's marker, only the client's name is left. Codex sets none.
		add, _, _ = strings.Cut(strings.Replace(add, " -- ", " -- env -u CLAUDECODE ", 1), " --host")
	}
	shell(t, w, add)
	session(t, w, host)
	got := seen(t, w, host)
	wantAll(t, got, toolPrefix+"show", toolPrefix+"resolve", toolPrefix+"brief",
		fmt.Sprintf(`"host":%q`, host), `"standalone":false`, `"self-bounce"`,
		map[agentsmode.Provider]string{codex: `"opinions":2`, claude: `"opinions":3`}[host])
	if strings.Contains(got, "coding_agent_run") {
		t.Error("coding_agent_run is on offer without --allow-run")
	}
}

func hostStartsTheOther(t *testing.T, world newWorld, host agentsmode.Provider) {
	const task, answer = "Review the walrus module.", "The walrus is sound."
	calls := contracttest.Calls("Done.", mcpCall(host, "coding_agent_run", fmt.Sprintf(`{"lane":"review.pre-pr","task":%q}`, task)))
	w := world(t, func(req contracttest.Request) contracttest.Reply {
		if req.API == apis[host] {
			return calls(req)
		}
		return contracttest.Reply{Text: answer + "\n\nGATE: PASS"}
	})
	other := codex
	if host == claude {
		shell(t, w, recipe(t, `^claude mcp add .*--allow-run`))
		shell(t, w, "claude -p Begin.")
	} else {
		other = claude
		// The world keeps Claude Code off the network with one more variable.
		configureCodex(t, w, strings.Replace(recipe(t, `env_vars`), "env_vars = [", `env_vars = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", `, 1))
		session(t, w, host)
		configureCodex(t, w, recipe(t, `coding_agent_run]`))
	}
	if strings.Contains(seen(t, w, host), answer) {
		t.Fatal("the host started a run that nobody had approved, unlike what the recipe says")
	}
	session(t, w, host)
	wantAll(t, strings.Join(w.Last(t, apis[host]).ToolResults, "\n"), answer, `"gate":"PASS"`)
	wantAll(t, w.Last(t, apis[other]).Text, task)
}

func hookBriefsTheModel(t *testing.T, world newWorld, host agentsmode.Provider) {
	w := world(t, contracttest.Always(contracttest.Reply{Text: "Done."}))
	shell(t, w, "agentsmode set delegationMode force --host "+string(host))
	brief := strings.TrimSpace(shell(t, w, "agentsmode brief --host "+string(host)))
	wantAll(t, brief, "delegationMode: force")
	hook := recipe(t, "(?s)SessionStart.*hook --host "+string(host))
	if host == claude {
		contracttest.Write(t, filepath.Join(w.Project, ".claude", "settings.json"), hook)
	} else {
		contracttest.Write(t, filepath.Join(w.Home, ".codex", "hooks.json"), hook)
		session(t, w, host)
		if strings.Contains(seen(t, w, host), brief) {
			t.Error("Codex ran a hook that nobody had trusted, unlike what the recipe says")
		}
		trustCodexHooks(t, w)
	}
	session(t, w, host)
	wantAll(t, seen(t, w, host), brief)
}

// trustCodexHooks saves what /hooks would: the hashes that Codex gives for the world's two hooks.
func trustCodexHooks(t *testing.T, w *contracttest.World) {
	t.Helper()
	server := exec.CommandContext(t.Context(), filepath.Join(w.Home, "..", "bin", "codex"), "app-server")
	server.Dir, server.Env, server.Stderr = w.Project, w.Env, t.Output()
	in, _ := server.StdinPipe() // these fail only once the process has started
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = in.Close(), server.Wait() }()
	fmt.Fprintln(in, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{}}`)
	var reply struct {
		ID     int
		Error  json.RawMessage
		Result struct {
			Data []struct {
				Hooks []struct{ Key, CurrentHash string }
			}
		}
	}
	replies := json.NewDecoder(out)
	await := func(id int) {
		for reply.ID != id {
			if err := replies.Decode(&reply); err != nil || reply.Error != nil {
				t.Fatalf("%v %s", err, reply.Error)
			}
		}
	}
	await(2)
	if data := reply.Result.Data; len(data) != 1 || len(data[0].Hooks) != 2 {
		t.Fatalf("Codex lists %+v, want two hooks", data)
	}
	var states []string
	for _, hook := range reply.Result.Data[0].Hooks {
		states = append(states, fmt.Sprintf(`%q:{"trusted_hash":%q}`, hook.Key, hook.CurrentHash))
	}
	// Codex must write them itself: it stores the hash of a plugin's hook in another form.
	const write = `{"id":3,"method":"config/batchWrite","params":{"edits":[{"keyPath":"hooks.state","mergeStrategy":"upsert","value":{%s}}]}}`
	fmt.Fprintf(in, write+"\n", strings.Join(states, ","))
	await(3)
}

func gitHookGuardsCommits(t *testing.T, w *contracttest.World) {
	hook := filepath.Join(w.Project, ".git", "hooks", "pre-commit")
	contracttest.Write(t, hook, recipe(t, `^#!/bin/sh`))
	if err := os.Chmod(hook, 0o700); err != nil {
		t.Fatal(err)
	}
	w.Commit(t, "notes.md", "No policy yet.\n")
	for _, name := range []string{".agents-mode.yaml", ".claude/.agents-mode.yaml", "a folder/.agents-mode.yaml"} {
		for _, c := range []struct{ text, want string }{{"mcpMode: never\n", "1 error"}, {"mcp_mode: Force\n", "not canonical"}} {
			contracttest.Write(t, filepath.Join(w.Project, name), c.text)
			w.Git(t, "add", name)
			out, code := w.Run(t, "sh", "-c", "git commit -m Policy 2>&1")
			if wantAll(t, out, c.want); code == 0 {
				t.Fatalf("%s was committed with %q", name, c.text)
			}
		}
		shell(t, w, fmt.Sprintf("agentsmode normalize --write %q; git commit -am Policy", name))
	}
}
