package service

import (
	"encoding/json"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// Status says how a chore ended.
type Status string

// The statuses.
const (
	StatusPass         Status = "PASS"
	StatusBlock        Status = "BLOCK"
	StatusNeedsFounder Status = "NEEDS_FOUNDER" // the project's owner must decide something
	StatusFailed       Status = "FAILED"
)

func statuses() []Status { return []Status{StatusPass, StatusBlock, StatusNeedsFounder, StatusFailed} }

func mustReport() []string {
	return []string{"filesChanged", "checksRun", "evidence", "residualRisk", "nextAction"}
}

// Result is what an executor says of its work.
type Result struct {
	Status       Status   `json:"status"`
	FilesChanged []string `json:"filesChanged"`
	ChecksRun    []string `json:"checksRun"`
	Evidence     []string `json:"evidence"`
	ResidualRisk []string `json:"residualRisk"`
	NextAction   string   `json:"nextAction"`
	// Diagnosis and ProposedFix explain any status but PASS.
	Diagnosis   string `json:"diagnosis,omitzero"`
	ProposedFix string `json:"proposedFix,omitzero"`
}

// Report is the judgement of one run. Its status, diagnosis, proposed fix and
// next action take the audit into account; the lists of its [Result] are the executor's claims.
type Report struct {
	Result
	ServiceID string `json:"serviceId"`
	PacketID  string `json:"packetId"`
	// ClaimedStatus is the executor's own, or empty if it gave no valid result.
	ClaimedStatus Status      `json:"claimedStatus"`
	Violations    []Violation `json:"violations"`
	Checks        []Check     `json:"checks"`
	// Diagnostics says what was wrong with the executor's result, or kept the audit from its end.
	Diagnostics diag.List `json:"diagnostics"`
	// Dir holds packet.json, transcript.txt, and this report as result.json.
	Dir string `json:"dir"`
	// Caveats says what a PASS does not prove.
	Caveats []string `json:"caveats"`
}

// Violation is a change that the packet did not permit.
type Violation struct {
	// Path is slash-separated, and starts from the project's root.
	Path   string `json:"path"`
	Change Change `json:"change"`
}

// Change says what happened to a path.
type Change string

// The changes. A rename is a deletion and a creation.
const (
	ChangeCreated  Change = "created"
	ChangeModified Change = "modified"
	ChangeDeleted  Change = "deleted"
	ChangeLinked   Change = "linked" // a permitted path leads elsewhere
)

// Check is what is known of one required check.
type Check struct {
	Name  string     `json:"name"`
	State CheckState `json:"state"`
}

// CheckState says who ran a check, and to what end.
type CheckState string

// The states. Only the first two let a run pass.
const (
	CheckPassed  CheckState = "passed"  // we ran its command
	CheckClaimed CheckState = "claimed" // the executor says that it ran it
	CheckFailed  CheckState = "failed"  // we ran its command
	CheckMissing CheckState = "missing" // the executor does not list it
	CheckSkipped CheckState = "skipped" // it has a command, but the run had already failed
)

// ReadResult reads a result file, such as the one that [Run] leaves.
func ReadResult(path string) (Result, error) {
	return readFile(path, func(o object) Result {
		r := parseResult(o)
		if r.Status != StatusPass && !o.failed["status"] {
			o.require("diagnosis", "proposedFix")
			r.Diagnosis, r.ProposedFix = o.words("diagnosis"), o.words("proposedFix")
		}
		return r
	})
}

// parseResult asks for no diagnosis, since a run supplies one.
func parseResult(o object) Result {
	o.require(append(mustReport(), "status")...)
	return Result{
		Status: choice(o, "status", statuses()...), FilesChanged: o.remarks("filesChanged"), ChecksRun: o.remarks("checksRun"),
		Evidence: o.remarks("evidence"), ResidualRisk: o.remarks("residualRisk"),
		NextAction: o.text("nextAction"), Diagnosis: o.text("diagnosis"), ProposedFix: o.text("proposedFix"),
	}
}

// remarks reads a list as models write one: it may be one text, and an item that is no text stays JSON.
func (o object) remarks(name string) []string {
	items := []json.RawMessage{o.fields[name]}
	if !o.has(name) || o.fields[name][0] != '"' {
		items = nil
		o.decode(name, &items, `a list, such as ["a", "b"]`)
	}
	remarks := []string{}
	for _, raw := range items {
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		if !isBlank(text) {
			remarks = append(remarks, text)
		}
	}
	return remarks
}

// overrule gives the report a status of ours. Reasons add up, and nothing lifts a BLOCK.
func (r *Report) overrule(status Status, diagnosis, fix string) {
	if r.Status != StatusPass && r.Diagnosis != "" {
		diagnosis, fix = diagnosis+"; also: "+r.Diagnosis, fix+"; also: "+r.ProposedFix
	}
	if r.Status != StatusBlock {
		r.Status = status
	}
	r.Diagnosis, r.ProposedFix, r.NextAction = diagnosis, fix, "the lead decides on the proposed fix"
}
