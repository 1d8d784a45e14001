package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// result puts the judgement beside what this review did.
func (r *review) result() Result {
	judgement := r.judge()
	result := Result{
		Gate: judgement.Gate, Findings: []finding.Finding{}, Gone: []finding.Finding{}, Dismissed: []Dismissed{}, Lanes: []LaneResult{},
		Unseen: r.unseen(), Base: r.base, Change: r.describe(), Folder: r.subject.Folder, Parts: r.parts(),
		Untracked: r.untracked(), Warnings: diag.List{},
	}
	r.addFindings(&result, judgement)
	result.warn(r.warnings...)
	result.warn(r.otherObjections()...)
	result.warn(r.team.notes()...)
	if unreadable := len(r.record.Unreadable()); unreadable > 0 && !judgement.Gate.Clears() {
		result.warn(diag.Warningf(diag.CodeSyntax, "the record of this change has %s that cannot be read, so no earlier pass counts",
			phrase.Count(unreadable, "line")).WithRemedy("review it again, or upgrade agentsmode if a later release wrote it"))
	}

	result.Outage, result.OutageAllowed = !result.Gate.Clears(), !result.Gate.Clears()
	for i, l := range r.lanes {
		judged := judgement.Lanes[i]
		lane, outageAllowed := l.result(judged)
		result.Lanes = append(result.Lanes, lane)
		result.warn(l.warnings()...)
		result.warn(replacedObjections(judged)...)
		if lane.Gate != resolve.VerdictPass {
			result.Outage = result.Outage && lane.Outage
			result.OutageAllowed = result.OutageAllowed && outageAllowed
		} else if r.record.Unanswered(lane.Lane) {
			result.warn(diag.Warningf(diag.CodeRiskyValue, "%s passed, but a later review of this change has left no answer", lane.Lane).
				WithRemedy("it may still be running, or have failed; to be sure, review it with --again"))
		}
		if !r.mode.mayAsk() {
			result.addUnseen(judged.Opinions)
		}
	}
	return result
}

func (r *review) addFindings(result *Result, judgement record.Judgement) {
	for _, f := range slices.SortedStableFunc(slices.Values(judgement.Open), gravestFirst) {
		public := f.Public()
		public.Blocking = slices.Contains(judgement.Blocking, f.ID)
		result.Findings = append(result.Findings, public)
	}
	for _, d := range slices.Concat(judgement.Dismissed, r.dismissedElsewhere) {
		if slices.ContainsFunc(result.Dismissed, func(listed Dismissed) bool { return listed.ID == d.ID }) {
			continue
		}
		last := d.By[len(d.By)-1]
		result.Dismissed = append(result.Dismissed, Dismissed{d.Public(), last.Dismissal.By, last.Dismissal.Reason, last.Time, last.Signer})
	}
	for _, f := range judgement.Gone {
		if f.Status == finding.StatusWithdrawn || r.mode == modeRun && r.isLastUnderItsName() {
			result.Gone = append(result.Gone, f.Public())
		}
	}
}

// replacedObjections names the teammates whose objections to this same change no longer count.
func replacedObjections(judged record.Lane) (notes diag.List) {
	for _, e := range judged.Overruled {
		if e.Signer != "" {
			notes = append(notes, diag.Notef(diag.CodeRiskyValue, "a later review has replaced the objection of %s on %s, which %s signed",
				e.Opinion.Route.Candidate, e.Opinion.Lane, e.Signer))
		}
	}
	return notes
}

// otherObjections warns of those to this same content, on lanes that it does not need.
func (r *review) otherObjections() (warnings diag.List) {
	open, _ := r.dismissed.Dismissals().Split(r.record.Standing())
	for _, f := range open {
		n := f.Notes[0]
		if n.Holds(agentsmode.SeverityHigh) && !r.hasLane(n.Lane) && len(r.record.After(n.Lane)) > 0 {
			warning := diag.Warningf(diag.CodeRiskyValue, "%s has objected to this change, but is not one of its lanes", n.Lane)
			warnings = append(warnings, warning.WithRemedy("see the findings with --lane "+string(n.Lane)))
		}
	}
	return warnings
}

