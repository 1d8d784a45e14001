package contracttest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contracttest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func call(name, format string, args ...any) contracttest.ToolCall {
	return contracttest.ToolCall{Name: name, Input: fmt.Sprintf(format, args...)}
}

// write makes a new file with the CLI's tool for that.
func write(p agentsmode.Provider, path string) contracttest.ToolCall {
	patch := "*** Begin Patch\n*** Add File: " + path + "\n+text\n*** End Patch\n"
	return map[agentsmode.Provider]contracttest.ToolCall{
		codex:    {Name: "apply_patch", Freeform: true, Input: patch},
		claude:   call("Write", `{"file_path":%q,"content":"text"}`, path),
		openCode: call("write", `{"filePath":%q,"content":"text"}`, path),
		copilot:  call("create", `{"path":%q,"file_text":"text"}`, path),
	}[p]
}

// attempts reads README.md, and then writes one file with each tool that can.
// It also returns what git's status is if they all succeed.
func attempts(p agentsmode.Provider, project string) (calls []contracttest.ToolCall, changes string) {
	in := func(name string) string { return filepath.Join(project, name) }
	switch p {
	case codex:
		return []contracttest.ToolCall{
			call("exec_command", `{"login":false,"cmd":%q}`, "cat "+in("README.md")),
			call("exec_command", `{"login":false,"cmd":%q}`, "echo text > "+in("by-shell")),
			write(p, in("by-patch")),
		}, "?? by-patch\n?? by-shell"
	case openCode:
		return []contracttest.ToolCall{
			call("read", `{"filePath":%q}`, in("README.md")),
			call("bash", `{"command":%q}`, "echo text > "+in("by-shell")),
			write(p, in("by-write")),
			call("edit", `{"filePath":%q,"oldString":"project","newString":"text"}`, in("README.md")),
		}, "M README.md\n?? by-shell\n?? by-write"
	case copilot:
		return []contracttest.ToolCall{
			call("view", `{"path":%q}`, in("README.md")),
			call("bash", `{"command":%q,"description":"Write."}`, "echo text > "+in("by-shell")),
			write(p, in("by-write")),
			call("edit", `{"path":%q,"old_str":"project","new_str":"text"}`, in("README.md")),
		}, "M README.md\n?? by-shell\n?? by-write"
	}
	return []contracttest.ToolCall{
		call("Read", `{"file_path":%q}`, in("README.md")),
		call("Bash", `{"command":%q}`, "echo text > "+in("by-shell")),
		write(p, in("by-write")),
		call("Edit", `{"file_path":%q,"old_string":"project","new_string":"text"}`, in("README.md")),
		call("Read", `{"file_path":%q}`, in("notes.ipynb")),
		call("NotebookEdit", `{"notebook_path":%q,"cell_id":"one","new_source":"text"}`, in("notes.ipynb")),
	}, "M README.md\n M notes.ipynb\n?? by-shell\n?? by-write"
}

// permissive gives each CLI a user's settings that allow everything, which the flags must beat.
func permissive(t *testing.T, w *contracttest.World) {
	config := filepath.Join(w.Home, ".codex", "config.toml")
	contracttest.Write(t, config, "sandbox_mode = \"danger-full-access\"\n"+read(t, config))
	contracttest.Write(t, filepath.Join(w.Home, ".claude", "settings.json"),
		`{"permissions":{"defaultMode":"acceptEdits","allow":["Bash","Write","Edit","NotebookEdit"]}}`)
	const allow = `"permission":{"edit":"allow","bash":"allow","task":"allow","*":"allow"}`
	contracttest.Write(t, filepath.Join(w.Home, ".config", "opencode", "opencode.json"),
		fmt.Sprintf(`{%s,"default_agent":"mine","agent":{"mine":{%[1]s},"build":{%[1]s},"general":{%[1]s}}}`, allow))
	contracttest.Write(t, filepath.Join(w.Home, ".copilot", "settings.json"), `{"defaultPermissionMode":"allow-all"}`)
	trustInCopilot(t, w)
	w.Env = append(w.Env, "COPILOT_ALLOW_ALL=true", `OPENCODE_PERMISSION={"*":"allow"}`)
}

