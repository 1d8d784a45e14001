package review

import (
	"context"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/prompt"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

const disputeRequest = "You raised the finding below in your review of a change, and it is disputed. Look at it again, and judge " +
	"this finding alone. If it does not hold, withdraw it: answer PASS, with no finding. If it holds, report it again under the " +
	"same title, and say in the summary why the argument fails."

// Dispute puts an argument against a finding to each reviewer who raised it, and returns the verdict that follows.
// A finding that they all withdraw no longer holds the gate. An answer that fails or is unclear changes nothing,
// and an argument that a reviewer has turned down is not put to it again. Errors are as for [Run].
func Dispute(ctx context.Context, cfg *agentsmode.Config, answer Answer, opts Options) (Result, error) {
	err := answer.check()
	if err != nil {
		return Result{}, err
	}
	opts.Again = false
	r, f, err := findDisputed(ctx, cfg, answer.ID, opts)
	if err != nil {
		return Result{}, err
	}
	var lanes []*lane
	var all []dispatch.Series
	for i, l := range r.lanes {
		series := r.disputeOn(ctx, l, f, strings.TrimSpace(answer.Reason))
		series.Gate = r.gateOf(ctx, i)
		if len(series.Prompts) > 0 {
			lanes, all, l.isDisputed = append(lanes, l), append(all, series), true
		}
	}
	r.announce(lanes, all)
	err = r.ask(ctx, lanes, all)
	return r.finish(ctx, err)
}

// findDisputed prepares a review that has each lane on which an open finding was raised.
func findDisputed(ctx context.Context, cfg *agentsmode.Config, id string, opts Options) (*review, record.Finding, error) {
	r, err := prepare(ctx, cfg, opts, modeRun)
	if err != nil {
		return nil, record.Finding{}, err
	}
	open, _ := r.dismissed.Dismissals().Split(r.findingsAsShown(nil))
	f, err := findingWith(id, open)
	_, errEarlier := findingWith(id, r.past.open)
	_, errDismissed := findingWith(id, r.past.standing)
	switch {
	case err == nil:
	case errEarlier != nil && errDismissed == nil:
		err = fault.BadRequest("that finding is dismissed", "a person can take that back with `agentsmode review dismiss ID --undo`")
	case errEarlier == nil:
		err = fault.BadRequest("that finding is from another version of this change",
			"after an edit, run `agentsmode review` first; otherwise give the flags that its review had, such as --committed")
	}
	if err != nil {
		return nil, f, err
	}
	for _, n := range f.Notes {
		if !r.hasLane(n.Lane) && !slices.Contains(opts.Lanes, n.Lane) {
			opts.Lanes = append(slices.Clip(opts.Lanes), n.Lane)
			return findDisputed(ctx, cfg, id, opts)
		}
	}
	return r, f, nil
}

// disputeOn returns a prompt for each reviewer who raised a finding on a lane, and warns of those that are not asked.
func (r *review) disputeOn(ctx context.Context, l *lane, f record.Finding, reason string) dispatch.Series {
	// The reviewer may be the provider that is the host now.
	req := r.opts.Request
	req.Lane, req.Standalone = l.policy.Lane, true
	d, _ := resolve.Decide(r.cfg, req, r.facts) // the lane has been decided once
	d.Status, d.Reason, d.Remedy = resolve.StatusExternal, "", ""
	routes := slices.Concat(l.decision.Routes, l.decision.Standby, d.Routes, d.Standby)

	series := dispatch.Series{Decision: d, FailOn: l.policy.FailOn}
	for _, reviewer := range f.Public().Reviewers {
		own, hasRaised := f.With(func(n record.Note) bool { return n.Reviewer == reviewer && n.Lane == l.policy.Lane })
		if !hasRaised {
			continue
		}
		i := slices.IndexFunc(routes, func(route resolve.Route) bool { return route.Candidate == reviewer })
		dispute := record.Dispute{Finding: own, Reason: reason}
		switch {
		case i < 0:
			r.warnUnanswered(reviewer, "cannot be asked now")
		case r.hidesWhatWasSeen(own):
			r.warnUnanswered(reviewer, "would not be shown a file that it saw, since that is left out now")
		case r.hasTurnedDown(dispute):
			r.warnUnanswered(reviewer, "has turned this same argument down")
		default:
			series.Prompts = append(series.Prompts, r.disputePrompt(ctx, l, routes[i], dispute))
		}
	}
	return series
}

func (r *review) warnUnanswered(reviewer agentsmode.Candidate, why string) {
	r.warn(diag.Warningf(diag.CodeUnavailable, "%s %s, so its finding stands", reviewer, why).
		WithRemedy("try again later or with another argument, or mend it, or have a person dismiss it"))
}

// hidesWhatWasSeen reports whether a finding's file, or any if it has none, was shown to its reviewer and would not be now.
func (r *review) hidesWhatWasSeen(f record.Finding) bool {
	top := f.Notes[0]
	for file := range reasonsOf(r.unseen()) {
		wasShown := func(e record.Entry) bool {
			o := e.Opinion
			return o != nil && o.Dispute == nil && o.Route.Candidate == top.Reviewer && o.Lane == top.Lane && o.Unseen[file] == ""
		}
		if (top.File == file || top.File == "") && slices.ContainsFunc(r.record, wasShown) {
			return true
		}
	}
	return false
}

func (r *review) hasTurnedDown(dispute record.Dispute) bool {
	return slices.ContainsFunc(r.record, func(e record.Entry) bool {
		if e.Opinion == nil || e.Opinion.Dispute == nil {
			return false
		}
		earlier := e.Opinion.Dispute
		return !earlier.Withdrawn && earlier.Reason == dispute.Reason && earlier.Finding.Notes[0].Note == dispute.Finding.Notes[0].Note
	})
}

func (r *review) disputePrompt(ctx context.Context, l *lane, route resolve.Route, dispute record.Dispute) dispatch.Prompt {
	top := dispute.Finding.Notes[0]
	s, part := r.partWith(l, route, top)
	a := allowance{room: s.material, kinds: 3}
	paragraphs := []string{
		disputeRequest,
		a.material("This is the finding.", dispute.Finding.Public().String()+"\n"+bodiesOf(dispute.Finding), maxMaterial),
		a.material("This is the argument against it.", dispute.Reason, maxMaterial),
		a.material("The project has these guidelines.", r.terms.guidelinesFor(part.files), maxGuidelines),
	}
	if part.diff != "" {
		paragraphs = append(paragraphs, prompt.Diff(part.diff))
	}
	question := record.Question{
		Lane: l.policy.Lane, Brief: l.policy.Brief, FailOn: l.policy.FailOn, Exclude: r.opts.Exclude,
		Part: 1, Parts: 1, Files: part.files, After: r.record.IDs(), Told: []string{dispute.Finding.ID},
	}
	text := prompt.Join(paragraphs...)
	r.noteSend(l, route, s, part.files, len(text))
	return dispatch.Prompt{Text: text, Routes: []resolve.Route{route}, Ended: func(route resolve.Route, a dispatch.Attempt) {
		o := r.opinionOf(ctx, question, route, a)
		if o != nil && o.IsFinished() {
			r.keep(ctx, ruled(o, dispute, r.past))
			if o.Dispute.Withdrawn {
				r.notify("%s withdraws the finding %s", route.Candidate, dispute.Finding.ID)
			} else {
				r.notify("%s does not withdraw the finding %s", route.Candidate, dispute.Finding.ID)
			}
		} else if a.Outcome != provider.OutcomeNoVerdict || a.AskedAgain {
			r.warnUnanswered(route.Candidate, "gave no clear answer")
		}
	}}
}

// partWith returns the patch of a note's file, or the part of it with the note's line. For a note with no file, it is the change's start.
func (r *review) partWith(l *lane, route resolve.Route, n record.Note) (*split, part) {
	files := slices.DeleteFunc(slices.Clone(r.subject.Files), func(f change.File) bool { return f.Path != n.File && f.OldPath != n.File })
	if len(files) == 0 || n.File == "" {
		files = r.subject.Files
	}
	s, err := r.newSplit(l, route, news{files: files})
	if err != nil { // the provider refuses what is too long for it
		return &split{material: maxMaterial}, part{}
	}
	found := s.parts[0]
	for _, p := range s.parts[1:] {
		if slices.Equal(p.files, []string{n.File}) && p.firstLine() <= n.Line {
			found = p
		}
	}
	return s, found
}

// ruled returns an answer to a dispute as the record holds it. Like words keep the finding, unless they
// are another's title, but only its very title makes a note a mere repeat. Any other stays a finding of its own.
func ruled(o *record.Opinion, dispute record.Dispute, p past) *record.Opinion {
	disputed := dispute.Finding.Public()
	var notes []finding.Note
	for _, n := range o.Notes {
		isRepeatOf := func(f record.Finding) bool { return f.Notes[0].File == n.File && f.Notes[0].Title == n.Title }
		if isRepeatOf(dispute.Finding) || !slices.ContainsFunc(p.standing, isRepeatOf) {
			notes = append(notes, n.Note)
		}
	}
	_, gone := finding.Follow([]finding.Finding{disputed}, finding.Merge(notes))
	// A REVISE that no other finding accounts for is taken to be about this one.
	isAccountedFor := o.Verdict == resolve.VerdictPass || slices.ContainsFunc(o.Notes, func(n record.Note) bool {
		return n.Reaches(o.FailOn) && len(p.dismissals.Covering(n)) == 0
	})
	dispute.Reply, dispute.Withdrawn = o.Summary, len(gone) > 0 && isAccountedFor
	if dispute.Finding.Notes[0].IsSummary { // it has no title to repeat
		dispute.Withdrawn = o.Verdict == resolve.VerdictPass
	}
	o.Dispute = &dispute
	o.Notes = slices.DeleteFunc(o.Notes, func(n record.Note) bool {
		return n.File == disputed.File && strings.EqualFold(n.Title, disputed.Title) && dispute.Finding.Notes[0].Reaches(n.Severity)
	})
	return o
}