// laterObjections warns where a pass is older than an objection to one of its very files.
func (r *review) laterObjections(ctx context.Context, result *Result) {
	if !result.Gate.Clears() || r.hasAsked() {
		return
	}
	open, _ := r.dismissed.Dismissals().Split(r.lastState(ctx).StandingIn(r.subject))
	for _, f := range open {
		if f.Notes[0].Holds(agentsmode.SeverityHigh) {
			warning := diag.Warningf(diag.CodeRiskyValue, "this change passed, but a review of another version of the branch "+
				"has objected to a file as it is here: %s", diag.Printable(f.Public().String()))
			result.warn(warning.WithRemedy("review it with --again"))
		}
	}
}

// lastState returns that of the last review of other content under the change's name,
// unless reviewers have been asked about this content since. No verdict rests on it.
func (r *review) lastState(ctx context.Context) record.Record {
	reviews, _ := r.archive.reviews(ctx)
	i := slices.IndexFunc(reviews, func(e record.Entry) bool { return e.Digest != r.subject.Digest })
	askedSince := func(e record.Entry) bool {
		return e.Request != nil && len(e.Request.Asked) > 0 && e.Time.After(reviews[i].Time)
	}
	if i < 0 || slices.ContainsFunc(r.record, askedSince) {
		return nil
	}
	last, _ := r.archive.stateAt(ctx, reviews[i].Digest)
	return last
}

// gravestFirst puts an objection in prose after the findings of its severity.
func gravestFirst(f, g record.Finding) int {
	a, b := f.Notes[0], g.Notes[0]
	switch {
	case a.Severity != b.Severity || a.IsSummary == b.IsSummary:
		return finding.GravestFirst(a.Note, b.Note)
	case a.IsSummary:
		return 1
	default:
		return -1
	}
}

// isLastUnderItsName reports whether the earlier findings in the record are those of this change's name.
func (r *review) isLastUnderItsName() bool {
	last := r.record.LastRequest().Request
	return last != nil && last.Name == r.archive.name
}

// parts returns the smallest that any lane's first routes get.
func (r *review) parts() []Part {
	var finest []part
	for _, l := range r.lanes {
		for _, route := range l.routes() {
			s := l.splitOf[route.Candidate]
			if s != nil && len(s.parts) > len(finest) {
				finest = s.parts
			}
		}
	}
	parts := []Part{}
	for _, p := range finest {
		parts = append(parts, Part{append([]string{}, p.files...), len(p.diff)})
	}
	return parts
}

// addUnseen adds the files that some reviewers were not shown, which a check cannot tell from names alone.
func (r *Result) addUnseen(opinions record.Record) {
	reasons := reasonsOf(r.Unseen)
	for _, e := range opinions {
		for file, reason := range e.Opinion.Unseen {
			if reasons[file] == "" {
				reasons[file] = reason
				r.Unseen = append(r.Unseen, dispatch.Unseen{Path: file, Reason: dispatch.UnseenReason(reason)})
			}
		}
	}
	slices.SortFunc(r.Unseen, func(a, b dispatch.Unseen) int { return strings.Compare(a.Path, b.Path) })
}

// explainMissing says of each lane that is not reviewed whether it was tried, or the change had passed it before.
func (r *review) explainMissing(ctx context.Context, result *Result) {
	if !slices.ContainsFunc(result.Lanes, func(l LaneResult) bool { return l.Reason == ReasonNotReviewed }) {
		return
	}
	last := r.lastState(ctx)
	detail := r.whatIsNewSince(last.LastRequest())
	isFetched := func(e record.Entry) bool { return e.Signer != "" }
	hasFetched := len(r.unmet) > 0 || slices.ContainsFunc(slices.Concat(r.record, last), isFetched)
	request := r.record.LastRequest().Request
	for i, l := range r.lanes {
		switch lane := &result.Lanes[i]; {
		case lane.Reason != ReasonNotReviewed:
		case request != nil && slices.Contains(request.Asked, lane.Lane):
			lane.Detail = "its last review ended without all the opinions that it needs"
		case r.judgeState(l, last).Verdict == resolve.VerdictPass:
			lane.Reason, lane.Detail = ReasonStale, detail
		case r.team.signers.file != "" && !hasFetched:
			lane.Detail += "; if a teammate has shared a review of it, run `agentsmode review fetch`"
		}
	}
}

