package complexity

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// Options adjusts a [Router]. The zero value is the usual case.
type Options struct {
	// Adapter serves every task if the config has no routing key. If empty, it is cursor.
	Adapter agentsmode.Provider
	// Classifier is [Classify] if nil.
	Classifier Classifier
	// Supplied lists the providers that the calling program serves itself. They count as defined.
	Supplied []agentsmode.Provider
}

// Choice says who serves a task.
type Choice struct {
	Result
	Adapter agentsmode.Provider `json:"adapter"`
	// Model and Effort are empty if they are left to the adapter.
	Model  string            `json:"model,omitzero"`
	Effort agentsmode.Effort `json:"effort,omitzero"`
	// Origin is where the adapter was set. Its rank is [agentsmode.RankOverride]
	// for [Options.Adapter], and [agentsmode.RankDefaults] if nobody set one.
	Origin agentsmode.Source `json:"origin"`
}

// Router chooses an adapter for each task. It never changes, and is safe to
// share between goroutines if its classifier is.
type Router struct {
	classify Classifier
	choices  map[agentsmode.Tier]Choice
}

// NewRouter returns a router that goes by tier if cfg has a routing key, even
// an empty one, and otherwise gives every task to one adapter. An adapter that
// is not built in, defined in cfg or supplied is an error.
func NewRouter(cfg *agentsmode.Config, opts Options) (*Router, error) {
	if cfg == nil {
		return nil, diag.Errorf(diag.CodeBadRequest, "the config is nil").WithRemedy("get one from agentsmode.Load or agentsmode.New")
	}
	r := &Router{classify: opts.Classifier, choices: map[agentsmode.Tier]Choice{}}
	if r.classify == nil {
		r.classify = Classify
	}
	byTier := len(cfg.Leaves(contract.KeyRouting)) > 0
	known := phrase.Strings(append(cfg.Providers(), opts.Supplied...))
	var problems diag.List
	check := func(typed agentsmode.Provider, what string, at agentsmode.Source) agentsmode.Provider {
		name := adapter.Canonical(string(typed))
		if !slices.Contains(known, name) {
			problems = append(problems, diag.Errorf(diag.CodeInvalidValue, "%s names the unknown adapter %q", what, typed).
				At(at.Path, at.Line).WithRemedy(suggest.Remedy(name, known)))
		}
		return agentsmode.Provider(name)
	}

	builtIn := agentsmode.Source{Rank: agentsmode.RankDefaults}
	fixed := Choice{Adapter: contract.FixedAdapter, Origin: builtIn}
	if strings.TrimSpace(string(opts.Adapter)) != "" {
		fixed.Origin.Rank = agentsmode.RankOverride
		fixed.Adapter = check(opts.Adapter, "the caller", fixed.Origin)
	}
	for _, name := range contract.Tiers {
		tier, choice := agentsmode.Tier(name), fixed
		if byTier {
			prefix := contract.KeyRouting + "." + name + "."
			model, _ := cfg.Lookup(prefix + contract.FieldModel)
			choice = Choice{Adapter: agentsmode.Provider(contract.TierAdapters[name]), Origin: builtIn}
			choice.Model = model.Value
			if effort, _ := cfg.Lookup(prefix + contract.FieldEffort); effort.Value != contract.Auto {
				choice.Effort = agentsmode.Effort(effort.Value)
			}
			if leaf, ok := cfg.Lookup(prefix + contract.FieldAdapter); ok {
				choice.Adapter = check(agentsmode.Provider(leaf.Value), leaf.Key, leaf.Source)
				choice.Origin = leaf.Source
			}
		}
		r.choices[tier] = choice
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return r, nil
}

// Route says who serves a task. A tier that is not blank is read as by
// [ParseTier], and the task is then not classified. An unknown tier is an
// error, also when it comes from the classifier.
func (r *Router) Route(task string, tier agentsmode.Tier) (Choice, error) {
	result := Result{Tier: tier, Reasons: []string{"the tier was given"}}
	if strings.TrimSpace(string(tier)) == "" {
		result = r.classify(task)
	}
	tier, err := ParseTier(string(result.Tier))
	if err != nil {
		return Choice{}, err
	}
	choice := r.choices[tier]
	choice.Result = Result{Tier: tier, Reasons: append([]string{}, result.Reasons...)}
	return choice, nil
}
