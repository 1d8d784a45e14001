package effort

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// Source names the step that decided an effort.
type Source string

// The sources, the strongest first.
const (
	SourceOverride Source = "override" // the agent's entry in agentReasoningEffortOverrides
	SourceDefault  Source = "default"  // defaultReasoningEffort
	SourceSpawn    Source = "spawn"    // [Query.Spawn]
	SourceCharter  Source = "charter"  // the agent's charter or definition
	SourceNone     Source = "none"     // nobody: the provider decides
)

// Query asks for the effort of one run.
type Query struct {
	// Agent is the agent's name, or empty. As in a role's, letter case does not matter,
	// nor which of "-", "_", "." and spaces stand between its words.
	Agent string
	// Spawn is the effort asked for at spawn time.
	Spawn agentsmode.Effort
	// Model is the model to clamp to. If empty, it is the agent's own, as Team gives it.
	Model string
	// Team defines the agents.
	Team Team
	// Definition is the agent as a role defines it. It counts where Team is silent.
	Definition Agent
	// Models says what each model supports. If nil, it is the built-in table.
	Models Table
}

// Result is an effort, and how it came about.
type Result struct {
	// Effort is what to send. If empty, nothing is sent.
	Effort agentsmode.Effort `json:"effort"`
	// Requested is what the source asked for. It differs from Effort if the model does not support it.
	Requested agentsmode.Effort `json:"requested"`
	Source    Source            `json:"source"`
	// Key is the dotted key that decided, for an override or the default.
	Key string `json:"key,omitzero"`
	// Origin is where the effort was set, as far as there is such a place.
	Origin agentsmode.Source `json:"origin,omitzero"`
	// Model is the model that the effort was clamped to, if any was named.
	Model string `json:"model,omitzero"`
	// ModelDefault is what a model of the built-in table runs at when left alone. It is never sent.
	ModelDefault agentsmode.Effort `json:"modelDefault,omitzero"`
	// Warnings tells of each invalid value that was passed over.
	Warnings diag.List `json:"warnings"`
}

// Resolve returns the effort of one run. A nil cfg sets nothing.
// It allocates nothing when no effort is set anywhere.
func Resolve(cfg *agentsmode.Config, q Query) Result {
	r := Result{Source: SourceNone, Model: modelName(q.Model), Warnings: diag.List{}}
	if cfg != nil {
		leaf := override(cfg, q.Agent)
		r.offer(SourceOverride, agentsmode.Effort(leaf.Value), leaf.Key, leaf.Source)
		leaf, _ = cfg.Lookup(contract.KeyDefaultEffort)
		r.offer(SourceDefault, agentsmode.Effort(leaf.Value), leaf.Key, leaf.Source)
	}
	r.offer(SourceSpawn, q.Spawn, "", agentsmode.Source{})
	agent := q.Team.agent(q.Agent)
	r.offer(SourceCharter, agent.Effort, "", agent.Origin)
	r.offer(SourceCharter, q.Definition.Effort, "", q.Definition.Origin)

	if r.Model == "" {
		r.Model = q.Team.model(q.Agent, agent.Model)
	}
	hasTable := r.Model != "" || q.Models != nil
	if r.Model == "" {
		r.Model = modelName(q.Definition.Model)
		// Claude Code runs a role's Claude model, and the built-in table has Copilot's limits.
		hasTable = hasTable || r.Model != "" && !strings.HasPrefix(strings.ToLower(r.Model), contract.Claude)
	}
	r.Effort = r.Requested
	if hasTable {
		r.Effort, r.ModelDefault = q.Models.Clamp(r.Model, r.Requested), q.Models.defaultOf(r.Model)
	}
	return r
}

// offer takes a source's value, unless a stronger source has decided.
func (r *Result) offer(source Source, typed agentsmode.Effort, key string, origin agentsmode.Source) {
	switch effort, valid := canonical(string(typed)); {
	case !valid:
		r.Warnings = append(r.Warnings, diag.Warningf(diag.CodeInvalidValue, "the %s effort %.80q is not valid, and is passed over", source, typed).
			At(origin.Path, origin.Line).WithRemedy(suggest.Remedy(string(typed), contract.EffortValues)))
	case r.Source == SourceNone && effort != "" && effort != agentsmode.EffortAuto:
		r.Requested, r.Source, r.Key, r.Origin = effort, source, key, origin
	}
}

// override returns an agent's override. Of several spellings of its name, the highest layer's counts.
func override(cfg *agentsmode.Config, agent string) agentsmode.Leaf {
	var best agentsmode.Leaf
	for _, leaf := range cfg.Leaves(contract.KeyEffortOverrides) {
		if suggest.Same(strings.TrimPrefix(leaf.Key, contract.KeyEffortOverrides+"."), agent) &&
			(best.Key == "" || slices.Index(contract.Ranks, string(leaf.Rank)) < slices.Index(contract.Ranks, string(best.Rank))) {
			best = leaf
		}
	}
	return best
}

// Parse reads an effort, or auto, in any letter case and with any spaces.
func Parse(text string) (agentsmode.Effort, error) {
	effort, _ := canonical(text)
	if effort == "" {
		return "", diag.Errorf(diag.CodeInvalidValue, "%.80q is not a valid effort", text).WithRemedy(suggest.Remedy(text, contract.EffortValues))
	}
	return effort, nil
}

// canonical takes blank text for valid, and unset.
func canonical(text string) (effort agentsmode.Effort, valid bool) {
	if strings.TrimSpace(text) == "" {
		return "", true
	}
	name, valid := suggest.Match(text, contract.EffortValues)
	return agentsmode.Effort(name), valid
}
