package finding

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

const (
	// nearLines is how far apart two reviewers may point at one defect.
	nearLines = 5
	// mostTried bounds the findings that one is compared with, which keeps the time linear.
	mostTried = 32
)

// group is the notes on one defect, the first of which the others are compared with.
type group struct {
	notes []Note
	words wording
}

// Merge makes one finding of the notes on each defect: those in the same file, on near lines and in
// like words. Every note is in exactly one finding. They come gravest first, and then by place.
func Merge(notes []Note) []Finding {
	var groups []*group
	for _, n := range slices.SortedFunc(slices.Values(notes), byPlace) {
		words := wordingOf(n.Title, n.Body)
		recent := groups[max(0, len(groups)-mostTried):]
		if i := slices.IndexFunc(recent, func(g *group) bool { return g.takes(n, words) }); i >= 0 {
			recent[i].notes = append(recent[i].notes, n)
		} else {
			groups = append(groups, &group{[]Note{n}, words})
		}
	}
	findings := make([]Finding, len(groups))
	taken := ids{}
	for i, g := range groups {
		findings[i] = g.finding()
		findings[i].ID = taken.claim(findings[i])
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return GravestFirst(a.Notes[0], b.Notes[0]) })
	return findings
}

// takes is asked of notes in the order of their places.
func (g *group) takes(n Note, words wording) bool {
	first := g.notes[0]
	isNear := n.Line-max(first.Line, first.EndLine) <= nearLines && (n.Line == 0) == (first.Line == 0)
	// A reviewer who lists two things means two.
	isOtherPoint := func(other Note) bool {
		return other.Reviewer == n.Reviewer && other.Lane == n.Lane && (other.Title != n.Title || other.Line != n.Line)
	}
	return n.File == first.File && isNear && words.isLike(g.words) &&
		!slices.ContainsFunc(g.notes[max(0, len(g.notes)-mostTried):], isOtherPoint)
}

func (g *group) finding() Finding {
	slices.SortFunc(g.notes, GravestFirst)
	notes := slices.Compact(g.notes)
	top := notes[0]
	f := Finding{
		Severity: top.Severity, File: top.File, Line: top.Line, EndLine: top.EndLine, Title: top.Title, Body: top.Body,
		Notes: notes, Status: StatusNew,
	}
	for _, n := range notes {
		f.Reviewers = append(f.Reviewers, n.Reviewer)
	}
	slices.Sort(f.Reviewers)
	f.Reviewers = slices.Compact(f.Reviewers)
	return f
}

// ids counts, for each id that is taken, the findings that wanted it.
type ids map[string]int

// claim returns an id that is free. Findings with one title in one file are told apart by their order.
func (taken ids) claim(f Finding) string {
	wanted := fmt.Sprintf("%x", sha256.Sum256([]byte(f.File+"\x00"+strings.Join(letterWords(f.Title), " "))))[:10]
	id := wanted
	for taken[id] > 0 {
		taken[wanted]++
		id = fmt.Sprintf("%s-%d", wanted, taken[wanted])
	}
	taken[id] = 1
	return id
}

// Follow returns the findings of a review, each marked as new or open, and those of the review before that are gone.
// A finding is open if an earlier one had the same file and like words, on any line. It keeps that one's ID.
func Follow(earlier, now []Finding) (current, gone []Finding) {
	current = append([]Finding{}, now...)
	left := map[string][]Finding{} // the earlier ones that nothing has followed yet, by file
	taken := ids{}
	for _, f := range earlier {
		left[f.File] = append(left[f.File], f)
		taken[f.ID] = 1
	}
	followed := map[string]bool{}
	sameTitle := func(a, b Finding) bool { return slices.Equal(letterWords(a.Title), letterWords(b.Title)) }
	likeWords := func(a, b Finding) bool { return wordingOf(a.Title, a.Body).isLike(wordingOf(b.Title, b.Body)) }
	for i := range current {
		current[i].Status = StatusNew
	}
	for _, isSame := range []func(a, b Finding) bool{sameTitle, likeWords} {
		for i := range current {
			f := &current[i]
			tried := left[f.File][:min(len(left[f.File]), mostTried)]
			at := slices.IndexFunc(tried, func(old Finding) bool { return f.Status == StatusNew && isSame(old, *f) })
			if at >= 0 {
				f.ID, f.Status = tried[at].ID, StatusOpen
				followed[f.ID] = true
				copy(tried[1:], tried[:at])
				left[f.File] = left[f.File][1:]
			}
		}
	}
	for i, f := range current {
		if f.Status == StatusNew {
			current[i].ID = taken.claim(f)
		}
	}
	gone = []Finding{}
	for _, f := range earlier {
		if !followed[f.ID] {
			f.Status = StatusGone
			gone = append(gone, f)
		}
	}
	return current, gone
}
