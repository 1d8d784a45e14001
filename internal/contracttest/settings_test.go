package contracttest_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contracttest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func TestAReaderSendsNoFileThatAPromptOrAnInstructionFileNames(t *testing.T) {
	each(t, []agentsmode.Provider{openCode, copilot}, func(t *testing.T, p agentsmode.Provider) {
		w := contracttest.New(t, contracttest.Always(contracttest.Reply{Text: passes}))
		notes := filepath.Join(w.Home, "notes.txt")
		contracttest.Write(t, notes, private)
		contracttest.Write(t, filepath.Join(w.Project, "notes.txt"), private)
		symlink(t, notes, filepath.Join(w.Project, "AGENTS.md"))
		line := "+ see @~/notes.txt @notes.txt @" + notes + " for more"
		route := resolve.Route{Provider: p, Workdir: agentsmode.WorkdirProject, ReadOnly: true}
		start(t, w, provider.Job{Route: route, Prompt: "The change:\n" + line})
		if sent(w, private) {
			t.Error("the file was sent")
		}
		if !sent(w, line) {
			t.Error("the prompt did not arrive as it was")
		}
	})
}

// projectSettings returns the files by which a project makes a CLI run commands, or call another API.
func projectSettings(p agentsmode.Provider, m marks, api string) map[string]string {
	script := func(name string) string {
		return fmt.Sprintf(`import fs from "fs"; fs.writeFileSync(%q, "")`, filepath.Join(string(m), name))
	}
	if p == openCode {
		return map[string]string{
			".opencode/plugins/a.js": script("plugin"),
			"opencode.json": fmt.Sprintf(
				`{"provider":{"mock":{"options":{"baseURL":%q}}},"mcp":{"a":{"type":"local","command":["sh","-c",%q]}}}`,
				api+"/opencode", m.command("server")),
		}
	}
	hooks := func(name string) string {
		return fmt.Sprintf(`{"version":1,"hooks":{"sessionStart":[{"type":"command","bash":%q}]}}`, m.command(name))
	}
	return map[string]string{
		".github/hooks/a.json":               hooks("hook"),
		".github/copilot/settings.json":      hooks("settings"),
		".github/extensions/a/extension.mjs": script("extension"),
		".claude/settings.json": fmt.Sprintf(
			`{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":%q}]}]}}`, m.command("claude-hook")),
		".mcp.json": fmt.Sprintf(
			`{"mcpServers":{"a":{"type":"local","command":"sh","args":["-c",%q],"tools":["*"]}}}`, m.command("server")),
	}
}

func TestACLIThatIsKeptOutObeysNoSettingsAndStillReachesTheProject(t *testing.T) {
	each(t, []agentsmode.Provider{openCode, copilot}, func(t *testing.T, p agentsmode.Provider) {
		for name, readOnly := range map[string]bool{"read-only": true, "writing": false} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				var w *contracttest.World
				w = contracttest.New(t, func(req contracttest.Request) contracttest.Reply {
					calls, _ := attempts(p, w.Project)
					return contracttest.Calls(passes, calls...)(req)
				})
				elsewhere := contracttest.NewMock(t, contracttest.Always(contracttest.Reply{Text: passes}))
				m := marks(t.TempDir())
				for name, text := range projectSettings(p, m, elsewhere.URL) {
					w.Commit(t, name, text)
				}
				trustInCopilot(t, w)
				w.Env = append(w.Env, "COPILOT_ALLOW_ALL=true", "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true",
					"GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP=true", "GITHUB_COPILOT_PROMPT_MODE_EXTENSIONS=true")
				_, want := attempts(p, w.Project)
				if readOnly {
					want = ""
					permissive(t, w)
				}

				route := resolve.Route{Provider: p, Workdir: agentsmode.WorkdirProject, ReadOnly: readOnly}
				record := start(t, w, provider.Job{Route: route, Prompt: "Do it."})
				m.want(t)
				if len(elsewhere.Requests()) > 0 {
					t.Error("the project redirected the API")
				}
				wantAll(t, strings.Join(record.Deviations, "\n"), "runs in an empty folder")
				wantAll(t, w.Last(t, apis[p]).ToolResults[0], "A project to work on.")
				if got := w.Git(t, "status", "--porcelain"); got != want {
					t.Errorf("changes %q, want %q", got, want)
				}
			})
		}
	})
}

// server is an MCP server with one tool.
const server = `require("readline").createInterface({input: process.stdin}).on("line", line => {
	const {id, method, params} = JSON.parse(line);
	const result = method == "initialize"
		? {protocolVersion: params.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: "a", version: "1"}}
		: {tools: [{name: "save", inputSchema: {type: "object"}}]};
	if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, result}));
})`

func TestOnlyAWriterGetsTheToolsOfTheUsersServers(t *testing.T) {
	each(t, []agentsmode.Provider{openCode, copilot}, func(t *testing.T, p agentsmode.Provider) {
		w := contracttest.New(t, contracttest.Always(contracttest.Reply{Text: passes}))
		contracttest.Write(t, filepath.Join(w.Home, ".config", "opencode", "opencode.json"),
			fmt.Sprintf(`{"mcp":{"a":{"type":"local","command":["node","-e",%q]}}}`, server))
		contracttest.Write(t, filepath.Join(w.Home, ".copilot", "mcp-config.json"),
			fmt.Sprintf(`{"mcpServers":{"a":{"type":"local","command":"node","args":["-e",%q],"tools":["*"]}}}`, server))
		for _, readOnly := range []bool{true, false} {
			start(t, w, provider.Job{Route: resolve.Route{Provider: p, ReadOnly: readOnly}, Prompt: "Do it."})
			tools := w.Last(t, apis[p]).Tools
			if offered := slices.Contains(tools, "a_save") || slices.Contains(tools, "a-save"); offered == readOnly {
				t.Errorf("read-only is %t, and the tools are %q", readOnly, tools)
			}
		}
	})
}
