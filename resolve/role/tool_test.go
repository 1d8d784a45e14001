package role_test

import (
	"testing"

	"github.com/agentsmode/agents-mode/resolve/role"
)

type tools = []role.Tool

func TestAllows(t *testing.T) {
	for _, c := range []struct {
		role    role.Role
		writes  bool
		yes, no tools
	}{
		{role.Role{}, true, tools{"Write", "Bash(rm x)", "mcp__a__b"}, tools{""}},
		{role.Role{Tools: tools{"*"}}, true, tools{"Write", "Bash"}, nil},
		{role.Role{Tools: tools{}}, false, nil, tools{"Read"}},
		{role.Role{ReadOnly: true}, false, tools{"Read", "Bash"}, tools{"Write", "edit", "MultiEdit", "NotebookEdit(a)"}},
		{role.Role{Tools: tools{"read", "Bash(*)", "TodoWrite"}}, false, tools{"Read", "Read(a)", "Bash"}, tools{"Reader", "Write"}},
		{role.Role{Tools: tools{"MultiEdit"}}, true, tools{"MultiEdit"}, tools{"Write"}},
		{role.Role{Tools: tools{"NotebookEdit"}}, true, tools{"NotebookEdit"}, tools{"Edit"}},
		{role.Role{Tools: tools{"Write(docs/**)"}}, true, tools{"Write(docs/a/b.md)"}, tools{"Write", "Write(a.go)", "Write(docs/../a.go)"}},
		{
			role.Role{Tools: tools{"Bash(git log:*)", "Bash(ls *)", "Bash(a | b)"}}, false,
			tools{"Bash(git log)", "Bash(git  log a..b)", "Bash(ls)", "Bash(a | b)"},
			tools{"Bash", "Bash(git logs)", "Bash(lsof)", "Bash(git log && git push)", "Bash(git log > a)"},
		},
		{role.Role{Tools: tools{"mcp__a", "mcp__b__*", "mcp__c__d"}}, false, tools{"mcp__a__x", "mcp__b__x", "mcp__c__d"}, tools{"mcp__ab__x", "mcp__c__e"}},
		{role.Role{Tools: tools{"Task"}}, false, tools{"Agent(scout)"}, nil},
		{role.Role{DisallowedTools: tools{"Write", "Edit"}}, false, tools{"Read"}, tools{"Write", "NotebookEdit"}},
		{role.Role{DisallowedTools: tools{"Write", "Edit(a)"}}, true, tools{"Edit(b)"}, tools{"Write", "Edit(a)"}},
		{role.Role{Tools: tools{"Read", "Edit"}, DisallowedTools: tools{"Edit"}}, false, tools{"Read"}, tools{"Edit"}},
		{role.Role{DisallowedTools: tools{"Bash(rm:*)", "mcp__a"}}, true, tools{"Bash(ls)"}, tools{"Bash", "Bash(rm a)", "Bash(ls; rm a)", "mcp__a__x"}},
	} {
		c.role.Name, c.role.Family = "scout", role.FamilyWorker
		if found, err := role.Find("scout", c.role); err != nil || c.role.Writes() != c.writes || found.ReadOnly == c.writes {
			t.Errorf("%+v: %v; want writes %v", found, err, c.writes)
		}
		for want, asked := range map[bool]tools{true: c.yes, false: c.no} {
			for _, tool := range asked {
				if c.role.Allows(tool) != want {
					t.Errorf("%q less %q: Allows(%q) is not %v", c.role.Tools, c.role.DisallowedTools, tool, want)
				}
			}
		}
	}
}

func TestACallerCannotChangeABuiltinRole(t *testing.T) {
	first, _ := role.Find("researcher")
	first.Tools[0] = "Write"
	if again, _ := role.Find("researcher"); again.Allows("Write") || !again.Allows("Read") {
		t.Errorf("tools: %q", again.Tools)
	}
}
