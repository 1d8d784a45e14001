package effort

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// Agent is what a charter, a definition or a program says of one agent.
// An Effort or a Model that is empty or "auto" states no preference.
type Agent struct {
	Name   string            `json:"name"`
	Effort agentsmode.Effort `json:"effort,omitzero"`
	// Model is the agent's own model. It serves for clamping, and never reaches a route.
	Model string `json:"model,omitzero"`
	// Origin is where the effort was set.
	Origin agentsmode.Source `json:"origin,omitzero"`
}

// Team is the agents, and the models chosen for them. Their default effort and
// its overrides are settings like any other: see [agentsmode.Settings].
type Team struct {
	Agents []Agent `json:"agents,omitzero"`
	// DefaultModel goes before each agent's own Model.
	DefaultModel string `json:"defaultModel,omitzero"`
	// ModelOverrides, by agent name, goes before DefaultModel.
	ModelOverrides map[string]string `json:"modelOverrides,omitzero"`
}

// Validate reports a missing name, an invalid effort, and a model that is not one word.
func (a Agent) Validate() error {
	problems := slices.Concat(checkName(a.Name), checkModel(a.Model))
	if _, valid := canonical(string(a.Effort)); !valid {
		problems = append(problems, diag.Errorf(diag.CodeInvalidValue, "%.80q is not a valid effort for the agent %.80q", a.Effort, a.Name).
			WithRemedy(suggest.Remedy(string(a.Effort), contract.EffortValues)))
	}
	for i := range problems {
		problems[i] = problems[i].At(a.Origin.Path, a.Origin.Line)
	}
	return problems.Err()
}

// Validate reports every invalid agent and model, and every name that is given twice.
func (t Team) Validate() error {
	problems := checkModel(t.DefaultModel)
	names := make([]string, len(t.Agents))
	for i, a := range t.Agents {
		names[i], problems = a.Name, append(problems, diag.From(a.Validate())...)
	}
	overridden := slices.Sorted(maps.Keys(t.ModelOverrides))
	for _, name := range overridden {
		problems = slices.Concat(problems, checkName(name), checkModel(t.ModelOverrides[name]))
	}
	return slices.Concat(problems, checkDistinct(names), checkDistinct(overridden)).Err()
}

func checkName(name string) diag.List {
	name = strings.TrimSpace(name)
	if suggest.Key(name) != "" && !strings.ContainsFunc(name, unicode.IsControl) {
		return nil
	}
	return diag.List{diag.Errorf(diag.CodeInvalidValue, "%.80q is not a valid name for an agent", name).
		WithRemedy("give the agent a short name on one line")}
}

func checkModel(model string) diag.List {
	model = strings.TrimSpace(model)
	if model == "" || contract.IsWord(model) {
		return nil
	}
	return diag.List{diag.Errorf(diag.CodeInvalidValue, "%.80q is not a valid model", model).WithRemedy(contract.ModelRule)}
}

func checkDistinct(names []string) diag.List {
	var problems diag.List
	seen := map[string]bool{}
	for _, name := range names {
		key := suggest.Key(name)
		if seen[key] {
			problems = append(problems, diag.Errorf(diag.CodeDuplicateKey, "the agent %.80q is given twice", name).
				WithRemedy("keep one; letter case, spaces, hyphens, dots and underscores do not tell names apart"))
		}
		seen[key] = true
	}
	return problems
}

// agent returns the first agent of a name, or the zero Agent.
func (t Team) agent(name string) Agent {
	for _, a := range t.Agents {
		if suggest.Same(a.Name, name) {
			return a
		}
	}
	return Agent{}
}

// model returns the model of the agent with a name, given the one that it prefers.
func (t Team) model(name, preferred string) string {
	var spelling, override string
	for key, model := range t.ModelOverrides {
		if suggest.Same(key, name) && (spelling == "" || key < spelling) { // a map's order must not decide
			spelling, override = key, model
		}
	}
	return cmp.Or(modelName(override), modelName(t.DefaultModel), modelName(preferred))
}

// modelName returns "" for no preference.
func modelName(typed string) string {
	typed = strings.TrimSpace(typed)
	if strings.EqualFold(typed, contract.Auto) {
		return ""
	}
	return typed
}
