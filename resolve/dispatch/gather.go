package dispatch

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
	"github.com/agentsmode/agents-mode/resolve/effort"
	"github.com/agentsmode/agents-mode/resolve/provider"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// GatherOptions says what [Gather] looks at.
type GatherOptions struct {
	// Env and Funcs are as in [provider.Options].
	Env   []string
	Funcs map[agentsmode.Provider]provider.Func
	// AssumeAvailable takes every provider to be installed, and not cooling down.
	AssumeAvailable bool
}

// Gather returns what the disk says that bears on some requests, as the command
// line sees it: which providers are available and trusted, the project's role
// definitions, and its agents' charters. It starts nothing. What cannot be read
// is passed over with a warning, unless the config has that warning already.
func Gather(cfg *agentsmode.Config, opts GatherOptions, requests ...resolve.Request) (resolve.Facts, diag.List) {
	var facts resolve.Facts
	reserve, _ := cfg.Lookup(contract.KeyReserve)
	if !opts.AssumeAvailable || strings.Contains(reserve.Value, contract.Wrapper) || len(cfg.Leaves(contract.KeyAdapters)) > 0 {
		facts = provider.Probe(cfg, provider.Options{Env: opts.Env, Funcs: opts.Funcs})
	}
	facts = withFuncs(facts, opts.Funcs)
	if opts.AssumeAvailable {
		facts.Unavailable, facts.Cooldowns = map[agentsmode.Candidate]string{}, nil
	}
	var agents, roles []string
	for _, req := range requests {
		roles = append(roles, req.Role)
		if agent := cmp.Or(req.Agent, strings.TrimPrefix(req.Role, "$")); agent != "" && !slices.Contains(agents, agent) {
			agents = append(agents, agent)
		}
	}
	project := cfg.Location().Project
	if project == "" || len(agents) == 0 {
		return facts, diag.List{}
	}
	team, warnings := agentfile.ReadTeam(project, agents...)
	defined := agentfile.ReadDefinitions(cfg)
	facts.Team, facts.Roles = team, defined.Roles()
	return facts, slices.DeleteFunc(append(warnings, defined.Warnings(roles...)...), func(d diag.Diagnostic) bool { return slices.Contains(cfg.Warnings(), d) })
}

// GatherEffort returns what the disk says of an agent, which may be empty, as a query for [effort.Resolve].
// Its warnings are those of [Gather].
func GatherEffort(cfg *agentsmode.Config, agent string) (effort.Query, diag.List) {
	facts, warnings := Gather(cfg, GatherOptions{AssumeAvailable: true}, resolve.Request{Agent: agent})
	query := effort.Query{Agent: agent, Team: facts.Team}
	if agent == "" { // the team's default model still applies
		query.Team, _ = agentfile.ReadTeam(cfg.Location().Project, "")
	}
	defined, err := role.Find(agent, facts.Roles...)
	if err == nil {
		query.Definition = effort.Agent{Effort: defined.Effort, Model: defined.Model, Origin: defined.EffortOrigin}
	}
	return query, warnings
}

// withFuncs returns facts that know of the providers which the calling program serves.
func withFuncs(facts resolve.Facts, funcs map[agentsmode.Provider]provider.Func) resolve.Facts {
	supplied := slices.AppendSeq(slices.Clone(facts.Supplied), maps.Keys(funcs))
	supplied = slices.DeleteFunc(supplied, func(name agentsmode.Provider) bool {
		return name == provider.Others || name == agentsmode.ProviderWrapper // no policy can name these
	})
	slices.Sort(supplied)
	facts.Supplied = slices.Compact(supplied)
	return facts
}
