package agentsmode

import (
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/typed"
)

// Settings holds the values of one layer, of a preset, or of a whole [Config].
// A zero field is unset; an empty map or list that is not nil is set.
// Each field is the file's key of the same name, which [Keys] describes.
type Settings struct {
	ConsultantMode            ConsultantMode                   `json:"consultantMode,omitzero"`
	DelegationMode            Mode                             `json:"delegationMode,omitzero"`
	ParallelMode              Mode                             `json:"parallelMode,omitzero"`
	MCPMode                   Mode                             `json:"mcpMode,omitzero"`
	PreferExternalWorker      Toggle                           `json:"preferExternalWorker,omitzero"`
	PreferExternalReviewer    Toggle                           `json:"preferExternalReviewer,omitzero"`
	ExternalProvider          Provider                         `json:"externalProvider,omitzero"`
	ExternalPriorityProfile   Profile                          `json:"externalPriorityProfile,omitzero"`
	ReserveResolver           ReserveResolver                  `json:"reserveResolver,omitzero"`
	ExternalPriorityProfiles  map[Profile]map[Lane][]Candidate `json:"externalPriorityProfiles,omitzero"`
	ExternalOpinionCounts     map[Lane]int                     `json:"externalOpinionCounts,omitzero"`
	ExternalCodexWorkdirMode  Workdir                          `json:"externalCodexWorkdirMode,omitzero"`
	ExternalClaudeWorkdirMode Workdir                          `json:"externalClaudeWorkdirMode,omitzero"`
	ExternalModelMode         ModelMode                        `json:"externalModelMode,omitzero"`
	ExternalCodexProfile      ModelLabel                       `json:"externalCodexProfile,omitzero"`
	ExternalClaudeProfile     ModelLabel                       `json:"externalClaudeProfile,omitzero"`

	ExternalOverflowLanes         []Lane               `json:"externalOverflowLanes,omitzero"`
	Routing                       map[Tier]TierRoute   `json:"routing,omitzero"`
	DefaultReasoningEffort        Effort               `json:"defaultReasoningEffort,omitzero"`
	AgentReasoningEffortOverrides map[string]Effort    `json:"agentReasoningEffortOverrides,omitzero"`
	Adapters                      map[Provider]Adapter `json:"adapters,omitzero"`
}

// TierRoute says who serves the tasks of one tier.
type TierRoute struct {
	Adapter Provider `json:"adapter,omitzero"`
	Model   string   `json:"model,omitzero"`
	Effort  Effort   `json:"effort,omitzero"`
}

// Adapter says how to start a provider's CLI, and on which models. In its arguments,
// {model} and {effort} stand for the route's. For a built-in provider, each list
// that is set replaces the built-in one.
type Adapter struct {
	Command      []string `json:"command,omitzero"`      // the executable and its fixed arguments
	ModelArgs    []string `json:"modelArgs,omitzero"`    // added when a model is pinned
	EffortArgs   []string `json:"effortArgs,omitzero"`   // added when an effort is pinned
	ReadOnlyArgs []string `json:"readOnlyArgs,omitzero"` // added on a read-only route
	WriteArgs    []string `json:"writeArgs,omitzero"`    // added on a route that may write

	// These are policy and no commands, so a project may set them without being trusted.
	Vendor        Vendor `json:"vendor,omitzero"`        // ignored for a built-in provider that has its own
	Model         string `json:"model,omitzero"`         // used where nothing else chooses a model
	OverflowModel string `json:"overflowModel,omitzero"` // tried once after a usage limit, on the overflow lanes
}

// Set sets one leaf from text, as in
//
//	s.Set("externalOpinionCounts.review.security", "2")
//
// Key and value may have any spelling that a file may use, and a list may be
// "claude, codex" or "[claude, codex]". An unknown key, an invalid value, a
// retired name or a shipped order is an error, and changes nothing.
//
// So is a near miss of an adapter's name, such as "codex2", unless s.Adapters has
// that name. An empty entry there sets nothing, and will do for one that another layer defines.
func (s *Settings) Set(key, value string) error {
	leaf, err := overlay.Assign(key, value)
	if err != nil {
		return err
	}
	var defined []string
	for name := range s.Adapters {
		defined = append(defined, adapter.Canonical(string(name)))
	}
	if err := overlay.CheckAdapterNames([]overlay.Leaf{leaf}, defined).Err(); err != nil {
		return err
	}
	typed.Store(s, leaf)
	return nil
}

// Key describes a top-level key.
type Key struct {
	Name string `json:"name"`
	Doc  string `json:"doc"`
	// Default is empty for a map and for an optional key.
	Default string `json:"default"`
	// Values lists the fixed values of a scalar.
	Values []string `json:"values"`
	// Pattern says, for people, what else it may hold.
	Pattern string `json:"pattern"`
}

// Keys describes every top-level key, in canonical order.
func Keys() []Key {
	keys := make([]Key, len(contract.Keys))
	for i, k := range contract.Keys {
		keys[i] = Key{Name: k.Name, Doc: k.Doc, Default: k.Default, Values: append([]string{}, k.Values...), Pattern: k.Pattern}
	}
	return keys
}
