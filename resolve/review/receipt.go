package review

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// receipt is the stored reviews of one change on one lane.
type receipt struct {
	Version int             `json:"version"`
	Lane    agentsmode.Lane `json:"lane"`
	Digest  string          `json:"digest"`
	// Sittings holds the last few, the newest first.
	Sittings []sitting `json:"sittings"`
}

// sitting is one review, whether or not it has come to a verdict.
type sitting struct {
	ID    string    `json:"id"`
	Began time.Time `json:"began"`
	// Brief and Parts are hashes of what the reviewers were told and shown.
	Brief   string              `json:"brief"`
	Parts   []string            `json:"parts"`
	Exclude []string            `json:"exclude,omitzero"`
	Unseen  []dispatch.Unseen   `json:"unseen,omitzero"`
	FailOn  agentsmode.Severity `json:"failOn"`
	// Verdict is empty after an outage, a cancel or a kill.
	Verdict  resolve.Verdict `json:"verdict"`
	Opinions []Opinion       `json:"opinions"`
}

// The folders of the state folder, and how much each may hold.
const (
	receiptsFolder, historyFolder = "receipts", "findings"
	mostFiles, mostBytes          = 2000, 64 << 20
)

func (r *review) prune() {
	if state := r.cfg.Location().State; state != "" {
		statefile.Prune(state, receiptsFolder, mostFiles, mostBytes)
		statefile.Prune(state, historyFolder, mostFiles, mostBytes)
	}
}

// projectOf is the same in all the worktrees of a repository.
func projectOf(at agentsmode.Location) string {
	return layout.RealPath(cmp.Or(at.MainCheckout, at.Project))
}

func (r *review) receiptFile(l *lane) statefile.File[receipt] {
	at := r.cfg.Location()
	name := statefile.Hash(projectOf(at), r.change.Digest, string(l.Decision.Lane))
	return statefile.File[receipt]{State: at.State, Kind: receiptsFolder, Name: name}
}

// failOn is high, unless the lane's requirement is stricter.
func (l *lane) failOn() agentsmode.Severity {
	if r := l.Decision.Requirement; r != nil && isStricter(r.FailOn, agentsmode.SeverityHigh) {
		return r.FailOn
	}
	return agentsmode.SeverityHigh
}

func isStricter(failOn, than agentsmode.Severity) bool {
	return failOn != than && finding.Note{Severity: than}.Reaches(failOn)
}

// objection returns what the opinions come to if any of them holds the gate, or "".
func (s sitting) objection(failOn agentsmode.Severity) resolve.Verdict {
	var verdict resolve.Verdict
	for _, o := range s.Opinions {
		switch {
		case o.Verdict == resolve.VerdictPass && !slices.ContainsFunc(o.Findings, func(n finding.Note) bool { return n.Reaches(failOn) }):
		case o.Verdict == resolve.VerdictPass || o.Verdict == resolve.VerdictRevise:
			verdict = cmp.Or(verdict, resolve.VerdictRevise)
		default:
			return resolve.VerdictBlocked
		}
	}
	return verdict
}

// consultReceipt gives the lane the gate of its receipt, if one holds. Otherwise it says why none does.
func (r *review) consultReceipt(l *lane) {
	stored, err := r.receiptFile(l).Read()
	if err != nil {
		l.warnings = append(l.warnings, fault.AsWarning(err))
	}
	l.sittings = stored.Sittings
	if r.opts.Again && r.mode != modeCheck {
		return
	}
	standing, stale := r.standing(l)
	switch {
	// One that objected before it was cut off is finished, if that can be done on its own terms.
	case standing != nil && (standing.Verdict != "" || r.mode == modeCheck || !r.newSitting(l).hasTermsOf(*standing)):
		l.adopt(*standing)
		l.Reused = true
		if r.mode == modeCheck && len(r.unseen) == 0 {
			r.unseen = append(r.unseen, standing.Unseen...)
		}
	case r.mode != modeCheck:
	case stale != "":
		l.Gate, l.Reason, l.Detail = resolve.VerdictBlocked, ReasonStale, stale
	case r.history.Verdicts[l.Decision.Lane] == resolve.VerdictPass && r.history.Digest != r.change.Digest:
		l.Gate, l.Reason, l.Detail = resolve.VerdictBlocked, ReasonStale, "the change was edited after it passed"
	default:
		l.Gate, l.Reason, l.Detail = resolve.VerdictBlocked, ReasonNotReviewed, "this change has not been reviewed"
	}
}

// standing returns the sitting whose verdict holds, or else why the last PASS does not.
// An objection under another note or with other exclusions does not forbid this review, but overrules each PASS before it.
func (r *review) standing(l *lane) (standing *sitting, stale string) {
	var overruling *sitting
	for i, s := range l.sittings {
		isTakenBack := slices.ContainsFunc(l.sittings[:i], func(later sitting) bool {
			return later.Verdict == resolve.VerdictPass && later.Brief == s.Brief && isSubset(later.Exclude, s.Exclude)
		})
		objects := s.objection(l.failOn()) != "" && !isTakenBack
		switch {
		case objects && s.Brief == statefile.Hash(l.brief) && isSubset(r.opts.Exclude, s.Exclude):
			return &l.sittings[i], ""
		case objects:
			overruling = cmp.Or(overruling, &l.sittings[i])
		case s.Verdict != resolve.VerdictPass || s.objection(l.failOn()) != "":
		case r.shortfall(l, s) == "":
			return cmp.Or(overruling, &l.sittings[i]), ""
		default:
			stale = cmp.Or(stale, r.shortfall(l, s))
		}
	}
	if r.mode == modeCheck {
		return overruling, stale
	}
	return nil, stale
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(item string) bool { return !slices.Contains(all, item) })
}

// shortfall says why a PASS does not meet the policy as it is now, or returns "".
func (r *review) shortfall(l *lane, s sitting) string {
	if s.Brief != statefile.Hash(l.brief) {
		return "it passed with another note, or another definition of its reviewer"
	}
	if isStricter(l.failOn(), s.FailOn) {
		return "it passed before a finding that is " + string(l.failOn()) + " held the gate"
	}
	for _, u := range s.Unseen {
		if r.wouldShow(u.Path, change.Reason(u.Reason)) {
			return "it passed without " + u.Path + ", which is not left out now"
		}
	}
	if l.Decision.Opinions == 0 || len(s.Parts) == 0 {
		return "the lane cannot be decided"
	}
	for part := range s.Parts {
		// The gate counts as it would for a run, but whoever asks, and whatever is available now.
		d := resolve.Decision{Status: resolve.StatusExternal, Opinions: l.Decision.Opinions, Requirement: l.Decision.Requirement}
		var opinions []resolve.Opinion
		denied := ""
		for _, o := range s.Opinions {
			if route := o.Route; policy.Of(r.cfg).Denial(string(route.Candidate), string(route.Provider), route.Command) != nil {
				denied = fmt.Sprintf(", since %s is denied now", route.Candidate)
			} else if max(o.Part, 1) == part+1 {
				d.Routes = append(d.Routes, route)
				opinions = append(opinions, resolve.Opinion{Candidate: route.Candidate, Verdict: o.Verdict})
			}
		}
		switch gate := d.Gate(opinions); {
		case gate.Reason == resolve.ReasonRequirementUnmet:
			return fmt.Sprintf("it passed with fewer than the %d vendors that it needs%s", d.Requirement.Vendors, denied)
		case !gate.Verdict.Clears():
			return fmt.Sprintf("it has %d of the %d opinions that it needs%s", gate.Counted, d.Opinions, denied)
		}
	}
	return ""
}
