package resolve

import (
	"encoding/json"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/effort"
)

// Decision is the answer to a [Request]. It is plain data: its methods work on
// a literal, and after a round trip through JSON.
type Decision struct {
	Status Status `json:"status"`
	// Reason and Remedy are set when the status is blocked, unsupported or skipped.
	Reason Reason `json:"reason"`
	Remedy string `json:"remedy"`

	Host       agentsmode.Host       `json:"host"`
	HostChoice agentsmode.HostChoice `json:"hostChoice"`
	// Inside is [agentsmode.Location.Inside], unless the request is standalone.
	Inside        agentsmode.Provider `json:"inside,omitzero"`
	Standalone    bool                `json:"standalone"`
	Role          string              `json:"role"`
	Lane          agentsmode.Lane     `json:"lane"`
	ExecutionRole ExecutionRole       `json:"executionRole"`
	// Profile is empty where none applied, as with a named provider.
	Profile agentsmode.Profile `json:"profile"`
	// Opinions is how many independent external opinions are wanted.
	Opinions int `json:"opinions"`
	// Requirement is the lane's, or nil if it has none. [Decision.Gate] holds the opinions to it.
	Requirement *agentsmode.Requirement `json:"requirement,omitzero"`
	// Tier is set only where tier routing applied.
	Tier agentsmode.Tier `json:"tier,omitzero"`
	// Effort is the agent's, if anything sets one. It is fitted to the agent's
	// own model, for a host that does the work itself; each route has its own.
	Effort *effort.Result `json:"effort,omitzero"`

	// Routes are to be run if the status is external. A blocked decision lists
	// those that it did find, and they must not be run.
	Routes []Route `json:"routes"`
	// Standby holds the remaining eligible routes, in order.
	Standby []Route `json:"standby"`
	Skipped []Skip  `json:"skipped"`

	Modes    Modes     `json:"modes"`
	Warnings diag.List `json:"warnings"`
	// Digest is that of the config.
	Digest string `json:"digest"`
	Steps  []Step `json:"steps"`
}

// MarshalJSON writes each nil list as [].
func (d Decision) MarshalJSON() ([]byte, error) {
	type plain Decision
	d.Routes, d.Standby = append([]Route{}, d.Routes...), append([]Route{}, d.Standby...)
	d.Skipped, d.Steps = append([]Skip{}, d.Skipped...), append([]Step{}, d.Steps...)
	return json.Marshal(plain(d))
}

// Status is the kind of a decision.
type Status string

// The statuses.
const (
	StatusExternal    Status = "external"    // run the routes
	StatusInternal    Status = "internal"    // the host does this itself
	StatusSkipped     Status = "skipped"     // the consultant is disabled; nothing waits for it
	StatusBlocked     Status = "blocked"     // external work is called for, and cannot be had
	StatusUnsupported Status = "unsupported" // an owner was asked to run externally
)

// Reason says why a decision or a gate came out as it did, or why a candidate was skipped.
// Later releases may add reasons.
type Reason string

// Reasons for a decision.
const (
	ReasonProviderUnavailable Reason = "provider-unavailable" // the named provider cannot run
	ReasonUnknownProfile      Reason = "unknown-profile"      // no layer defines the active profile
	ReasonLaneNotInProfile    Reason = "lane-not-in-profile"  // the active profile lacks the lane
	ReasonOpinionShortfall    Reason = "opinion-shortfall"    // fewer opinions than wanted; also of a gate
	ReasonRequirementUnmet    Reason = "requirement-unmet"    // the lane's requirement cannot be met; also of a gate
	ReasonOwnerRole           Reason = "owner-role"
	ReasonConsultantDisabled  Reason = "consultant-disabled"
)

// Reasons for skipping a candidate.
const (
	ReasonSelfBounce        Reason = "self-bounce"        // it is the host's own provider
	ReasonReserveDisabled   Reason = "reserve-disabled"   // reserveResolver is disabled
	ReasonReserveIneligible Reason = "reserve-ineligible" // a worker cannot use reserve
	ReasonUntrusted         Reason = "untrusted"          // its command comes from the project; also of a decision
	ReasonUndefined         Reason = "undefined"          // it is not built in, defined or supplied; also of a decision
	ReasonExampleProvider   Reason = "example-provider"   // a tier names gemini or qwen, which are never picked automatically
	ReasonDenied            Reason = "denied"             // externalDeniedProviders lists it; also of a decision
	ReasonUnavailable       Reason = "unavailable"        // the facts say so
)

// ExecutionRole is the capacity in which the work is done.
type ExecutionRole string

// The execution roles. A worker, reviewer or owner that stays with the host has none.
const (
	ExecutionConsultant       ExecutionRole = "consultant"
	ExecutionExternalWorker   ExecutionRole = "external-worker"
	ExecutionExternalReviewer ExecutionRole = "external-reviewer"
)

