package review

import (
	"context"
	"maps"
	"slices"

	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
)

// past is what the earlier reviews of a change leave for this one.
type past struct {
	last   record.Entry    // of the last review under the change's name, or zero
	states []record.Record // of the last few other digests, the latest first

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
		if len(p.states) == mostStates || len(r.lanes) == 0 || slices.Contains(digests, e.Digest) {
			continue
		}
		state, err := r.archive.stateAt(ctx, e.Digest)
		if err != nil {
			return err
		}
		p.states, digests = append(p.states, state), append(digests, e.Digest)
	}
	var before record.Record
	if len(reviews) > 0 {
		p.last = reviews[0]
	}
	if p.last.Digest != r.subject.Digest && len(p.states) > 0 {
		before = p.states[0]
	}
	p.standing = r.record.StandingSince(before)
	p.keepAnswers(ctx, r.subject, r.dismissed.Dismissals(), slices.Concat(before.Disputes(), r.record.Disputes()))
	p.open, _ = p.dismissals.Split(p.standing)
	r.past = p
	return nil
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
		isStillOpen := !d.Withdrawn && slices.ContainsFunc(p.standing, func(f record.Finding) bool { return f.ID == d.Finding.ID })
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

// news is what a reviewer has not seen of a change.
type news struct {
	since record.Entry // the request for the state on which it gave its opinion; zero if it gets the whole change
	files []change.File
	left  []string // the files that are no longer in the change
}

// newsFor returns the whole change, unless the reviewer has given a whole opinion on an earlier state, and less than half is new.
func (r *review) newsFor(l *lane, route resolve.Route) news {
	whole := news{files: r.subject.Files}
	if r.opts.Again || l.policy.WholeOnly {
		return whole
	}
	for _, state := range r.past.states {
		request := state.LastRequest()
		if request.Request == nil || request.Request.Files == nil || !record.Has(r.judgeState(l, state).Counted.Whole(), route) {
			continue
		}
		// A finding that an edit had mended comes back with the file as it was.
		openThen, _ := r.past.dismissals.Split(state.Standing())
		doubted, isPlaced := filesWithFindings(l, slices.Concat(openThen, r.past.open))
		n := r.newsSince(request, doubted)
		if !isPlaced || 2*sizeOf(n.files) > sizeOf(whole.files) {
			return whole
		}
		return n
	}
	return whole
}

// judgeState judges a lane on an earlier state of the change.
func (r *review) judgeState(l *lane, state record.Record) record.Lane {
	then := r.subject
	then.Digest = state.LastRequest().Digest
	return record.Judge([]record.Policy{l.policy}, then, state, r.dismissed.Dismissals()).Lanes[0]
}

// filesWithFindings returns false if an objection names no file.
func filesWithFindings(l *lane, findings []record.Finding) (files []string, isPlaced bool) {
	for _, f := range findings {
		for _, n := range f.Notes {
			if n.Lane == l.policy.Lane && n.Holds(l.policy.FailOn) && (n.File == "" || n.Misplaced) {
				return nil, false
			}
			if n.Lane == l.policy.Lane {
				files = append(files, n.File)
			}
		}
	}
	return files, true
}

func (r *review) newsSince(request record.Entry, doubted []string) news {
	n := news{since: request}
	then, now := request.Request.Files, record.FilesOf(r.subject)
	for _, f := range r.subject.Files {
		if f.IsWork() && (then[f.Path] != now[f.Path] || slices.Contains(doubted, f.Path)) {
			n.files = append(n.files, f)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(then)) {
		if _, stays := now[file]; !stays {
			n.left = append(n.left, file)
		}
	}
	return n
}

func sizeOf(files []change.File) (bytes int) {
	for _, f := range files {
		bytes += len(f.Patch)
	}
	return bytes
}

// isRebasedSince reports whether the base has moved since a request, and has brought changes to the change's own files.
func (r *review) isRebasedSince(request record.Entry) bool {
	then := request.Request
	return then != nil && then.Base != r.subject.Base && slices.ContainsFunc(r.subject.Files, func(f change.File) bool {
		was, found := then.Files[f.Path]
		return found && was.RenamedFrom == "" && f.OldPath == "" && was.Before != f.Before
	})
}
