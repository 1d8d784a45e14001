package agentsmode

import (
	"maps"
	"slices"

	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/typed"
)

// Settings holds the values of one layer, of a preset, or of a whole [Config].
// A zero field is unset; an empty map or list that is not nil is set.
// Each field is the file's key of the same name, which [Keys] describes.
//
// Settings works with the Marshal and Unmarshal of goccy/go-yaml and yaml.v3, also inline
// in a larger struct. As with JSON, keys need their canonical spelling, and values are
// checked when they are loaded. Marshal leaves out a top-level list or map that is empty.
// [ParseSettings] reads a file as people type it.
type Settings struct {
	ConsultantMode            ConsultantMode                   `json:"consultantMode,omitzero" yaml:"consultantMode,omitempty"`
	DelegationMode            Mode                             `json:"delegationMode,omitzero" yaml:"delegationMode,omitempty"`
	ParallelMode              Mode                             `json:"parallelMode,omitzero" yaml:"parallelMode,omitempty"`
	MCPMode                   Mode                             `json:"mcpMode,omitzero" yaml:"mcpMode,omitempty"`
	PreferExternalWorker      Toggle                           `json:"preferExternalWorker,omitzero" yaml:"preferExternalWorker,omitempty"`
	PreferExternalReviewer    Toggle                           `json:"preferExternalReviewer,omitzero" yaml:"preferExternalReviewer,omitempty"`
	ExternalProvider          Provider                         `json:"externalProvider,omitzero" yaml:"externalProvider,omitempty"`
	ExternalPriorityProfile   Profile                          `json:"externalPriorityProfile,omitzero" yaml:"externalPriorityProfile,omitempty"`
	ReserveResolver           ReserveResolver                  `json:"reserveResolver,omitzero" yaml:"reserveResolver,omitempty"`
	ExternalPriorityProfiles  map[Profile]map[Lane][]Candidate `json:"externalPriorityProfiles,omitzero" yaml:"externalPriorityProfiles,omitempty"`
	ExternalOpinionCounts     map[Lane]int                     `json:"externalOpinionCounts,omitzero" yaml:"externalOpinionCounts,omitempty"`
	ExternalCodexWorkdirMode  Workdir                          `json:"externalCodexWorkdirMode,omitzero" yaml:"externalCodexWorkdirMode,omitempty"`
	ExternalClaudeWorkdirMode Workdir                          `json:"externalClaudeWorkdirMode,omitzero" yaml:"externalClaudeWorkdirMode,omitempty"`
	ExternalModelMode         ModelMode                        `json:"externalModelMode,omitzero" yaml:"externalModelMode,omitempty"`
	ExternalCodexProfile      ModelLabel                       `json:"externalCodexProfile,omitzero" yaml:"externalCodexProfile,omitempty"`
	ExternalClaudeProfile     ModelLabel                       `json:"externalClaudeProfile,omitzero" yaml:"externalClaudeProfile,omitempty"`

	ExternalOverflowLanes         []Lane               `json:"externalOverflowLanes,omitzero" yaml:"externalOverflowLanes,omitempty"`
	Routing                       map[Tier]TierRoute   `json:"routing,omitzero" yaml:"routing,omitempty"`
	DefaultReasoningEffort        Effort               `json:"defaultReasoningEffort,omitzero" yaml:"defaultReasoningEffort,omitempty"`
	AgentReasoningEffortOverrides map[string]Effort    `json:"agentReasoningEffortOverrides,omitzero" yaml:"agentReasoningEffortOverrides,omitempty"`
	Adapters                      map[Provider]Adapter `json:"adapters,omitzero" yaml:"adapters,omitempty"`

	ExternalRequirements    map[Lane]Requirement `json:"externalRequirements,omitzero" yaml:"externalRequirements,omitempty"`
	ExternalDeniedProviders []Provider           `json:"externalDeniedProviders,omitzero" yaml:"externalDeniedProviders,omitempty"`

	ExternalReview ReviewTerms `json:"externalReview,omitzero" yaml:"externalReview,omitempty"`

	TidyOnRead Toggle `json:"tidyOnRead,omitzero" yaml:"tidyOnRead,omitempty"`
}

// TierRoute says who serves the tasks of one tier.
type TierRoute struct {
	Adapter Provider `json:"adapter,omitzero" yaml:"adapter,omitempty"`
	Model   string   `json:"model,omitzero" yaml:"model,omitempty"`
	Effort  Effort   `json:"effort,omitzero" yaml:"effort,omitempty"`
}

// Adapter says how to start a provider's CLI, and on which models. In its arguments,
// {model} and {effort} stand for the route's. For a built-in provider, each list
// that is set replaces the built-in one.
type Adapter struct {
	Command      []string `json:"command,omitzero" yaml:"command,omitempty"`           // the executable and its fixed arguments
	ModelArgs    []string `json:"modelArgs,omitzero" yaml:"modelArgs,omitempty"`       // added when a model is pinned
	EffortArgs   []string `json:"effortArgs,omitzero" yaml:"effortArgs,omitempty"`     // added when an effort is pinned
	ReadOnlyArgs []string `json:"readOnlyArgs,omitzero" yaml:"readOnlyArgs,omitempty"` // added on a read-only route
	WriteArgs    []string `json:"writeArgs,omitzero" yaml:"writeArgs,omitempty"`       // added on a route that may write

	// These are policy and no commands, so a project may set them without being trusted.
	Vendor        Vendor `json:"vendor,omitzero" yaml:"vendor,omitempty"`               // ignored for a built-in provider that has its own
	Model         string `json:"model,omitzero" yaml:"model,omitempty"`                 // used where nothing else chooses a model
	OverflowModel string `json:"overflowModel,omitzero" yaml:"overflowModel,omitempty"` // tried once after a usage limit, on the overflow lanes
	// MaxPromptBytes is the longest prompt that the provider takes, or 0 if it states no limit. It covers all that
	// is sent as the prompt. A program's function is sent the job's prompt as it is. A CLI's gains at most 512 bytes
	// and the project's path, and for gemini and qwen one byte for each at sign.
	MaxPromptBytes int `json:"maxPromptBytes,omitzero" yaml:"maxPromptBytes,omitempty"`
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
func (s *Settings) Set(key, value string) error { return s.set(key, value, s.adapterNames) }

func (s *Settings) set(key, value string, adapters func() []string) error {
	leaf, err := overlay.Assign(key, value)
	if err != nil {
		return err
	}
	if err := overlay.CheckAdapterNames([]overlay.Leaf{leaf}, adapters); err != nil {
		return err
	}
	typed.Store(s, leaf)
	return nil
}

func (s *Settings) adapterNames() []string {
	return adapterNames(slices.Collect(maps.Keys(s.Adapters)))
}

func adapterNames(providers []Provider) []string {
	names := make([]string, len(providers))
	for i, provider := range providers {
		names[i] = adapter.Canonical(string(provider))
	}
	return names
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
	// Strictest says that the strictest value of all the layers counts, and not that of the highest.
	Strictest bool `json:"strictest,omitzero"`
}

// Keys describes every top-level key, in canonical order.
func Keys() []Key {
	keys := make([]Key, len(contract.Keys))
	for i, k := range contract.Keys {
		keys[i] = Key{
			Name: k.Name, Doc: k.Doc, Default: k.Default,
			Values: append([]string{}, k.Values...), Pattern: k.Pattern, Strictest: k.Strictest,
		}
	}
	return keys
}

// ParseKey returns a dotted key in canonical spelling, whether or not any layer sets it.
func ParseKey(key string) (string, error) {
	path, err := overlay.ParsePath(key)
	return path.Key, err
}
