package agentsmode

import (
	"encoding/json"
	"strconv"

	"github.com/agentsmode/agents-mode/internal/contract"
)

// Mode is the value of delegationMode, parallelMode or mcpMode.
type Mode string

// The modes. mcpMode cannot be manual.
const (
	ModeManual Mode = "manual" // only when asked
	ModeAuto   Mode = "auto"   // allowed
	ModeForce  Mode = "force"  // required
)

// ConsultantMode says whether there is a consultant, and where it runs.
type ConsultantMode string

// The consultant's modes.
const (
	ConsultantDisabled ConsultantMode = "disabled"
	ConsultantInternal ConsultantMode = "internal"
	ConsultantExternal ConsultantMode = "external"
)

// Toggle is a boolean that may also be unset, which is its zero value.
// In JSON it is true, false or null.
type Toggle string

// The set values of a Toggle.
const (
	ToggleOff Toggle = "false"
	ToggleOn  Toggle = "true"
)

// MarshalJSON implements [json.Marshaler].
func (t Toggle) MarshalJSON() ([]byte, error) {
	switch t {
	case "":
		return []byte("null"), nil
	case ToggleOn, ToggleOff:
		return []byte(t), nil
	default:
		return json.Marshal(string(t))
	}
}

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Toggle) UnmarshalJSON(data []byte) error {
	var on *bool
	if err := json.Unmarshal(data, &on); err != nil || on == nil {
		return err
	}
	*t = Toggle(strconv.FormatBool(*on))
	return nil
}

// Provider names an adapter that work is sent out to: a built-in one, one from
// [Settings.Adapters], or one that the calling program supplies.
type Provider string

// The built-in providers, and two names that no adapter may have.
const (
	ProviderAuto     Provider = "auto" // whichever the profile picks
	ProviderCodex    Provider = "codex"
	ProviderClaude   Provider = "claude"
	ProviderGemini   Provider = "gemini" // example only
	ProviderQwen     Provider = "qwen"   // example only
	ProviderCursor   Provider = "cursor"
	ProviderOpenCode Provider = "opencode"
	ProviderCopilot  Provider = "copilot"
	ProviderWrapper  Provider = "wrapper" // the script behind reserve; found on routes only
)

// Vendor names the maker of a provider's models, as one word in lower case. Empty means unknown.
type Vendor string

// The vendors of codex and claude.
const (
	VendorOpenAI    Vendor = "openai"
	VendorAnthropic Vendor = "anthropic"
)

// Candidate names who may give one opinion: reserve, or any [Provider].
type Candidate string

// The candidates of the shipped profiles. An order in any other profile may name any adapter.
const (
	CandidateCodex   Candidate = "codex"
	CandidateClaude  Candidate = "claude"
	CandidateReserve Candidate = "reserve" // read-only, last, and only for advice and review
)

// Profile names a table of lane orders. The name holds no dot.
type Profile string

// The shipped profiles.
const (
	ProfileBalanced     Profile = "balanced"
	ProfileQualityFirst Profile = "quality-first"
)

// Lane names a kind of work, such as "review.security".
type Lane string

// The shipped lanes.
const (
	LaneRepoUnderstanding     Lane = "advisory.repo-understanding"
	LaneDesignADR             Lane = "advisory.design-adr"
	LaneUIUXStructure         Lane = "design.ui-ux-structure"
	LaneReasoningConstraints  Lane = "worker.reasoning-constraints"
	LaneDefaultImplementation Lane = "worker.default-implementation"
	LaneSystemsImplementation Lane = "worker.systems-performance-implementation"
	LaneUIImplementation      Lane = "worker.ui-implementation"
	LaneVisualization         Lane = "worker.visual-graphics-visualization"
	LanePrePRReview           Lane = "review.pre-pr"
	LaneSecurityReview        Lane = "review.security"
	LaneArchitectureReview    Lane = "review.performance-architecture"
	LaneVisualReview          Lane = "review.ui-visual-correctness"
)

// Family returns the lane's name up to the first dot. The families advisory,
// design, worker and review carry rules; any other is read-only work.
func (l Lane) Family() string { return contract.Family(string(l)) }

// ReserveResolver says what the reserve candidate runs: one of the constants,
// or "wrapper:" and a command of one word.
type ReserveResolver string

// The fixed values of a ReserveResolver.
const (
	ReserveClaudeSonnet  ReserveResolver = "claude-sonnet"
	ReserveClaudeWrapper ReserveResolver = "claude-wrapper"
	ReserveDisabled      ReserveResolver = "disabled"
)

// Workdir says where a provider runs.
type Workdir string

// The working folders.
const (
	WorkdirNeutral Workdir = "neutral" // a fresh empty folder
	WorkdirProject Workdir = "project"
)

// ModelMode says who chooses the model when no label does.
type ModelMode string

// The model modes.
const (
	ModelRuntimeDefault ModelMode = "runtime-default" // the provider
	ModelPinnedTopPro   ModelMode = "pinned-top-pro"  // the provider's top model is pinned
)

// ModelLabel is a model with its effort, such as "gpt-5.5-xhigh" or "opus-max".
// Any "<model>-<effort>" is valid, so that new models need no release. So is a
// model alone, such as "gpt-5.6-luna", unless it is a near miss of a known label.
// Besides the [Effort] constants, a label may end in Codex's "ultra".
type ModelLabel string

// Effort is how hard a model reasons.
type Effort string

// The efforts, the lowest first. xhigh and max stand in for each other.
const (
	EffortAuto   Effort = "auto" // no preference
	EffortLow    Effort = "low"
	EffortMedium Effort = "medium"
	EffortHigh   Effort = "high"
	EffortXHigh  Effort = "xhigh"
	EffortMax    Effort = "max"
)

// Tier is how hard a task is.
type Tier string

// The tiers.
const (
	TierComplex Tier = "COMPLEX"
	TierMid     Tier = "MID"
	TierRoutine Tier = "ROUTINE"
)
