// Package contract holds every table of the product, once and in plain strings:
// keys, lanes, presets, roles, hosts, models and retired names. Decoding,
// comments, the schema, completions and the doc tables are all derived from it.
//
// Nothing may modify these tables.
package contract

import "strings"

// Names of the top-level keys.
const (
	KeyConsultant      = "consultantMode"
	KeyDelegation      = "delegationMode"
	KeyParallel        = "parallelMode"
	KeyMCP             = "mcpMode"
	KeyPreferWorker    = "preferExternalWorker"
	KeyPreferReviewer  = "preferExternalReviewer"
	KeyProvider        = "externalProvider"
	KeyProfile         = "externalPriorityProfile"
	KeyReserve         = "reserveResolver"
	KeyProfiles        = "externalPriorityProfiles"
	KeyCounts          = "externalOpinionCounts"
	KeyCodexWorkdir    = "externalCodexWorkdirMode"
	KeyClaudeWorkdir   = "externalClaudeWorkdirMode"
	KeyModelMode       = "externalModelMode"
	KeyCodexProfile    = "externalCodexProfile"
	KeyClaudeProfile   = "externalClaudeProfile"
	KeyOverflowLanes   = "externalOverflowLanes"
	KeyRouting         = "routing"
	KeyDefaultEffort   = "defaultReasoningEffort"
	KeyEffortOverrides = "agentReasoningEffortOverrides"
	KeyAdapters        = "adapters"
	KeyRequirements    = "externalRequirements"
	KeyDenied          = "externalDeniedProviders"
	KeyReview          = "externalReview"
	KeyTidyOnRead      = "tidyOnRead"
)

// Names of fields of an adapter, a tier, a requirement or the terms of review.
const (
	FieldCommand        = "command"
	FieldModelArgs      = "modelArgs"
	FieldEffortArgs     = "effortArgs"
	FieldReadOnlyArgs   = "readOnlyArgs"
	FieldWriteArgs      = "writeArgs"
	FieldVendor         = "vendor"
	FieldModel          = "model"
	FieldOverflowModel  = "overflowModel"
	FieldMaxPromptBytes = "maxPromptBytes"
	FieldAdapter        = "adapter"
	FieldEffort         = "effort"
	FieldOpinions       = "opinions"
	FieldVendors        = "vendors"
	FieldPaths          = "paths"
	FieldFailOn         = "failOn"
	FieldGuidelines     = "guidelines"
	FieldExclude        = "exclude"
	FieldIncremental    = "incremental"
	FieldSigners        = "signers"
)

// Severities lists how grave a finding can be, the gravest first.
var Severities = []string{"critical", "high", "medium", "low"}

// CommandFields lists the fields of an adapter that shape its command. Set by a project, they need trust.
var CommandFields = []string{FieldCommand, FieldModelArgs, FieldEffortArgs, FieldReadOnlyArgs, FieldWriteArgs}

// EmptyList is the value of a list with no items.
const EmptyList = "[]"

// Kind says how a value, or the name of a map entry, is read.
type Kind uint8

// The kinds of values and names.
const (
	Enum        Kind = iota // one of Shape.Values
	Bool                    // true or false
	Count                   // a whole number from 1
	Resolver                // one of Shape.Values, or wrapper:<command>
	ModelLabel              // one of Shape.Values, <model>-<effort>, or a model alone
	ModelName               // any word that cannot read as a flag
	ProfileName             // a name without a dot
	LaneName
	ReviewLane // the name of a lane that reviews
	AgentName
	AdapterName
	VendorName
	FilePath     // a plain path from the project
	ProviderName // one of Shape.Values, or any adapter
	Candidates   // a list of candidates
	LaneList     // a list of lanes
	ProviderList // a list of adapters, and reserve
	FilePaths    // a list of plain paths from the project
	Globs        // a list of patterns for paths
	Args         // a list of command-line arguments
	Map          // entries named as Shape.Names says, each a Shape.Elem
	Record       // the entries in Shape.Fields
)

// Shape describes what may stand at one place in a file.
type Shape struct {
	Kind    Kind
	Values  []string // in the order in which they are shown
	Also    []string // accepted like Values, but not offered
	Pattern string   // how a value beyond Values is written, for people
	Names   *Shape
	Elem    *Shape
	Fields  []Key
}

// Depth returns how many levels of maps the shape has.
func (s *Shape) Depth() int {
	switch s.Kind {
	case Map:
		return 1 + s.Elem.Depth()
	case Record:
		return 1
	default:
		return 0
	}
}

// IsList reports whether the shape is a list.
func (s *Shape) IsList() bool { return s.Kind >= Candidates && s.Kind <= Args }

// Allowed returns the values that people may write, the pattern included.
func (s *Shape) Allowed() []string {
	allowed := append([]string{}, s.Values...)
	if s.Pattern != "" {
		allowed = append(allowed, s.Pattern)
	}
	return allowed
}

