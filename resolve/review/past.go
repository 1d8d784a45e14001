package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
)

// past is what the earlier reviews of a change leave for this one.
type past struct {
	last   record.Entry    // of the last review under the change's name, or zero
	states []record.Record // of the last few other digests, the latest first

	// inherited holds those of the states that were reviewed under another name, and are new to this one.
	inherited []record.Record
	// standing holds the findings that no reviewer has let go, and open those of them that are not dismissed.
	standing, open []record.Finding
	// dismissals and disputes hold those whose lines are still there, or whose finding is still open.
	dismissals record.Dismissals
	disputes   []record.Dispute
}

// readPast is for a review that may ask.
func (r *review) readPast(ctx context.Context) error {
	const mostStates = 5
	reviews, err := r.archive.reviews(ctx)
	if err != nil {
		return err
	}
	p := past{}
	digests := []string{r.subject.Digest}
	for _, e := range reviews {
		if slices.Contains(digests, e.Digest) {
			continue
		}
		digests = append(digests, e.Digest)
		if len(p.states) == mostStates || len(r.lanes) == 0 {
			continue
		}
		state, err := r.archive.stateAt(ctx, e.Digest)
		if err != nil {
			return err
		}
		p.states = append(p.states, state)
	}
	if len(reviews) > 0 {
		p.last = reviews[0]
	}
	p.inherited, err = r.reviewedElsewhere(ctx, digests)
	if err != nil {
		return err
	}
	before := p.inherited
	if p.last.Digest != r.subject.Digest && len(p.states) > 0 {
		before = slices.Concat(p.states[:1], p.inherited)
	}
	var disputes []record.Dispute
	for _, state := range append(before, r.record) {
		disputes = append(disputes, state.Disputes()...)
	}
	p.states = append(p.states, p.inherited...)
	p.standing = r.record.StandingSince(before...)
	for _, f := range r.unmet {
		if !hasFinding(p.standing, f.ID) {
			p.standing = append(p.standing, f)
		}
	}
	p.revive(r.subject)
	p.keepAnswers(ctx, r.subject, r.dismissed.Dismissals(), disputes)
	p.open, _ = p.dismissals.Split(p.standing)
	r.past = p
	return nil
}

// revive brings back the findings of older states whose file was edited, and is now again as it was then.
func (p *past) revive(subject change.Subject) {
	for _, state := range p.states {
		for _, f := range state.StandingIn(subject) {
			if !hasFinding(p.standing, f.ID) && !p.states[0].Holds(subject, f.Notes[0].File) {
				f.Status = finding.StatusOpen
				p.standing = append(p.standing, f)
			}
		}
	}
}

// reviewedElsewhere returns, for each other name, the last state among the change's commits that was
// reviewed under it, unless its digest is known. So a merged or renamed branch brings its findings along.
func (r *review) reviewedElsewhere(ctx context.Context, known []string) (states []record.Record, err error) {
	if r.opts.Commit != "" || len(r.lanes) == 0 {
		return nil, nil
	}
	lines, err := r.subject.Repo.Unreplaced().Lines(ctx, "rev-list", "--max-count=20", "--topo-order", "--parents", r.commits(), "--")
	if err != nil {
		return nil, err
	}
	hasMerge := slices.ContainsFunc(lines, func(line string) bool { return len(strings.Fields(line)) > 2 })
	names := map[string]bool{}
	for _, line := range lines {
		commit, _, _ := strings.Cut(line, " ")
		digest, state, err := r.stateOf(ctx, commit, hasMerge)
		if err != nil {
			return nil, err
		}
		request := state.LastRequest().Request
		if request == nil || names[request.Name] {
			continue
		}
		names[request.Name] = true
		if !slices.Contains(known, digest) {
			states = append(states, state)
		}
	}
	return states, nil
}

// stateOf returns the digest and the record of the change as it was at a commit, which may have left the base earlier.
func (r *review) stateOf(ctx context.Context, commit string, mayBeOlder bool) (digest string, state record.Record, err error) {
	then := r.subject.Spec
	then.Commit = commit
	if mayBeOlder {
		base, _ := then.Repo.MergeBase(ctx, then.Base, commit) // it fails for the empty tree
		then.Base = cmp.Or(base, then.Base)
	}
	listed, err := then.List(ctx)
	if err != nil {
		return "", nil, err
	}
	state, err = r.archive.stateAt(ctx, listed.Digest)
	return listed.Digest, state, err
}

// keepAnswers keeps the dismissals and the disputes that bear on the subject, and have not lapsed.
func (p *past) keepAnswers(ctx context.Context, subject change.Subject, dismissals record.Dismissals, disputes []record.Dispute) {
	files := append(subject.Paths(), "")
	for _, f := range p.standing {
		files = append(files, f.Notes[0].File)
	}
	dismissals = slices.DeleteFunc(dismissals, func(e record.Entry) bool { return !slices.Contains(files, e.Dismissal.Finding.Notes[0].File) })
	var answered []string
	for _, e := range dismissals {
		answered = append(answered, e.Dismissal.Finding.Notes[0].File)
	}
	for _, d := range disputes {
		answered = append(answered, d.Finding.Notes[0].File)
	}

	now := readPlaces(ctx, subject, answered)
	for _, e := range dismissals {
		moved := *e.Dismissal
		var holds bool
		moved.Finding, holds = now.follow(moved.Finding)
		e.Dismissal = &moved
		if holds {
			p.dismissals = append(p.dismissals, e)
		}
	}
	for _, d := range disputes {
		_, holds := now.follow(d.Finding)
		isStillOpen := !d.Withdrawn && hasFinding(p.standing, d.Finding.ID)
		isRepeat := slices.ContainsFunc(p.disputes, func(kept record.Dispute) bool {
			return kept.Finding.ID == d.Finding.ID && kept.Reason == d.Reason && kept.Withdrawn == d.Withdrawn
		})
		if (holds || isStillOpen) && !isRepeat {
			p.disputes = append(p.disputes, d)
		}
	}
}

// excused returns the notes that stand dismissed.
func (p past) excused() []record.Note {
	var notes []record.Note
	for _, e := range p.dismissals {
		notes = append(notes, e.Dismissal.Finding.Notes...)
	}
	return notes
}
