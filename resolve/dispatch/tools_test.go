package dispatch_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func TestLimitsOnToolsThatARunIsNotHeldTo(t *testing.T) {
	t.Parallel()
	project := dispatchtest.NewProject(t, agentsmode.HostClaude)
	cfg := project.Config
	for _, c := range []struct {
		keys     string
		provider agentsmode.Provider
		want     string
	}{
		{"", "codex", ""},
		{"tools: '*'", "codex", ""},
		{"disallowedTools: Write, Edit", "codex", ""},
		{"tools: Read, Grep, Glob, Bash", "claude", ""},
		{"tools: Read, Grep, Glob", "codex", "tools (Read, Grep, Glob)"},
		{"tools: Read", "claude", "tools (Read)"},
		{"tools: []", "claude", "tools (none)"},
		{"tools: Read, Grep, Glob, Edit", "claude", "tools (Read, Grep, Glob, Edit)"},
		{"disallowedTools: Write, Edit, WebFetch", "codex", "disallowedTools (WebFetch)"},
		{"disallowedTools: Write, Bash(git push:*)", "claude", "disallowedTools (Write, Bash(git push:*))"},
	} {
		project.Write(".claude/agents/a.md", "---\nname: a\nlane: worker.default-implementation\n"+c.keys+"\n---\n")
		req := resolve.Request{Role: "a", Provider: c.provider, Standalone: true}
		d, err := dispatch.Assign(cfg, req, resolve.Facts{Roles: agentfile.ReadDefinitions(cfg).Roles()})
		must(t, err)
		commands, err := dispatch.DryRun(t.Context(), cfg, d, ask, dispatch.Options{Provider: provider.Options{Env: []string{}}})
		must(t, err)
		got := strings.TrimPrefix(strings.Join(commands[0].Deviations, "; "), "it is not held to the role's ")
		if got != c.want {
			t.Errorf("%q on %s: got %q, want %q", c.keys, c.provider, got, c.want)
		}
		if c.want == "" && c.provider == "claude" && !slices.Contains(commands[0].Argv, "--tools=Read,Grep,Glob") {
			t.Errorf("nothing holds %v to the role's tools", commands[0].Argv)
		}
	}

	dir := t.TempDir()
	req := resolve.Request{Role: "researcher", Provider: "codex"}
	r, err := dispatch.Do(t.Context(), cfg, req, ask, recordedIn(dir, passing(t, cfg, nil)))
	must(t, err)
	const want = "it is not held to the role's tools (Read, Glob, Grep, WebFetch)"
	if !slices.Contains(r.Runs[0].Deviations, want) || !strings.Contains(events(t, dir)[1].Notes, want) {
		t.Errorf("the run has %q, and the ledger %+v", r.Runs[0].Deviations, events(t, dir))
	}
}
