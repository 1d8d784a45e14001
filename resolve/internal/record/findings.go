package record

import (
	"cmp"
	"slices"

	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// Open returns what the reviews of one state of a change have left open, on any lane and any terms.
func (r Record) Open() []finding.Finding {
	opinions := r.opinions()
	live := opinions.where(func(e Entry) bool {
		return !opinions.where(func(other Entry) bool { return other.Opinion.Lane == e.Opinion.Lane }).replaces(e)
	})
	current, carried, _ := r.follow(live)
	return append(current, carried...)
}

// OpenSince returns what is open in this state of a change, and then what else was open in the state before it.
func (r Record) OpenSince(before Record) []finding.Finding {
	open := r.Open()
	for _, f := range before.Open() {
		f.Status = finding.StatusOpen
		if !slices.ContainsFunc(open, func(other finding.Finding) bool { return other.ID == f.ID }) {
			open = append(open, f)
		}
	}
	return open
}

// follow merges the notes of some opinions into findings. Of the earlier findings that are
// not among them, those are gone that a reviewer has looked at again. The others are carried on.
func (r Record) follow(opinions Record) (current, carried, gone []finding.Finding) {
	var request Request
	if last := r.LastRequest(); last.Request != nil {
		request = *last.Request
	}
	var notes []finding.Note
	misplaced := map[finding.Note]bool{}
	for _, e := range opinions {
		for _, n := range e.Opinion.Notes {
			notes = append(notes, n.Note)
			misplaced[n.Note] = n.Misplaced
		}
	}
	statuses := map[string]finding.Status{}
	for _, f := range request.Earlier {
		statuses[f.ID] = f.Status
	}

	current, absent := finding.Follow(request.Earlier, finding.Merge(notes))
	for i, f := range current {
		current[i].Status = cmp.Or(statuses[f.ID], f.Status) // one that is new in this content stays new
		current[i].Misplaced = misplaced[f.Notes[0]]
	}
	gone = []finding.Finding{}
	for _, f := range absent {
		if request.hasLeft(f) || slices.ContainsFunc(opinions, func(e Entry) bool { return e.Opinion.lookedAt(f, request) }) {
			gone = append(gone, f)
		} else {
			f.Status = finding.StatusOpen
			carried = append(carried, f)
		}
	}
	return current, carried, gone
}

// hasLeft reports whether both a finding's file and its lanes are out of the change.
func (r Request) hasLeft(f finding.Finding) bool {
	isNeeded := func(n finding.Note) bool { return slices.Contains(r.Lanes, n.Lane) }
	return r.Files != nil && r.Files[f.File] == "" && !slices.ContainsFunc(f.Notes, isNeeded)
}

// lookedAt reports whether the reviewer had a finding and its file before it, and has listed all that it found.
// An objection in prose lists nothing, so it says of no finding that it is gone.
func (o *Opinion) lookedAt(f finding.Finding, request Request) bool {
	hasListed := o.IsWhole() && (o.Verdict == resolve.VerdictPass || len(o.Notes) > 0)
	hadFile := slices.Contains(o.Files, f.File) || request.Files[f.File] == ""
	return hasListed && hadFile && slices.Contains(o.Told, f.ID)
}
