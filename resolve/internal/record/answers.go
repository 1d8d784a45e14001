package record

import (
	"slices"
	"strings"
)

// Dispute is an argument against a finding, and what one reviewer who had raised it made of that.
type Dispute struct {
	Finding   Finding `json:"finding"`
	Reason    string  `json:"reason"`
	Reply     string  `json:"reply,omitzero"`
	Withdrawn bool    `json:"withdrawn,omitzero"`
}

// Dismissal is a person's acceptance of a finding, or else takes back some earlier ones.
type Dismissal struct {
	By      string  `json:"by"`
	Reason  string  `json:"reason,omitzero"`
	Finding Finding `json:"finding,omitzero"`
	Undoes  []ID    `json:"undoes,omitzero"`
	// After lists the lines of its record that could not be read when it was made.
	After []ID `json:"after,omitzero"`
}

// Dismissals holds the entries of those that stand.
type Dismissals Record

// Dismissals returns those that nobody has taken back. A line that cannot be read may have done so.
func (r Record) Dismissals() Dismissals {
	undone := map[ID]bool{}
	for _, e := range r {
		if e.Dismissal != nil {
			for _, id := range e.Dismissal.Undoes {
				undone[id] = true
			}
		}
	}
	unreadable := r.Unreadable()
	return Dismissals(r.where(func(e Entry) bool {
		return e.Dismissal != nil && len(e.Dismissal.Finding.Notes) > 0 && !undone[e.ID] && unreadable.allIn(e.Dismissal.After)
	}))
}

// Covering returns the dismissals of a note: of the same title on the same lines, and no less grave.
// Likeness of words is not enough, since it joins different defects too.
func (d Dismissals) Covering(n Note) Dismissals {
	return Dismissals(Record(d).where(func(e Entry) bool {
		seen := e.Dismissal.Finding.Notes
		return seen[0].Reaches(n.Severity) && slices.ContainsFunc(seen, n.isSameAs)
	}))
}

func (n Note) isSameAs(other Note) bool {
	words := func(title string) string { return strings.Join(strings.Fields(strings.ToLower(title)), " ") }
	return n.Anchor != Anchor{} && n.Anchor == other.Anchor && n.File == other.File && words(n.Title) == words(other.Title)
}

// withdraws reports whether the reviewer who raised a note has withdrawn it, in a dispute that began after it.
func (r Record) withdraws(raised Entry, n Note) bool {
	isIt := func(disputed Note) bool { return disputed.Note == n.Note }
	return slices.ContainsFunc(r, func(e Entry) bool {
		o := e.Opinion
		return o != nil && o.Dispute != nil && o.Dispute.Withdrawn && o.Route.Candidate == n.Reviewer &&
			slices.ContainsFunc(o.Dispute.Finding.Notes, isIt) && slices.Contains(o.After, raised.ID)
	})
}

// Disputes returns those of this state of the change, and those that it was told of.
func (r Record) Disputes() []Dispute {
	var disputes []Dispute
	if last := r.LastRequest().Request; last != nil {
		disputes = slices.Clone(last.Disputes)
	}
	for _, e := range r.opinions() {
		if e.Opinion.Dispute != nil {
			disputes = append(disputes, *e.Opinion.Dispute)
		}
	}
	return disputes
}
