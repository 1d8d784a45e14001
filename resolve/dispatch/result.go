package dispatch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// Attempt is one run of one route.
type Attempt struct {
	provider.Record
	// Replaces names the failed candidate that this one stood in for.
	Replaces agentsmode.Candidate `json:"replaces,omitzero"`
	// AskedAgain marks the attempt that follows an unclear answer on the same route.
	AskedAgain bool `json:"askedAgain,omitzero"`
	// Part counts from 1 in a review that is split, and is otherwise 0.
	Part int `json:"part,omitzero"`
	// Artifact is the path of the saved answer, from the work item's folder.
	Artifact string `json:"artifact,omitzero"`
}

// answered reports whether it said anything about the work, clearly or not.
func (a Attempt) answered() bool {
	return a.Outcome == provider.OutcomeOK || a.Outcome == provider.OutcomeNoVerdict || a.Answer != ""
}

// ReasonRefused is the reason for a gate that lacks an opinion because the calling program refused an attempt.
const ReasonRefused resolve.Reason = "refused"

// Result is what came of a decision.
type Result struct {
	Gate resolve.Verdict `json:"gate"`
	// Reason is empty if the gate clears.
	Reason resolve.Reason `json:"reason"`
	// Outage says that there is no verdict only because providers failed, were
	// unclear or are unavailable: nobody objected, and the same request may pass later.
	Outage bool `json:"outage"`
	// OutageAllowed says that [Options.AllowOutage] applies to this outage. The gate is still BLOCKED.
	OutageAllowed bool             `json:"outageAllowed,omitzero"`
	Decision      resolve.Decision `json:"decision"`
	// Runs holds every attempt in the order of the routes, each followed by its
	// retries or its stand-ins. A worker that answered with no verdict line has PASS.
	Runs []Attempt `json:"runs"`
	// Memo is set when an external consultant could not be had, and says why.
	Memo string `json:"memo,omitzero"`

	// Change is nil if the task had no diff.
	Change *Change  `json:"change,omitzero"`
	Unseen []Unseen `json:"unseen"`
	// Changed lists the files that a writer changed, from the project, less those that git ignores.
	// It is nil if no writer ran.
	Changed  []string  `json:"changed,omitzero"`
	Warnings diag.List `json:"warnings"`
}

func (r *Result) markMoved(how string) {
	r.Change.Moved = true
	r.Warnings = append(r.Warnings, diag.Warningf(diag.CodeMoved, "%s", how).
		WithRemedy("the verdict is on the change as it was; review it again"))
}

func objects(v resolve.Verdict) bool {
	return v == resolve.VerdictRevise || v == resolve.VerdictBlocked
}

// fare is how a prompt came out.
type fare uint8

// An objection comes before a prompt that merely lacks an opinion, and an outage only if nothing else is wrong.
const (
	fareObjection fare = iota
	fareShort
	fareOutage
	fareClear
)

func (r Result) fare() fare {
	switch {
	case r.Reason == resolve.ReasonObjection:
		return fareObjection
	case r.Outage:
		return fareOutage
	case r.Gate.Clears():
		return fareClear
	default:
		return fareShort
	}
}

// judgePanels gives the result of the prompt that fared worst, with the attempts and the warnings of all.
func judgePanels(panels []*panel, cancelled bool) Result {
	var results []Result
	runs, warnings := []Attempt{}, diag.List{}
	for _, p := range panels {
		r := judge(p.decision, p.seats, cancelled)
		results = append(results, r)
		runs = append(runs, r.Runs...)
		warnings = append(warnings, r.Warnings...)
	}
	worst := slices.MinFunc(results, func(a, b Result) int { return cmp.Compare(a.fare(), b.fare()) })
	worst.Runs, worst.Warnings = runs, slices.Compact(warnings)
	return worst
}

