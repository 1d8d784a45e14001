package doctor

import (
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// providerProblems reports the providers that some lane could be routed to, and those from the project.
func providerProblems(cfg *agentsmode.Config, statuses []provider.Status) diag.List {
	trusting := resolve.Facts{Trusted: map[agentsmode.Provider]bool{}}
	for _, s := range statuses {
		trusting.Trusted[s.Provider] = true
	}
	decisions, err := resolve.Table(cfg, resolve.Request{}, trusting)
	found := diag.From(err)
	used := map[agentsmode.Provider]bool{}
	for _, d := range decisions {
		for _, r := range slices.Concat(d.Routes, d.Standby) {
			used[r.Provider] = true
		}
	}
	for _, tier := range cfg.Settings().Routing {
		used[tier.Adapter] = true
	}
	for _, s := range statuses {
		if used[s.Provider] || s.FromProject {
			found = append(found, s.Diagnostics...)
		}
	}
	return found
}
