package review

import (
	"slices"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// Result is what came of a review.
type Result struct {
	// Gate is PASS if each lane's is. Otherwise it is a reviewer's objection if there is one, and else BLOCKED.
	// It is about Change, which may have moved since; see [Result.Passed].
	Gate resolve.Verdict `json:"gate"`
	// Outage and OutageAllowed are as in [dispatch.Result], for each lane that did not pass.
	Outage        bool `json:"outage"`
	OutageAllowed bool `json:"outageAllowed,omitzero"`

	// Findings holds those of all lanes, the gravest first. Their files start from the project.
	Findings []finding.Finding `json:"findings"`
	// Gone holds those that are withdrawn, and those of the branch's last review that nobody reports now.
	Gone []finding.Finding `json:"gone"`
	// Dismissed holds those that a person has accepted. They are not among Findings.
	Dismissed []Dismissed `json:"dismissed"`
	// Lanes is empty for an empty change, and for one whose files the policy all excludes.
	Lanes  []LaneResult      `json:"lanes"`
	Unseen []dispatch.Unseen `json:"unseen"`

	// Untracked lists the files that reviewers are shown although git does not know them. It is empty after [Check].
	Untracked []string `json:"untracked,omitzero"`
	// Base is the ref that was given or found. It is empty for one commit.
	Base   string          `json:"base"`
	Change dispatch.Change `json:"change"`
	// Folder is the project's path from the top of its repository, or empty at the top.
	Folder string `json:"folder,omitzero"`
	// Parts is empty after [Check], which reads no content.
	Parts    []Part    `json:"parts"`
	Warnings diag.List `json:"warnings"`
}

// LaneResult is the review on one lane.
type LaneResult struct {
	Lane agentsmode.Lane `json:"lane"`
	// Why says why the change needs it. Required is set if that is a requirement's paths.
	Why      string                `json:"why"`
	Required *resolve.RequiredLane `json:"required,omitzero"`

	Gate resolve.Verdict `json:"gate"`
	// Reason and Detail say why the gate is not PASS.
	Reason resolve.Reason `json:"reason"`
	Detail string         `json:"detail,omitzero"`
	Outage bool           `json:"outage"`
	// Reused says that the gate is that of the record, and nobody was asked.
	Reused bool `json:"reused"`
	// Earlier is REVISE if an objection to this same change was replaced, now or before.
	// Otherwise it is the last verdict on the change, if the lane was run in spite of one.
	Earlier resolve.Verdict `json:"earlier,omitzero"`

	// Sends says what was sent to each reviewer, or would be after [DryRun].
	Sends []Send `json:"sends,omitzero"`
	// Opinions holds those that the gate rests on, old or new, and Runs each attempt that was made now.
	Opinions []Opinion          `json:"opinions"`
	Runs     []dispatch.Attempt `json:"runs"`
	Decision resolve.Decision   `json:"decision"`
}

// The reasons for a lane's gate that only [Check] gives.
const (
	ReasonNotReviewed resolve.Reason = "not-reviewed" // no review of this change has come to a verdict
	ReasonStale       resolve.Reason = "stale"        // it passed, but the change or the policy is another now
)

// Opinion is one reviewer's verdict on one part.
type Opinion struct {
	// Part counts from 1. It is 0 if the change was not split.
	Part  int           `json:"part,omitzero"`
	Route resolve.Route `json:"route"`
	// ActualModel is the model that answered, where the provider says.
	ActualModel string          `json:"actualModel,omitzero"`
	Verdict     resolve.Verdict `json:"verdict"`
	// CutOff marks an objection whose run broke off. It holds the gate, and does not count as an opinion.
	CutOff bool `json:"cutOff,omitzero"`
	// Answered marks a REVISE whose findings are withdrawn or dismissed, so that it no longer holds the gate.
	Answered bool `json:"answered,omitzero"`
	// Since is the digest of the earlier state that the reviewer had judged, if it was shown only what is new.
	Since string `json:"since,omitzero"`
	// Signer is the listed name of the key that shared it. It is empty for one that was made here.
	Signer string `json:"signer,omitzero"`
	// Summary is the reviewer's own, or its whole answer if that was prose.
	Summary  string         `json:"summary"`
	Findings []finding.Note `json:"findings"`
}

// Dismissed is a finding that a person has accepted.
type Dismissed struct {
	finding.Finding
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	Time   time.Time `json:"time"`
	// Signer is as in [Opinion].
	Signer string `json:"signer,omitzero"`
}

// Send is what one reviewer is sent on a lane.
type Send struct {
	Reviewer agentsmode.Candidate `json:"reviewer"`
	// Files lists those whose patches it gets. Bytes counts its prompts, but for the rule on how to answer.
	Files []string `json:"files"`
	Bytes int      `json:"bytes"`
	// Since is the time of its earlier review, if it gets only what is new since then.
	Since time.Time `json:"since,omitzero"`
	// Rebased says that the base has changed some of the files since.
	Rebased bool `json:"rebased,omitzero"`
}

// Part is what one prompt shows of the change.
type Part struct {
	// Files lists those of which it has some or all.
	Files []string `json:"files"`
	Bytes int      `json:"bytes"`
}

// Blocking returns the findings that keep the change from passing.
func (r Result) Blocking() []finding.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f finding.Finding) bool { return !f.Blocking })
}

// Passed reports whether the gate is PASS, and the change has not moved since.
func (r Result) Passed() bool { return r.Gate == resolve.VerdictPass && !r.Change.Moved }

// warn adds each warning once, however many lanes draw it.
func (r *Result) warn(warnings ...diag.Diagnostic) {
	for _, w := range warnings {
		if !slices.Contains(r.Warnings, w) {
			r.Warnings = append(r.Warnings, w)
		}
	}
}