func judge(d resolve.Decision, seats []seat, cancelled bool) Result {
	r := Result{Decision: d, Runs: []Attempt{}, Warnings: diag.List{}}
	var opinions []resolve.Opinion
	for _, a := range slices.Concat(seats...) {
		r.Runs = append(r.Runs, a)
		opinions = append(opinions, resolve.Opinion{Candidate: a.Candidate, Verdict: a.Verdict, Failed: a.Outcome != provider.OutcomeOK})
		cancelled = cancelled || a.Outcome == provider.OutcomeCancelled
	}
	asked := d
	if len(seats) > 0 { // the routes of a blocked decision can object too
		asked.Status = resolve.StatusExternal
	}
	gate := asked.Gate(opinions)
	r.Gate, r.Reason = gate.Verdict, gate.Reason
	if r.Gate.Clears() && slices.ContainsFunc(seats, seat.isUnclear) {
		r.Gate, r.Reason = resolve.VerdictBlocked, resolve.ReasonOpinionShortfall
	}
	refused := slices.ContainsFunc(r.Runs, func(a Attempt) bool { return a.Outcome == provider.OutcomeRefused })
	wornDown := r.Reason == resolve.ReasonRequirementUnmet // by standby, so a provider has failed
	if refused && r.Reason == resolve.ReasonOpinionShortfall {
		r.Reason = ReasonRefused
	}
	short := r.Reason == resolve.ReasonOpinionShortfall
	missing := short && slices.ContainsFunc(seats, seat.isEmpty) || wornDown || blockedByOutage(d)
	if d.Reason == resolve.ReasonRequirementUnmet {
		r.Reason = d.Reason
	}
	r.Outage = missing && r.Reason != resolve.ReasonObjection && !cancelled && !refused
	if d.ExecutionRole == resolve.ExecutionConsultant && (short || d.Status == resolve.StatusBlocked) {
		r.Memo = "The external consultant could not be had, and nothing stood in for it: " + r.account() + "."
	}
	if r.Gate.Clears() {
		r.Warnings = vendorWarnings(d, r.Runs)
	}
	return r
}

// isEmpty reports whether the seat gave no opinion.
func (s seat) isEmpty() bool { return s[len(s)-1].Outcome != provider.OutcomeOK }

// isUnclear reports whether it gave none, although something was said.
func (s seat) isUnclear() bool { return s.isEmpty() && slices.ContainsFunc(s, Attempt.answered) }

// blockedByOutage reports whether the decision would have been external with every provider up.
func blockedByOutage(d resolve.Decision) bool {
	return blockedBy(d, func(skip resolve.Skip) bool { return skip.Reason == resolve.ReasonUnavailable })
}

// waitsForLimits reports whether it will be, once some limits have reset.
func waitsForLimits(d resolve.Decision) bool {
	return blockedBy(d, func(skip resolve.Skip) bool { return skip.Transient })
}

func blockedBy(d resolve.Decision, isCause func(resolve.Skip) bool) bool {
	vendors := vendorsOf(slices.Concat(d.Routes, d.Standby)) // of each candidate that could serve
	for _, skip := range d.Skipped {
		if isCause(skip) {
			vendors = append(vendors, skip.Vendor)
		}
	}
	isShort := slices.Contains([]resolve.Reason{
		resolve.ReasonProviderUnavailable, resolve.ReasonOpinionShortfall, resolve.ReasonRequirementUnmet,
	}, d.Reason)
	return isShort && len(vendors) >= max(d.Opinions, 1) && countKnown(vendors) >= vendorsWanted(d)
}

func vendorsWanted(d resolve.Decision) int {
	if d.Requirement == nil {
		return 0
	}
	return d.Requirement.Vendors
}

func vendorsOf(routes []resolve.Route) []agentsmode.Vendor {
	var vendors []agentsmode.Vendor
	for _, route := range routes {
		vendors = append(vendors, route.Vendor())
	}
	return vendors
}

func countKnown(vendors []agentsmode.Vendor) int {
	distinct := slices.Compact(slices.Sorted(slices.Values(vendors)))
	return len(slices.DeleteFunc(distinct, func(v agentsmode.Vendor) bool { return v == "" }))
}

// mendsItself reports whether only transient failures left seats empty.
func mendsItself(panels []*panel) bool {
	lasts := func(a Attempt) bool { return !a.Transient || a.answered() }
	for _, p := range panels {
		for _, s := range p.seats {
			if s.isEmpty() && slices.ContainsFunc(s, lasts) {
				return false
			}
		}
	}
	return true
}

// vendorWarnings warns if standby has left several opinions with one vendor.
func vendorWarnings(d resolve.Decision, runs []Attempt) diag.List {
	var vendors []string // a provider of unknown vendor stands for itself
	replaced := false
	for _, a := range runs {
		if a.Outcome != provider.OutcomeOK {
			continue
		}
		route, _ := routeOf(d, a.Candidate)
		vendors = append(vendors, cmp.Or(string(route.Vendor()), string(route.Provider)))
		replaced = replaced || a.Replaces != ""
	}
	if !replaced || len(vendors) < 2 || len(slices.Compact(vendors)) > 1 {
		return diag.List{}
	}
	return diag.List{diag.Warningf(diag.CodeSameProvider, "standby left all the opinions on %s with one vendor, %s", d.Lane, vendors[0]).
		WithRemedy("for opinions that are more independent, run it again when the failed provider is back")}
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
	if a.Part > 0 {
		text += fmt.Sprint(" on part ", a.Part)
	}
	if a.AskedAgain {
		text += ", asked again"
	}
	text += ": " + strings.TrimSpace(string(a.Outcome)+" "+string(a.Verdict))
	if a.Detail != "" {
		text += fmt.Sprintf(" (%.300s)", a.Detail)
	}
	return text
}
