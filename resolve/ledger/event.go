// Package ledger keeps the record of a work item's agent runs: one JSON
// object a line, in a file that only grows.
//
// [Append] adds an event, [Lint] warns of one beforehand, and [Read] streams
// them. [Check] says whether the item may close, and [Status] where to resume.
// [Follow] spares a long-lived program reading the whole file each time.
package ledger

import (
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"
)

// FileName is the name of the ledger in a work item's folder.
const FileName = "agent-runs.jsonl"

// Event is one line of a ledger.
//
// An event with [StateRunning] or [StatePlanned] opens a run. To end it, append
// an event with the same RunID: [Append] adds "~2" to it, since every line's id
// is unique. In version 2, name it in LaunchRunID instead. A version 1 event with
// an unrelated id ends the oldest open run with its Role, Scope and Provider.
//
// In version 1, an event that ends an open run and names a Provider is an
// opinion. An opinion closes nothing, even if it is a PASS, and keeps the item
// open until a gate event follows: one with the same Role and Scope, a RunID
// of its own and a Gate other than [GateNone]. So one opinion cannot overrule
// another, and work that is killed before its gate stays open. A failed run
// ends with [StateBlocked] and [GateNone], and is settled by the gate event.
type Event struct {
	SchemaVersion int    `json:"schemaVersion"`
	RunID         string `json:"runId"` // 8 characters or more
	WorkItem      string `json:"workItem"`
	Role          string `json:"role"`
	// Scope says what the run covers. Its order does not matter.
	Scope         []string      `json:"scope"`
	ExecutionRole ExecutionRole `json:"executionRole"`
	Status        State         `json:"status"`
	// Gate is the verdict. [GatePass] and [GateAdvisory] need [StateCompleted],
	// an Artifact that exists, and Evidence.
	Gate      Gate      `json:"gate"`
	StartedAt time.Time `json:"startedAt"`
	UpdatedAt time.Time `json:"updatedAt"`

	AssignedRole string `json:"assignedRole,omitempty"`
	Provider     string `json:"provider,omitempty"`
	Model        string `json:"model,omitempty"`
	// PromptFile and Artifact are paths from the work item's folder, with forward slashes.
	PromptFile string     `json:"promptFile,omitempty"`
	Artifact   string     `json:"artifact,omitempty"`
	Notes      string     `json:"notes,omitempty"`
	Evidence   []Evidence `json:"evidence,omitempty"`

	// These belong to version 2.
	EventKind    EventKind `json:"eventKind,omitempty"`
	LaunchRunID  string    `json:"launchRunId,omitempty"`
	ClosesRunIDs []string  `json:"closesRunIds,omitempty"`
	Lane         string    `json:"lane,omitempty"`
	Effort       string    `json:"effort,omitempty"`

	// Unknown holds all other fields. In JSON they stand beside the known ones.
	Unknown map[string]json.RawMessage `json:"-"`
}

// Evidence is one thing that backs a verdict.
type Evidence struct {
	Kind   EvidenceKind `json:"kind"`
	Ref    string       `json:"ref"`
	Result string       `json:"result,omitempty"`
	// Unknown holds all other fields, as in [Event].
	Unknown map[string]json.RawMessage `json:"-"`
}

// NewRunID returns a new id, which is safe in a file name and begins with the time.
func NewRunID() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:10])
}

// ExecutionRole is the capacity in which a run worked.
type ExecutionRole string

// The execution roles.
const (
	ExecutionMain             ExecutionRole = "main"
	ExecutionLead             ExecutionRole = "lead"
	ExecutionInternal         ExecutionRole = "internal"
	ExecutionConsultant       ExecutionRole = "consultant"
	ExecutionExternalWorker   ExecutionRole = "external-worker"
	ExecutionExternalReviewer ExecutionRole = "external-reviewer"
	ExecutionExternalBrigade  ExecutionRole = "external-brigade"
	ExecutionNone             ExecutionRole = "none" // version 2 only
)

// State is the status of a run.
type State string

// The states. The first two leave a run unfinished.
const (
	StatePlanned   State = "planned"
	StateRunning   State = "running"
	StateCompleted State = "completed"
	StateRevise    State = "revise"
	StateBlocked   State = "blocked"
	StateCancelled State = "cancelled"
)

func (s State) unfinished() bool { return s == StatePlanned || s == StateRunning }

// Gate is a verdict: one of the constants, "RETURN(role)" to hand the work
// back, or, in version 2, "WAIVED:user" or "WAIVED:security-reviewer".
type Gate string

// The gates that take no argument.
const (
	GatePass                Gate = "PASS"
	GateRevise              Gate = "REVISE"
	GateBlockedDependency   Gate = "BLOCKED:dependency"
	GateBlockedPrerequisite Gate = "BLOCKED:prerequisite"
	GateAdvisory            Gate = "advisory"
	GateNone                Gate = "none"
)

func (g Gate) objects() bool {
	return g == GateRevise || g == GateBlockedDependency || g == GateBlockedPrerequisite || g.returns()
}

func (g Gate) returns() bool { return g.wraps("RETURN(", ")") }

func (g Gate) waives() bool { return g.wraps("WAIVED:", "") }

func (g Gate) wraps(prefix, suffix string) bool {
	rest, begins := strings.CutPrefix(string(g), prefix)
	name, ends := strings.CutSuffix(rest, suffix)
	return begins && ends && !blank(name)
}

// EvidenceKind says what a piece of [Evidence] refers to.
type EvidenceKind string

// The kinds of evidence.
const (
	EvidenceCommand     EvidenceKind = "command"
	EvidenceArtifact    EvidenceKind = "artifact"
	EvidenceVisual      EvidenceKind = "visual"
	EvidenceReview      EvidenceKind = "review"
	EvidenceManualCheck EvidenceKind = "manual-check"
	EvidenceLog         EvidenceKind = "log"
)

// EventKind is the place of a version 2 event in its run.
type EventKind string

// The kinds of event. A ledger may also hold the two with which the packs mend one:
// "closure-invalidation", which [Check] describes, and "legacy-obligation-migration", which changes nothing here.
const (
	EventLaunch     EventKind = "launch"
	EventTerminal   EventKind = "terminal"
	EventStandalone EventKind = "standalone"
)

const (
	eventInvalidation EventKind = "closure-invalidation"
	eventMigration    EventKind = "legacy-obligation-migration"
)
