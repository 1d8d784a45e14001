package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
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
		Gate: judgement.Gate, Findings: judgement.Findings, Gone: []finding.Finding{}, Lanes: []LaneResult{},
		Unseen: r.unseen(), Base: r.base, Change: r.describe(), Folder: r.subject.Folder, Parts: r.parts(), Warnings: diag.List{},
	}
	if r.mode == modeRun && r.isLastUnderItsName() {
		result.Gone = judgement.Gone
	}
	result.warn(r.warnings...)
	if unreadable := r.record.Unreadable(); unreadable > 0 && !judgement.Gate.Clears() {
		result.warn(diag.Warningf(diag.CodeSyntax, "the record of this change has %s that cannot be read, so no earlier pass counts",
			phrase.Count(unreadable, "line")).WithRemedy("review it again, or upgrade agentsmode if a later release wrote it"))
	}

	result.Outage, result.OutageAllowed = !result.Gate.Clears(), !result.Gate.Clears()
	for i, l := range r.lanes {
		judged := judgement.Lanes[i]
		lane, outageAllowed := l.result(judged)
		result.Lanes = append(result.Lanes, lane)
		result.warn(l.warnings()...)
		if lane.Gate != resolve.VerdictPass {
			result.Outage = result.Outage && lane.Outage
			result.OutageAllowed = result.OutageAllowed && outageAllowed
		} else if r.record.Unanswered(lane.Lane) {
			result.warn(diag.Warningf(diag.CodeRiskyValue, "%s passed, but a later review of this change has left no answer", lane.Lane).
				WithRemedy("it may still be running, or have failed; to be sure, review it with --again"))
		}
		if r.mode == modeCheck {
			result.addUnseen(judged.Opinions)
		}
	}
	return result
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
			s := l.splits[r.cfg.Adapter(route.Provider).MaxPromptBytes]
			if s != nil && len(s.parts) > len(finest) {
				finest = s.parts
			}
		}
	}
	parts := []Part{}
	for _, p := range finest {
		parts = append(parts, Part{p.files, len(p.diff)})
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

// explainMissing says of each lane that is not reviewed whether the change had passed it before an edit.
func (r *review) explainMissing(ctx context.Context, result *Result) {
	if !slices.ContainsFunc(result.Lanes, func(l LaneResult) bool { return l.Reason == ReasonNotReviewed }) {
		return
	}
	last, _ := r.archive.lastState(ctx) // it only chooses the words
	before := r.subject
	before.Digest = last.LastRequest().Digest
	for i, l := range r.lanes {
		hadPassed := record.Judge([]record.Policy{l.policy}, before, last).Gate.Clears()
		if hadPassed && result.Lanes[i].Reason == ReasonNotReviewed {
			result.Lanes[i].Reason, result.Lanes[i].Detail = ReasonStale, "the change was edited after it passed"
		}
	}
}

func (l *lane) result(judged record.Lane) (result LaneResult, outageAllowed bool) {
	result = LaneResult{
		Lane: l.policy.Lane, Why: l.why, Required: l.required, Decision: l.decision,
		Gate: cmp.Or(judged.Verdict, resolve.VerdictBlocked), Reason: judged.Reason, Detail: judged.Detail,
		Reused: judged.Verdict != "" && len(l.asked) == 0, Earlier: l.earlier,
		Opinions: opinionsOf(judged.Opinions), Runs: []dispatch.Attempt{},
	}
	if judged.Overruled {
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
	if judged.Verdict != "" {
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
	}
	return warnings
}

func opinionsOf(entries record.Record) []Opinion {
	opinions := []Opinion{}
	for _, e := range entries {
		o := e.Opinion
		opinion := Opinion{Route: o.Route, ActualModel: o.ActualModel, Verdict: o.Verdict, CutOff: o.CutOff, Summary: o.Summary, Findings: []finding.Note{}}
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
			add(string(skip.Candidate) + ": " + cmp.Or(skip.Detail, string(skip.Reason)))
		case resolve.ReasonDenied:
			add(string(skip.Candidate) + " is denied")
		}
	}
	for _, a := range runs {
		if a.Outcome != provider.OutcomeOK {
			add(fmt.Sprintf("%s: %.300s", a.Candidate, cmp.Or(a.Detail, string(a.Outcome))))
		}
	}
	if d.Remedy != "" {
		add(string(d.Reason) + ": " + d.Remedy)
	}
	return cmp.Or(strings.Join(causes, "; "), "it was not run")
}
