package loop

import (
	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// Result is what came of a loop.
type Result struct {
	// Gate is PASS, or REVISE if the work still fails, or BLOCKED if it could not go on.
	Gate resolve.Verdict `json:"gate"`
	// Reason and Detail say why it stopped short of PASS.
	Reason resolve.Reason `json:"reason"`
	Detail string         `json:"detail,omitzero"`
	// Outage says that providers failed, were unclear or are unavailable, and that the same task may pass later.
	Outage bool `json:"outage"`
	// Question is the worker's last answer, if it stopped with BLOCKED.
	Question string `json:"question,omitzero"`
	// Findings holds those of the last review.
	Findings []finding.Finding `json:"findings"`

	Rounds []Round `json:"rounds"`
	// RoundsUsed counts the worker's turns that came to an answer, and that no outage followed.
	RoundsUsed int `json:"roundsUsed"`
	// Tokens is what the providers reported, in and out together.
	Tokens   int       `json:"tokens"`
	Warnings diag.List `json:"warnings"`
}

// Round is a turn of the worker's, and what followed it. Each step that was not taken is nil.
type Round struct {
	// RaisedFrom is the tier of the round before, if that failed and this one has a higher.
	RaisedFrom agentsmode.Tier  `json:"raisedFrom,omitzero"`
	Work       *dispatch.Result `json:"work,omitzero"`
	Gate       *GateResult      `json:"gate,omitzero"`
	Review     *review.Result   `json:"review,omitzero"`
	// Commit is set only if [Steps.Commit] refused the work.
	Commit *GateResult `json:"commit,omitzero"`
}

// GateResult is what came of the gate's command.
type GateResult struct {
	Passed  bool   `json:"passed"`
	Failure string `json:"failure"` // such as "it ended with exit status 1"
	Output  string `json:"output"`  // the end of its standard output, then of its standard error
}

// The reasons for which a loop stops.
const (
	ReasonMaxRounds   resolve.Reason = "max-rounds"  // they are used up
	ReasonQuestion    resolve.Reason = "question"    // the worker said BLOCKED
	ReasonNoChange    resolve.Reason = "no-change"   // a round changed nothing
	ReasonGateEdited  resolve.Reason = "gate-edited" // the worker changed the gate's script
	ReasonOutage      resolve.Reason = "outage"
	ReasonMaxTokens   resolve.Reason = "max-tokens"
	ReasonBlocked     resolve.Reason = "blocked"     // no worker or reviewer can be had, or the work cannot be judged
	ReasonMoved       resolve.Reason = "moved"       // the files changed while they were checked, or the checkout switched branches
	ReasonInterrupted resolve.Reason = "interrupted" // by a cancel or an error
)
