package dispatch

import (
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// toolLimits is a role's limits on tools. No provider is told of them: a route is only read-only or not.
type toolLimits struct {
	role role.Role
	opts Options
}

func newToolLimits(cfg *agentsmode.Config, d resolve.Decision, opts Options) toolLimits {
	if d.Role == "" {
		return toolLimits{}
	}
	r, _ := role.Find(d.Role, agentfile.ReadDefinitions(cfg).Roles()...) // a program's own role is not found
	return toolLimits{r, opts}
}

// unenforced returns a deviation for each limit that a route's mode does not happen to keep.
func (l toolLimits) unenforced(route resolve.Route) []string {
	if l.onlyReadsFiles(route) && l.role.Allows("Read") && l.role.Allows("Grep") && l.role.Allows("Glob") {
		return nil
	}
	var deviations []string
	if tools := l.role.Tools; tools != nil && !slices.Contains(tools, "*") {
		deviations = append(deviations, "it is not held to the role's tools ("+listTools(tools)+")")
	}
	denied := slices.DeleteFunc(slices.Clone(l.role.DisallowedTools), func(tool role.Tool) bool {
		writes := tool != "*" && role.Role{Tools: []role.Tool{tool}}.Writes()
		return route.ReadOnly && writes
	})
	if len(denied) > 0 {
		deviations = append(deviations, "it is not held to the role's disallowedTools ("+listTools(denied)+")")
	}
	return deviations
}

// onlyReadsFiles reports whether a route's CLI is started with no tools but those that read and search files.
func (l toolLimits) onlyReadsFiles(route resolve.Route) bool {
	_, replaced := l.opts.Provider.Funcs[route.Provider]
	takesList := route.Provider == agentsmode.ProviderClaude || route.Provider == agentsmode.ProviderCopilot
	return route.ReadOnly && takesList && !replaced && l.opts.Launch == nil
}

func listTools(tools []role.Tool) string {
	if len(tools) == 0 {
		return "none"
	}
	return phrase.Few(tools)
}