// Route is one way to get one opinion.
type Route struct {
	Candidate agentsmode.Candidate `json:"candidate"`
	Provider  agentsmode.Provider  `json:"provider"`
	// Command is the script of [agentsmode.ProviderWrapper].
	Command string `json:"command,omitzero"`
	// Model, Effort and ServiceTier are left to the provider where empty.
	Model       string            `json:"model,omitzero"`
	Effort      agentsmode.Effort `json:"effort,omitzero"`
	ServiceTier string            `json:"serviceTier,omitzero"`
	// FallbackModel may be tried once, after a usage limit and nothing else.
	FallbackModel string             `json:"fallbackModel,omitzero"`
	Workdir       agentsmode.Workdir `json:"workdir"`
	// ReadOnly is false on a route that may change files, so set it in a literal.
	ReadOnly bool `json:"readOnly"`
	// SelfProvider marks the host's own provider, chosen by name.
	SelfProvider bool `json:"selfProvider,omitzero"`
	// NotRecommended marks a provider that is an example only.
	NotRecommended bool `json:"notRecommended,omitzero"`
	// DeclaredVendor is set only where a layer declares one. Use [Route.Vendor] to learn the vendor.
	DeclaredVendor agentsmode.Vendor `json:"vendor,omitzero"`
}

// Skip is a candidate that was passed over.
type Skip struct {
	Candidate agentsmode.Candidate `json:"candidate"`
	Reason    Reason               `json:"reason"`
	// Detail holds the caller's words from [Facts.Unavailable] or [Facts.Cooldowns], or the place of a denial.
	Detail string `json:"detail,omitzero"`
	// Transient says that nothing stands in its way but a limit that will reset.
	Transient bool `json:"transient,omitzero"`
	// Vendor is set only for an unavailable candidate, on a lane that requires vendors.
	Vendor agentsmode.Vendor `json:"vendor,omitzero"`
}

// Modes holds the three standing modes; see [Standing].
type Modes struct {
	Delegation agentsmode.Mode `json:"delegationMode"`
	Parallel   agentsmode.Mode `json:"parallelMode"`
	MCP        agentsmode.Mode `json:"mcpMode"`
}

// Step is one thing that the decision read.
type Step struct {
	Code StepCode `json:"code"`
	// Candidate is set if the step concerns one route.
	Candidate agentsmode.Candidate `json:"candidate,omitzero"`
	// Key and Origin are empty if the value did not come from the config.
	Key    string            `json:"key,omitzero"`
	Value  string            `json:"value"`
	Origin agentsmode.Source `json:"origin,omitzero"`
}

// StepCode says what a step was for. Later releases may add codes.
type StepCode string

// The steps.
const (
	StepRole       StepCode = "role"       // the role's family
	StepConsultant StepCode = "consultant" // consultantMode
	StepPlacement  StepCode = "placement"  // the request's wish, or else the config's preference
	StepSpill      StepCode = "spill"      // delegationMode, when the host's slots are full
	StepProvider   StepCode = "provider"   // the named provider, or auto
	StepProfile    StepCode = "profile"    // the active profile
	StepOrder      StepCode = "order"      // the lane's candidates
	StepOpinions   StepCode = "opinions"   // how many are wanted
	StepSingle     StepCode = "single"     // a worker on an advisory lane wants one
	StepReserve    StepCode = "reserve"    // what reserve runs
	StepModel      StepCode = "model"      // a key, or the request, that chose a route's model
	StepWorkdir    StepCode = "workdir"    // where a route runs
	StepOverflow   StepCode = "overflow"   // the lanes that have a fallback model

	StepOverflowModel StepCode = "overflow-model" // an adapter's own fallback model
	StepVendor        StepCode = "vendor"         // the vendor that a layer declares for an adapter

	StepRequirement StepCode = "requirement" // a part of the lane's requirement
	StepRaised      StepCode = "raised"      // the part that raised the count of opinions
	StepDenied      StepCode = "denied"      // the line that denies a candidate
	StepAuthor      StepCode = "author"      // the vendor that goes to the back of the order

	StepTier          StepCode = "tier"           // the reasons for the task's tier
	StepTierAdapter   StepCode = "tier-adapter"   // the adapter that goes first
	StepTierFallback  StepCode = "tier-fallback"  // the router's default adapter, which was unavailable
	StepEffort        StepCode = "effort"         // the agent's effort, before clamping
	StepEffortUsed    StepCode = "effort-used"    // an effort that a route took
	StepEffortUnused  StepCode = "effort-unused"  // one that it did not: its own is pinned, or it is a wrapper
	StepEffortClamped StepCode = "effort-clamped" // one that its model does not support
)
