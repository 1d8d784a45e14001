package record

import (
	"cmp"
	"maps"
	"slices"

	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// Finding is the notes on one defect, the gravest first.
type Finding struct {
	ID     string         `json:"id"`
	Status finding.Status `json:"status,omitzero"`
	Notes  []Note         `json:"notes"`
}

// Dismissed is a finding, and the dismissals that cover it.
type Dismissed struct {
	Finding
	By Dismissals
}

// Public returns the finding as results show it.
func (f Finding) Public() finding.Finding {
	top := f.Notes[0]
	public := finding.Finding{
		ID: f.ID, Status: f.Status, Misplaced: top.Misplaced,
		Severity: top.Severity, File: top.File, Line: top.Line, EndLine: top.EndLine, Title: top.Title, Body: top.Body,
	}
	for _, n := range f.Notes {
		public.Notes = append(public.Notes, n.Note)
		public.Reviewers = append(public.Reviewers, n.Reviewer)
	}
	slices.Sort(public.Reviewers)
	public.Reviewers = slices.Compact(public.Reviewers)
	return public
}

// With returns the finding with only some of its notes, and false if that leaves none.
func (f Finding) With(keep func(Note) bool) (Finding, bool) {
	f.Notes = slices.DeleteFunc(slices.Clone(f.Notes), func(n Note) bool { return !keep(n) })
	return f, len(f.Notes) > 0
}

// Split parts findings into those that are open and those that are dismissed. One may be both, by different notes.
func (d Dismissals) Split(findings []Finding) (open []Finding, dismissed []Dismissed) {
	for _, f := range findings {
		var by Record
		rest, isOpen := f.With(func(n Note) bool {
			covering := d.Covering(n)
			by = append(by, covering...)
			return len(covering) == 0
		})
		if isOpen {
			open = append(open, rest)
		}
		covered, isDismissed := f.With(func(n Note) bool { return len(d.Covering(n)) > 0 })
		if isDismissed {
			covered.Status = finding.StatusDismissed
			dismissed = append(dismissed, Dismissed{covered, Dismissals(Merge(by))})
		}
	}
	return open, dismissed
}

// KeepBehind marks the notes of a REVISE that report again what was behind an earlier one.
// A graver note beside them would otherwise explain the verdict, and they would no longer hold the gate.
func (o *Opinion) KeepBehind(earlier []Finding) {
	var behind []finding.Finding
	for _, f := range earlier {
		if slices.ContainsFunc(f.Notes, func(n Note) bool { return n.ExplainsRevise }) {
			behind = append(behind, f.Public())
		}
	}
	for i, n := range o.Notes {
		_, absent := finding.Follow(behind, finding.Merge([]finding.Note{n.Note}))
		o.Notes[i].ExplainsRevise = o.Verdict == resolve.VerdictRevise && len(absent) < len(behind)
	}
}

// Standing returns what the reviews of one state of a change have left, on any lane and any terms, dismissed or not.
func (r Record) Standing() []Finding {
	opinions := r.opinions()
	live := opinions.where(func(e Entry) bool {
		return !opinions.where(func(other Entry) bool { return other.Opinion.Lane == e.Opinion.Lane }).replaces(e)
	})
	current, carried, _ := r.follow(live)
	return append(current, carried...)
}

// StandingIn returns those of [Record.Standing] whose file is in a subject just as it was in this state.
func (r Record) StandingIn(subject change.Subject) []Finding {
	return slices.DeleteFunc(r.Standing(), func(f Finding) bool { return !r.Holds(subject, f.Notes[0].File) })
}

// MayStandIn is [Record.StandingIn], and also takes a finding that names no changed file, if any of them is as it was.
func (r Record) MayStandIn(subject change.Subject) []Finding {
	holdsAny := slices.ContainsFunc(subject.Files, func(f change.File) bool { return r.Holds(subject, f.Path) })
	return slices.DeleteFunc(r.Standing(), func(f Finding) bool {
		file := f.Notes[0].File
		return !holdsAny || r.LastRequest().Request.Changes(file) && !r.Holds(subject, file)
	})
}

// Holds reports whether this state left a changed file as a subject leaves it.
func (r Record) Holds(subject change.Subject, file string) bool {
	request := r.LastRequest().Request
	return request != nil && request.Changes(file) && slices.ContainsFunc(subject.Files, func(f change.File) bool {
		return f.Path == file && f.After == request.Files[file].After
	})
}

// StandingSince returns what stands in this state of a change, and then what else stood in the states before it.
func (r Record) StandingSince(before ...Record) []Finding {
	standing := r.Standing()
	for _, state := range before {
		for _, f := range state.Standing() {
			f.Status = finding.StatusOpen
			if !slices.ContainsFunc(standing, func(other Finding) bool { return other.ID == f.ID }) {
				standing = append(standing, f)
			}
		}
	}
	return standing
}

// follow merges the notes of some opinions into findings. Those that are withdrawn are gone, and so are
// the earlier findings that a reviewer has looked at again, and not reported. Other earlier ones are carried on.
func (r Record) follow(opinions Record) (current, carried, gone []Finding) {
	var request Request
	if last := r.LastRequest(); last.Request != nil {
		request = *last.Request
	}
	earlier := map[string]Finding{}
	for _, f := range request.Earlier {
		earlier[f.ID] = f
	}
	notes, stands := r.notesOf(opinions)

	merged, absent := followByLines(request.Earlier, notes)
	for _, m := range merged {
		f := Finding{ID: m.ID, Status: cmp.Or(earlier[m.ID].Status, m.Status)} // one that is new in this content stays new
		for _, n := range m.Notes {
			f.Notes = append(f.Notes, notes[n])
		}
		rest, isLeft := f.With(func(n Note) bool { return stands[n.Note] })
		if isLeft {
			current = append(current, rest)
		} else {
			f.Status = finding.StatusWithdrawn
			gone = append(gone, f)
		}
	}
	for _, m := range absent {
		f := earlier[m.ID]
		isGone := request.hasLeft(f) || slices.ContainsFunc(opinions, func(e Entry) bool { return e.Opinion.lookedAt(f, request) })
		switch {
		case !isGone:
			f.Status = finding.StatusOpen
			carried = append(carried, f)
		case !f.Notes[0].IsSummary:
			f.Status = finding.StatusGone
			gone = append(gone, f)
		}
	}
	return current, carried, gone
}

// followByLines is [finding.Follow], but the same title on the same lines comes before the same title
// elsewhere in the file. Follow pairs findings only within a file, so each such pair is lent one of its own.
func followByLines(earlier []Finding, notes map[finding.Note]Note) (current, gone []finding.Finding) {
	now := finding.Merge(slices.Collect(maps.Keys(notes)))
	var before []finding.Finding
	for _, f := range earlier {
		old := f.Public()
		i := slices.IndexFunc(now, func(m finding.Finding) bool {
			return m.File == old.File && notes[m.Notes[0]].isSameAs(f.Notes[0])
		})
		if i >= 0 {
			old.File += "\x00" + f.ID
			now[i].File = old.File
		}
		before = append(before, old)
	}
	return finding.Follow(before, now)
}

// notesOf returns each distinct note of some opinions, and whether any of them has not withdrawn it.
func (r Record) notesOf(opinions Record) (notes map[finding.Note]Note, stands map[finding.Note]bool) {
	notes, stands = map[finding.Note]Note{}, map[finding.Note]bool{}
	for _, e := range opinions {
		for _, n := range e.notes() {
			n.ExplainsRevise = n.ExplainsRevise || notes[n.Note].ExplainsRevise
			notes[n.Note] = n
			stands[n.Note] = stands[n.Note] || !r.withdraws(e, n)
		}
	}
	return notes, stands
}

// hasLeft reports whether both a finding's file and its lanes are out of the change.
func (r Request) hasLeft(f Finding) bool {
	isNeeded := func(n Note) bool { return slices.Contains(r.Lanes, n.Lane) }
	return r.Files != nil && !r.Changes(f.Notes[0].File) && !slices.ContainsFunc(f.Notes, isNeeded)
}

// Changes reports whether a file was part of the change.
func (r Request) Changes(file string) bool {
	_, found := r.Files[file]
	return found
}

// lookedAt reports whether the reviewer had a finding and its file before it, and has listed all that it found.
// An objection in prose lists nothing, so it says of no finding that it is gone.
func (o *Opinion) lookedAt(f Finding, request Request) bool {
	file := f.Notes[0].File
	hasListed := o.IsFinished() && (o.Verdict == resolve.VerdictPass || len(o.Notes) > 0)
	isLeftOut := slices.Contains([]change.Reason{change.Excluded, change.Generated, change.Attribute}, o.Unseen[file])
	hadFile := slices.Contains(o.Files, file) && !isLeftOut || !request.Changes(file)
	return hasListed && hadFile && slices.Contains(o.Told, f.ID)
}
