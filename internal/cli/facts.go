package cli

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

// facts gathers what the disk and the flags say for some requests, and prints the warnings.
func (a *app) facts(cfg *agentsmode.Config, f requestFlags, requests ...resolve.Request) (resolve.Facts, error) {
	facts, warnings := dispatch.Gather(cfg, dispatch.GatherOptions{AssumeAvailable: !f.probe}, requests...)
	a.reportBriefly(warnings)
	for _, typed := range f.unavailable {
		name := strings.ToLower(strings.TrimSpace(typed))
		if known := append(names(cfg.Providers()), string(agentsmode.CandidateReserve)); !slices.Contains(known, name) {
			return facts, diag.Errorf(diag.CodeInvalidValue, "--unavailable names the unknown provider %q", typed).WithRemedy("use one of: " + join(known))
		}
		facts.Unavailable[agentsmode.Candidate(name)] = "named by --unavailable"
	}
	return facts, nil
}
