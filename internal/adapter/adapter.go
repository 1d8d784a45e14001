// Package adapter describes each built-in provider, as data. Nothing else tests for a provider's name.
//
// To add one, write its [Descriptor] in a file of its own, and give it a row in [All].
// The package starts nothing, so deciding can link it.
package adapter

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/contract"
)

// All lists the built-in providers. Nothing may modify them.
var All = []*Descriptor{
	&codex,
	&claude,
	&gemini,
	&qwen,
	&cursor,
	&openCode,
	&copilot,
}

// Descriptor says what a provider is to routing, how to start its CLI, and how to read what that prints.
//
// In its arguments and variables, {model}, {effort}, {tier}, {commit} and {project} stand for the job's.
// So does {escapedProject}, which is the project's real path as it is written inside a JSON or TOML string.
// {untrustedProject} is a TOML table that marks the project as untrusted, under each of its [CodexKeys].
type Descriptor struct {
	Name  string
	Alias string // another spelling of the name
	// Vendor makes the models that answer. It is empty for a CLI that serves many vendors, which a policy may then name.
	Vendor string
	// Example says that it serves only when named, and is not recommended.
	Example bool
	// Marker is the variable that it sets for its children, if it is none of the hosts.
	Marker string
	// Latecomer says that users could define this name before it was built in.
	// An adapter of theirs that has its own command inherits nothing.
	Latecomer bool

	// LabelKey and WorkdirKey name its keys in a policy, if it has any.
	LabelKey, WorkdirKey string
	// TopPin is what pinned-top-pro means for it.
	TopPin contract.Pin
	// OverflowModel may be tried after its pinned model hits a usage limit.
	OverflowModel string
	// Efforts is what it takes for any model, the highest last. If set, the built-in table of efforts does not apply.
	Efforts []string

	Command                         []string
	ModelArgs, EffortArgs, TierArgs []string
	ReadOnlyArgs, WriteArgs         []string
	// ReadGrant and WriteGrant let it reach the project from a neutral folder.
	ReadGrant, WriteGrant []string
	// GrantEnters says that a grant makes the project its working folder.
	GrantEnters bool
	// UsageArgs make it write its usage to {usageFile}, if its output has none. Read takes that file's JSON too.
	UsageArgs []string
	// SchemaArgs hold the answer to a JSON Schema, which is {schema}, or in {schemaFile}.
	SchemaArgs []string
	// SchemaBindsNotes says that the schema also holds the model's notes on its progress, so that each has a verdict.
	SchemaBindsNotes bool
	// LastArgs go at the very end, unless the command is replaced.
	LastArgs []string
	// BinVariable names the executable, when it is set.
	BinVariable string
	// DefaultEnv is set unless the user has set it. UnsetEnv would overrule a route, so no child gets it.
	DefaultEnv, UnsetEnv []string

	// Proven says that its read-only mode is known to keep it from writing.
	Proven     bool
	Safeguards []Safeguard
	// ProjectSettings are files that it obeys in its working folder, with no switch
	// to stop that. It is kept out of a project that has one.
	ProjectSettings []string
	// GitFiles are what it writes in a repository's git folder, even when it only reads. Git ignores them.
	GitFiles []string
	// MaxPrompt is the most characters that it takes, or 0 if no limit is known.
	MaxPrompt int

	// Read adds one JSON value of its output to a reply. It is nil if the output is the answer itself.
	Read func(value json.RawMessage, r *Reply)
	// RefusesWrite is what it logs to standard error, and nowhere else, when it stops a write.
	RefusesWrite string
	// WritesOnWindows says what it needs there before it can write, if it needs anything.
	WritesOnWindows string

	Review  *Review
	Catalog *Catalog

	Install, SignIn string // remedies
}

// WriteHint says why a provider may have been unable to write on a platform, and what mends that. Most have none.
func WriteHint(goos, provider string) string {
	if goos != "windows" {
		return ""
	}
	return Find(provider).WritesOnWindows
}

// Review is a CLI's own command for reviewing a commit.
type Review struct {
	// Args follow the executable. ModelArgs take the place of the descriptor's.
	// {brief} stands for the lane's and the role's built-in brief, escaped as {escapedProject} is.
	Args, ModelArgs []string
	// Judge says what a report shows apart from any verdict line.
	Judge func(report string) (hasFindings, isClean bool)
}

// Catalog is a CLI's own list of its models. Asking for it spends no tokens.
type Catalog struct {
	Args  []string
	Stdin string
	Read  func(stdout string) ([]Model, bool)
	// OfflineArgs are added ahead of a run, which must not wait for the list to be refreshed.
	OfflineArgs []string
	// Partial says that the CLI also runs models that it does not list.
	Partial bool
	// VoidedBy names a variable that, when set, gives the CLI other models than it lists.
	VoidedBy string
	// VagueError is all that the CLI says of a model that it lacks, and of other faults too.
	VagueError string
	// DropsEfforts says that the CLI silently drops an effort that a model does not list.
	DropsEfforts bool
}

// Model is one entry of a [Catalog].
type Model struct {
	Name           string
	Tiers, Efforts []string
	Successor      string // the model that the CLI would have users move to
	Hidden         bool   // it runs, but is not worth offering
}

// Own describes an adapter of the user's, or a wrapper, before their settings are applied.
var Own = Descriptor{Install: "install it, or mend its path and make it executable", SignIn: "give it valid credentials"}

// Find returns the built-in provider with a name in canonical spelling, or else &[Own].
func Find(name string) *Descriptor {
	for _, d := range All {
		if d.Name == name {
			return d
		}
	}
	return &Own
}

// Behind returns what an adapter inherits: its built-in provider, unless that is a latecomer given another command.
func Behind(name string, hasOwnCommand bool) *Descriptor {
	d := Find(name)
	if d.Latecomer && hasOwnCommand {
		return &Own
	}
	return d
}

// Starting returns the built-in provider whose CLI an executable is, going by its name, or else otherwise.
func Starting(executable, otherwise string) string {
	name := strings.ToLower(executable[strings.LastIndexAny(executable, `/\`)+1:])
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
	for _, d := range All {
		if d.Command[0] == name {
			return d.Name
		}
	}
	return otherwise
}

// IsBuiltIn reports whether a name in canonical spelling is a built-in provider's.
func IsBuiltIn(name string) bool { return Find(name) != &Own }

// Names returns the names of the built-in providers.
func Names() []string {
	names := make([]string, len(All))
	for i, d := range All {
		names[i] = d.Name
	}
	return names
}

// GitFiles returns those of all the built-in providers.
func GitFiles() []string {
	var names []string
	for _, d := range All {
		names = append(names, d.GitFiles...)
	}
	return names
}

// Canonical returns an adapter's name, as someone typed it, in canonical spelling.
func Canonical(typed string) string {
	name := strings.ToLower(strings.TrimSpace(typed))
	if i := slices.IndexFunc(All, func(d *Descriptor) bool { return d.Alias == name }); name != "" && i >= 0 {
		return All[i].Name
	}
	return name
}
