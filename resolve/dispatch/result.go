package dispatch

import (
	"fmt"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// Attempt is one run of one route.
type Attempt struct {
	provider.Record
	// Replaces names the failed candidate that this one stood in for.
	Replaces agentsmode.Candidate `json:"replaces,omitzero"`
	// Artifact is the path of the saved answer, from the work item's folder.
	Artifact string `json:"artifact,omitzero"`
}

// Result is what came of a decision.
type Result struct {
	Gate resolve.Verdict `json:"gate"`
	// Reason is empty if the gate clears.
	Reason resolve.Reason `json:"reason"`
	// Outage says that there is no verdict only because providers failed or are
	// unavailable: nobody objected, and the same request may pass later.
	Outage   bool             `json:"outage"`
	Decision resolve.Decision `json:"decision"`
	// Runs holds every attempt in the order of the routes, each followed by its
	// retry or its stand-ins. A worker that answered with no verdict line has PASS.
	Runs []Attempt `json:"runs"`
	// Memo is set when an external consultant could not be had, and says why.
	Memo string `json:"memo,omitzero"`
}

func judge(d resolve.Decision, attempts []Attempt) Result {
	var failed, cancelled bool
	opinions := make([]resolve.Opinion, len(attempts))
	for i, a := range attempts {
		opinions[i] = resolve.Opinion{Candidate: a.Candidate, Verdict: a.Verdict, Failed: a.Outcome != provider.OutcomeOK}
		failed, cancelled = failed || opinions[i].Failed, cancelled || a.Outcome == provider.OutcomeCancelled
	}
	gate := d.Gate(opinions)
	short := gate.Reason == resolve.ReasonOpinionShortfall
	r := Result{Gate: gate.Verdict, Reason: gate.Reason, Decision: d, Runs: attempts}
	r.Outage = short && failed && !cancelled || blockedByOutage(d)
	if d.ExecutionRole == resolve.ExecutionConsultant && (short || d.Status == resolve.StatusBlocked) {
		r.Memo = "The external consultant could not be had, and nothing stood in for it: " + r.account() + "."
	}
	return r
}

// blockedByOutage reports whether the decision would have been external with every provider up.
func blockedByOutage(d resolve.Decision) bool {
	possible := len(d.Routes)
	for _, skip := range d.Skipped {
		if skip.Reason == resolve.ReasonUnavailable {
			possible++
		}
	}
	return d.Reason == resolve.ReasonProviderUnavailable || d.Reason == resolve.ReasonOpinionShortfall && possible >= d.Opinions
}

// account says on one line what happened.
func (r Result) account() string {
	if len(r.Runs) == 0 {
		return r.Decision.Summary()
	}
	parts := make([]string, len(r.Runs))
	for i, a := range r.Runs {
		parts[i] = a.account()
	}
	return strings.Join(parts, "; ")
}

func (a Attempt) account() string {
	text := string(a.Candidate)
	if a.Replaces != "" {
		text += " in place of " + string(a.Replaces)
	}
	text += ": " + strings.TrimSpace(string(a.Outcome)+" "+string(a.Verdict))
	if a.Detail != "" {
		text += fmt.Sprintf(" (%.300s)", a.Detail)
	}
	return text
}