// Key is a top-level key, or a field of a record.
type Key struct {
	Name string
	Shape
	Default  string // of a scalar
	Optional bool   // written only when the user sets it
	// Strictest says that no layer can weaken it. The highest count, the last of Values and all items count.
	Strictest bool
	Doc       string
}

func enum(values ...string) Shape { return Shape{Kind: Enum, Values: values} }

var (
	standing = enum("manual", "auto", "force")
	workdir  = enum("neutral", "project")
	boolean  = Shape{Kind: Bool, Values: []string{"false", "true"}}
	effort   = enum(append([]string{Auto}, Efforts...)...)
	tier     = enum(Tiers...)
	args     = Shape{Kind: Args}
)

// Keys lists the top-level keys in canonical order.
var Keys = []Key{
	{Name: KeyConsultant, Shape: enum("disabled", "internal", "external"), Default: "disabled",
		Doc: "Whether a consultant gives second opinions, and where it runs."},
	{Name: KeyDelegation, Shape: standing, Default: "manual",
		Doc: "When the host hands work to a specialist: only when asked, by its judgment, or always."},
	{Name: KeyParallel, Shape: standing, Default: "auto",
		Doc: "When independent work runs at once: only when asked, where safe, or always where safe."},
	{Name: KeyMCP, Shape: enum("auto", "force"), Default: "auto",
		Doc: "Whether MCP servers are used where useful, or required where relevant."},
	{Name: KeyPreferWorker, Shape: boolean, Default: "false",
		Doc: "Send implementing roles to an external provider."},
	{Name: KeyPreferReviewer, Shape: boolean, Default: "false",
		Doc: "Send reviewer roles to an external provider."},
	{Name: KeyProvider, Default: Auto,
		Shape: Shape{Kind: ProviderName, Values: []string{Auto, Codex, Claude, Gemini, Qwen}, Pattern: "<adapter>"},
		Doc:   "One provider for all external work, or auto to follow the profile."},
	{Name: KeyProfile, Default: Balanced,
		Shape: Shape{Kind: ProfileName, Values: Profiles, Pattern: "<your profile>"},
		Doc:   "The profile whose orders automatic routing follows."},
	{Name: KeyReserve, Default: ReserveSonnet,
		Shape: Shape{Kind: Resolver, Values: []string{ReserveSonnet, ReserveWrapper, Disabled}, Pattern: WrapperPrefix + "<command>"},
		Doc:   "What the read-only reserve candidate runs."},
	{Name: KeyProfiles,
		Shape: Shape{Kind: Map, Names: &Shape{Kind: ProfileName, Values: Profiles}, Pattern: "profile -> lane -> candidates in order",
			Elem: &Shape{Kind: Map, Names: &Shape{Kind: LaneName},
				Elem: &Shape{Kind: Candidates, Values: ShippedCandidates}}},
		Doc: "For each profile and lane, the candidates in order of preference."},
	{Name: KeyCounts,
		Shape: Shape{Kind: Map, Names: &Shape{Kind: LaneName}, Elem: &Shape{Kind: Count}, Pattern: "lane -> whole number from 1"},
		Doc:   "For each lane, how many independent opinions it needs."},
	{Name: KeyCodexWorkdir, Shape: workdir, Default: "neutral",
		Doc: "Whether Codex runs in an empty folder or in the project."},
	{Name: KeyClaudeWorkdir, Shape: workdir, Default: "neutral",
		Doc: "Whether Claude runs in an empty folder or in the project."},
	{Name: KeyModelMode, Shape: enum("runtime-default", PinnedTop), Default: "runtime-default",
		Doc: "Whether a provider picks its own model, or is pinned to its top one."},
	{Name: KeyCodexProfile, Default: "default",
		Shape: Shape{Kind: ModelLabel, Values: []string{"default", "gpt-5.5-xhigh", "gpt-5.5-fast"}, Pattern: "<model>-<effort>", Also: []string{"gpt-5.6-terra", OverflowModel}},
		Doc:   "The model and effort of Codex routes, or a model alone; default follows externalModelMode."},
	{Name: KeyClaudeProfile, Default: "opus-max",
		Shape: Shape{Kind: ModelLabel, Values: []string{"opus-max", "sonnet-high"}, Pattern: "<model>-<effort>"},
		Doc:   "The model and effort of Claude routes, or a model alone; on the codex host only."},

	{Name: KeyOverflowLanes, Optional: true, Shape: Shape{Kind: LaneList, Pattern: "list of worker lanes"},
		Doc: "The worker.* lanes on which a pinned Codex, or an adapter with an overflowModel, " +
			"may retry once after a usage limit."},
	{Name: KeyRouting, Optional: true,
		Shape: Shape{Kind: Map, Names: &tier, Pattern: "tier -> adapter, model, effort", Elem: &Shape{Kind: Record, Fields: []Key{
			{Name: FieldAdapter, Shape: Shape{Kind: AdapterName}, Doc: "The adapter that serves the tier."},
			{Name: FieldModel, Shape: Shape{Kind: ModelName}, Doc: "The model to ask for."},
			{Name: FieldEffort, Shape: effort, Doc: "The reasoning effort to ask for."},
		}}},
		Doc: "For each complexity tier, who serves it. Even an empty map switches tier routing on."},
	{Name: KeyDefaultEffort, Optional: true, Shape: effort,
		Doc: "The reasoning effort of every agent that has no override."},
	{Name: KeyEffortOverrides, Optional: true,
		Shape: Shape{Kind: Map, Names: &Shape{Kind: AgentName}, Elem: &effort, Pattern: "agent -> effort"},
		Doc:   "For each agent, its reasoning effort."},
	{Name: KeyAdapters, Optional: true,
		Shape: Shape{Kind: Map, Names: &Shape{Kind: AdapterName}, Pattern: "name -> command and its arguments", Elem: &Shape{Kind: Record, Fields: []Key{
			{Name: FieldCommand, Shape: args, Doc: "The executable and its fixed arguments."},
			{Name: FieldModelArgs, Shape: args, Doc: "Added when a model is pinned; {model} stands for it."},
			{Name: FieldEffortArgs, Shape: args, Doc: "Added when an effort is pinned; {effort} stands for it."},
			{Name: FieldReadOnlyArgs, Shape: args, Doc: "Added on a read-only route."},
			{Name: FieldWriteArgs, Shape: args, Doc: "Added on a route that may write."},
			{Name: FieldVendor, Shape: Shape{Kind: VendorName}, Doc: "Who makes the models that it runs, such as openai."},
			{Name: FieldModel, Shape: Shape{Kind: ModelName}, Doc: "The model to ask for where nothing else chooses one."},
			{Name: FieldOverflowModel, Shape: Shape{Kind: ModelName},
				Doc: "The model to try once after a usage limit, on the lanes of externalOverflowLanes."},
			{Name: FieldMaxPromptBytes, Shape: Shape{Kind: Count}, Doc: "The longest prompt that it takes, in bytes. A longer one is refused."},
		}}},
		Doc: "Provider CLIs of your own, or settings for the built-in ones."},
	{Name: KeyRequirements, Optional: true, Strictest: true,
		Shape: Shape{Kind: Map, Names: &Shape{Kind: ReviewLane}, Pattern: "lane -> opinions, vendors, paths, failOn",
			Elem: &Shape{Kind: Record, Fields: []Key{
				{Name: FieldOpinions, Shape: Shape{Kind: Count}, Doc: "The fewest opinions that may pass."},
				{Name: FieldVendors, Shape: Shape{Kind: Count}, Doc: "The fewest distinct vendors among those who pass."},
				{Name: FieldPaths, Shape: Shape{Kind: Globs}, Doc: "A change to a file that matches one needs this lane."},
				{Name: FieldFailOn, Shape: enum(Severities...), Doc: "A finding this grave holds the gate."},
			}}},
		Doc: "For each review lane, what no layer and no request can weaken."},
	{Name: KeyDenied, Optional: true, Strictest: true, Shape: Shape{Kind: ProviderList, Pattern: "list of providers"},
		Doc: "Providers that get no work by any route. No layer can take one off the list."},
	{Name: KeyReview, Optional: true,
		Shape: Shape{Kind: Record, Pattern: "guidelines, exclude, incremental, signers", Fields: []Key{
			{Name: FieldGuidelines, Shape: Shape{Kind: FilePaths},
				Doc: "The files of conventions that reviewers are given. An empty list means none."},
			{Name: FieldExclude, Shape: Shape{Kind: Globs}, Doc: "A changed file that matches one is named to reviewers, and not shown."},
			{Name: FieldIncremental, Shape: boolean,
				Doc: "Whether a second review may be shown only what changed. It may, unless this is false."},
			{Name: FieldSigners, Shape: Shape{Kind: FilePath}, Doc: "The allowed-signers file of those whose shared reviews count."},
		}},
		Doc: "The team's own terms for a review."},
	{Name: KeyTidyOnRead, Optional: true, Shape: boolean,
		Doc: "Whether a read may rewrite the files in canonical form. It may, unless this is false."},
}

// keysByLength gives, for each length of a name, the places in Keys of the keys that have it.
var keysByLength = func() (places [32][]int) {
	for i, key := range Keys {
		places[len(key.Name)] = append(places[len(key.Name)], i)
	}
	return places
}()

// KeyIndex returns the place in Keys of the key with exactly this name, or -1.
func KeyIndex(name string) int {
	if len(name) < len(keysByLength) {
		for _, i := range keysByLength[len(name)] {
			if Keys[i].Name == name {
				return i
			}
		}
	}
	return -1
}

// IsStrictest reports whether a dotted key in canonical spelling is, or lies below, a [Key.Strictest] one.
func IsStrictest(key string) bool {
	top, _, _ := strings.Cut(key, ".")
	i := KeyIndex(top)
	return i >= 0 && Keys[i].Strictest
}

// Names returns the names of keys.
func Names(keys []Key) []string {
	names := make([]string, len(keys))
	for i := range keys {
		names[i] = keys[i].Name
	}
	return names
}