// whatIsNewSince says how the change differs from an earlier state that has passed.
func (r *review) whatIsNewSince(earlier record.Entry) string {
	if r.isRebasedSince(earlier) {
		return "the change was rebased after it passed, or its base has other changes to its files"
	}
	if earlier.Request == nil || earlier.Request.Commit != "" || r.subject.Commit == "" {
		return "the change was edited after it passed"
	}
	paths := r.subject.Paths()
	uncommitted := slices.DeleteFunc(slices.Sorted(maps.Keys(earlier.Request.Files)), func(file string) bool { return slices.Contains(paths, file) })
	if len(uncommitted) > 0 {
		return "the change passed together with " + phrase.Few(uncommitted) + ", which these commits lack"
	}
	return "the change was edited after it passed, or it passed with edits that are not committed"
}

func (l *lane) result(judged record.Lane) (result LaneResult, outageAllowed bool) {
	result = LaneResult{
		Lane: l.policy.Lane, Why: l.why, Required: l.required, Decision: l.decision,
		Gate: cmp.Or(judged.Verdict, resolve.VerdictBlocked), Reason: judged.Reason, Detail: judged.Detail,
		Reused: judged.Verdict != "" && len(l.asked) == 0, Earlier: l.earlierVerdict,
		Sends: l.sends, Opinions: opinionsOf(judged), Runs: []dispatch.Attempt{},
	}
	if len(judged.Overruled) > 0 {
		result.Earlier = resolve.VerdictRevise
	}
	if len(l.asked) == 0 {
		return result, false
	}
	outageAllowed = true
	for _, asked := range l.asked {
		result.Runs = append(result.Runs, asked.Runs...)
		outageAllowed = outageAllowed && asked.OutageAllowed
	}
	if judged.Verdict != "" || l.isDisputed {
		return result, false
	}
	last := l.asked[len(l.asked)-1]
	result.Reason, result.Detail, result.Outage = last.Reason, whyNot(l.decision, result.Runs), last.Outage
	return result, outageAllowed
}

func (l *lane) warnings() diag.List {
	warnings := slices.Clone(l.decision.Warnings)
	for _, asked := range l.asked {
		warnings = append(warnings, asked.Warnings...)
		for _, a := range asked.Runs {
			if slices.Contains(a.Deviations, adapter.NoCommandWorked) {
				warning := diag.Warningf(diag.CodeRiskyValue, "%s: %s", a.Candidate, adapter.NoCommandWorked)
				warnings = append(warnings, warning.WithRemedy("check that its sandbox works here; on Ubuntu, AppArmor may stop it"))
			}
		}
	}
	return warnings
}

func opinionsOf(judged record.Lane) []Opinion {
	opinions := []Opinion{}
	for _, e := range judged.Opinions {
		o := e.Opinion
		opinion := Opinion{Route: o.Route, ActualModel: o.ActualModel, Verdict: o.Verdict, CutOff: o.CutOff, Summary: o.Summary, Findings: []finding.Note{}}
		opinion.Since, opinion.Signer = o.Since, e.Signer
		opinion.Answered = o.Verdict == resolve.VerdictRevise && !slices.Contains(judged.Objections.IDs(), e.ID)
		if o.Parts > 1 {
			opinion.Part = o.Part
		}
		for _, n := range o.Notes {
			opinion.Findings = append(opinion.Findings, n.Note)
		}
		opinions = append(opinions, opinion)
	}
	slices.SortStableFunc(opinions, func(a, b Opinion) int {
		return cmp.Or(a.Part-b.Part, cmp.Compare(a.Route.Candidate, b.Route.Candidate))
	})
	return opinions
}

// whyNot says why a lane has no verdict.
func whyNot(d resolve.Decision, runs []dispatch.Attempt) string {
	var causes []string
	add := func(cause string) {
		if !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	for _, skip := range d.Skipped {
		switch skip.Reason {
		case resolve.ReasonUnavailable:
			isSaid := skip.Detail != "" && slices.ContainsFunc(causes, func(cause string) bool { return strings.Contains(cause, skip.Detail) })
			if !isSaid { // reserve often lacks the same CLI as another
				add(fmt.Sprintf("%s is unavailable (%s)", skip.Candidate, cmp.Or(skip.Detail, "no reason is known")))
			}
		case resolve.ReasonDenied:
			add(string(skip.Candidate) + " is denied")
		}
	}
	for _, a := range runs {
		if a.Outcome != provider.OutcomeOK {
			add(fmt.Sprintf("%s gave no verdict (%.300s)", a.Candidate, cmp.Or(a.Detail, string(a.Outcome))))
		}
	}
	if d.Remedy != "" {
		add("to get a verdict, " + d.Remedy)
	}
	return cmp.Or(strings.Join(causes, "; "), "it was not run")
}
