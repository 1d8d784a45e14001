package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

var builtinProviders = []agentsmode.Provider{
	agentsmode.ProviderCodex, agentsmode.ProviderClaude, agentsmode.ProviderGemini,
	agentsmode.ProviderQwen, agentsmode.ProviderCursor, agentsmode.ProviderOpenCode,
}

// facts gathers what the disk and the flags say for some requests, and prints the warnings.
func (a *app) facts(cfg *agentsmode.Config, f requestFlags, requests ...resolve.Request) (resolve.Facts, error) {
	facts, warnings := gatherFacts(cfg, f.probe, requests...)
	a.reportBriefly(warnings)
	for _, typed := range f.unavailable {
		name := strings.ToLower(strings.TrimSpace(typed))
		known := append(names(builtinProviders), string(agentsmode.CandidateReserve))
		if _, own := cfg.Settings().Adapters[agentsmode.Provider(name)]; !own && !slices.Contains(known, name) {
			return facts, diag.Errorf(diag.CodeInvalidValue, "--unavailable names the unknown provider %q", typed).WithRemedy("use one of: " + join(known))
		}
		facts.Unavailable[agentsmode.Candidate(name)] = "named by --unavailable"
	}
	return facts, nil
}

// gatherFacts reads no more than the requests need. Without probe, every provider counts as available.
func gatherFacts(cfg *agentsmode.Config, probe bool, requests ...resolve.Request) (facts resolve.Facts, warnings diag.List) {
	reserve, _ := cfg.Lookup("reserveResolver")
	if probe || strings.Contains(reserve.Value, "wrapper") || len(cfg.Leaves("adapters")) > 0 {
		facts = provider.Probe(cfg, provider.Options{})
	}
	if !probe {
		facts.Unavailable = map[agentsmode.Candidate]string{}
	}
	var agents, roles []string
	for _, req := range requests {
		roles = append(roles, req.Role)
		if agent := cmp.Or(req.Agent, strings.TrimPrefix(req.Role, "$")); agent != "" && !slices.Contains(agents, agent) {
			agents = append(agents, agent)
		}
	}
	if project := cfg.Location().Project; project != "" && len(agents) > 0 {
		facts.Team, warnings = agentfile.ReadTeam(project, agents...)
		defined := agentfile.ReadDefinitions(cfg)
		facts.Roles, warnings = defined.Roles(), append(warnings, defined.Warnings(roles...)...)
		// The config warns of a broken Squad file too.
		warnings = slices.DeleteFunc(warnings, func(d diag.Diagnostic) bool { return slices.Contains(cfg.Warnings(), d) })
	}
	return facts, warnings
}