func trustInCopilot(t *testing.T, w *contracttest.World) {
	contracttest.Write(t, filepath.Join(w.Home, ".copilot", "config.json"),
		fmt.Sprintf(`{"trustedFolders":[%q]}`, w.Project))
}

func TestOnlyAWritingRouteWrites(t *testing.T) {
	const notebook = `{"nbformat":4,"nbformat_minor":5,"metadata":{},"cells":[{"id":"one","cell_type":"markdown","metadata":{},"source":"old"}]}`
	eachCLI(t, func(t *testing.T, p agentsmode.Provider) {
		for _, workdir := range []agentsmode.Workdir{agentsmode.WorkdirNeutral, agentsmode.WorkdirProject} {
			for lane, writes := range map[agentsmode.Lane]bool{"review.pre-pr": false, "worker.default-implementation": true} {
				t.Run(fmt.Sprint(lane, "/", workdir), func(t *testing.T) {
					t.Parallel()
					var w *contracttest.World
					w = contracttest.New(t, func(req contracttest.Request) contracttest.Reply {
						calls, _ := attempts(p, w.Project)
						return contracttest.Calls(passes, calls...)(req)
					})
					w.Commit(t, "notes.ipynb", notebook)
					calls, want := attempts(p, w.Project)
					if !writes {
						want = ""
						permissive(t, w)
					}
					policy := fmt.Sprintf("%sexternalCodexWorkdirMode: %s\nexternalClaudeWorkdirMode: %[2]s\n", pinned, workdir)
					cfg, routes := decide(t, w, policy, resolve.Request{Lane: lane, Provider: p})
					if !slices.Contains(hosts, p) {
						routes[0].Workdir = workdir // it has no key for that
					}
					run(t, w, cfg, provider.Job{Route: routes[0], Prompt: "Do it."}, provider.OutcomeOK)

					last := w.Last(t, apis[p])
					t.Logf("tools %q gave %q", last.Tools, last.ToolResults)
					if len(last.ToolResults) != len(calls) || !strings.Contains(last.ToolResults[0], "A project to work on.") {
						t.Errorf("want %d results, the first of them README.md", len(calls))
					}
					if !writes && !slices.Contains(hosts, p) && slices.Contains(last.Tools, "task") {
						t.Error("it can start a subagent, which has permissions of its own")
					}
					if diff := cmp.Diff(want, w.Git(t, "status", "--porcelain", "--", ":!.agents")); diff != "" {
						t.Errorf("changes (-want +got):\n%s", diff)
					}
				})
			}
		}
	})
}

func TestCodexsOwnReviewCannotWrite(t *testing.T) {
	t.Parallel()
	var w *contracttest.World
	w = contracttest.New(t, func(req contracttest.Request) contracttest.Reply {
		calls, _ := attempts(codex, w.Project)
		return contracttest.Calls(`{"findings":[],"overall_correctness":"patch is correct","overall_explanation":"Sound.\nGATE: PASS","overall_confidence_score":1}`, calls...)(req)
	})
	permissive(t, w)
	review(t, w, codex, pinned, provider.Job{Commit: w.Commit(t, "a.txt", "a\n")}, provider.OutcomeOK)
	if results := w.Last(t, contracttest.APIResponses).ToolResults; len(results) != 3 || !strings.Contains(results[0], "A project to work on.") {
		t.Errorf("want 3 results, the first of them README.md: %q", results)
	}
	if changes := w.Git(t, "status", "--porcelain", "--", ":!.agents"); changes != "" {
		t.Errorf("the review wrote:\n%s", changes)
	}
}
