package contracttest_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contracttest"
)

const pluginTools = "mcp__plugin_agentsmode_agentsmode"

// installPlugin follows the docs, with this checkout for the repository that they name.
func installPlugin(t *testing.T, w *contracttest.World, host agentsmode.Provider) {
	t.Helper()
	checkout, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	config := filepath.Join(w.Home, ".codex", "config.toml")
	contracttest.Write(t, config, strings.Replace(read(t, config), "plugins = false\n", "", 1))
	// With plugins on, Codex fetches a catalogue. The mock, as its proxy, refuses that.
	w.Env = append(w.Env, "HTTPS_PROXY="+w.URL, "NO_PROXY=127.0.0.1")
	commands := recipe(t, "^"+string(host)+" plugin marketplace add")
	shell(t, w, strings.Replace(commands, "agentsmode/agents-mode", fmt.Sprintf("%q", checkout), 1))
	if host == codex {
		trustCodexHooks(t, w)
		configureCodex(t, w, recipe(t, `^\[plugins`))
	}
}

// pluginCalls returns how a host's model pushes, starts a reviewer, and asks for a review.
func pluginCalls(host agentsmode.Provider) (push, subagent, review contracttest.ToolCall) {
	const command, committed = "cd auth && git push -u origin login", `{"committed":true}`
	if host == claude {
		return contracttest.ToolCall{Name: "Bash", Input: fmt.Sprintf(`{"command":%q}`, command)},
			contracttest.ToolCall{Name: "Agent", Input: `{"subagent_type":"security-reviewer","description":"Review","prompt":"Look."}`},
			contracttest.ToolCall{Name: pluginTools + "__review", Input: committed}
	}
	return contracttest.ToolCall{Name: "exec_command", Input: fmt.Sprintf(`{"login":false,"cmd":%q}`, command)},
		contracttest.ToolCall{Namespace: "collaboration", Name: "spawn_agent", Input: `{"task_name":"security_reviewer","message":"Look."}`},
		mcpCall(host, "review", committed)
}

func TestThePluginHoldsAPushUntilItIsReviewed(t *testing.T) {
	each(t, hosts, func(t *testing.T, host agentsmode.Provider) {
		push, subagent, review := pluginCalls(host)
		unchecked, indirect := push, push
		unchecked.Input = strings.Replace(push.Input, "-u", "--no-verify", 1)
		indirect.Input = strings.Replace(push.Input, "git push", "git -c alias.send=push send", 1)
		calls := contracttest.Calls("Done.", push, subagent, unchecked, indirect, review, push)
		w := worldWithCommand(t, func(req contracttest.Request) contracttest.Reply {
			if req.API == apis[host] {
				return calls(req)
			}
			return findingsAs(req, reportOf("PASS", ""))
		})
		remote := filepath.Join(w.Home, "remote.git")
		w.Commit(t, ".agents-mode.yaml", "externalRequirements:\n  review.security:\n    paths: [auth/**]\n")
		shell(t, w, fmt.Sprintf("git init -q --bare %q; git remote add origin %[1]q; git push origin main; git switch -c login", remote))
		commit := w.Commit(t, "auth/login.py", "valid = lambda password: False\n")
		installPlugin(t, w, host)
		shell(t, w, "agentsmode hook install")

		shell(t, w, map[agentsmode.Provider]string{
			codex:  fmt.Sprintf("codex exec --sandbox workspace-write --add-dir %q --add-dir .git Push.", remote),
			claude: "claude -p Push. --allowedTools Bash " + pluginTools,
		}[host])

		last := w.Last(t, apis[host])
		if len(last.ToolResults) != 6 {
			t.Fatalf("want 6 results, got %q", last.ToolResults)
		}
		wantAll(t, last.Text, "This policy is for the host "+string(host), "review.security always goes out", "agentsmode:agentsmode")
		wantAll(t, last.ToolResults[0], "has not been reviewed", ".agents-mode.yaml:3", "agentsmode review --committed")
		wantAll(t, last.ToolResults[1], "requires an external review", "agentsmode review --lane review.security")
		wantAll(t, last.ToolResults[2], "would skip")
		wantAll(t, last.ToolResults[3], "has not been reviewed", "failed to push")
		wantAll(t, last.ToolResults[4], `"gate":"PASS"`)
		// Only a first push makes a branch, so the denied ones had sent nothing.
		wantAll(t, last.ToolResults[5], "[new branch]")
		if got := w.Git(t, "-C", remote, "rev-parse", "login"); got != commit {
			t.Errorf("the remote has %s, want %s", got, commit)
		}
		if n := strings.Count(last.Text, "# Agent policy"); n != 1 {
			t.Errorf("the host got %d briefs", n)
		}
	})
}
