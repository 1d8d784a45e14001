package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/fold"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve"
)

// What the text says of a lane whose gate is BLOCKED, if no reviewer said so.
const noVerdict, notReviewed, stale = "no verdict", "not reviewed", "stale"

// Status is the gate in words for people: a reviewer's verdict, or else "no verdict", "not reviewed" or "stale".
// Its wording may change.
func (r Result) Status() string {
	if r.Gate == resolve.VerdictPass && r.Change.Moved {
		return stale
	}
	if r.Gate != resolve.VerdictBlocked {
		return string(r.Gate)
	}
	var statuses []string
	for _, l := range r.Lanes {
		statuses = append(statuses, l.Status())
	}
	return fold.Worst([]string{string(resolve.VerdictBlocked), noVerdict, notReviewed, stale}, statuses)
}

// Status is as [Result.Status].
func (l LaneResult) Status() string {
	switch {
	case l.Gate != resolve.VerdictBlocked || l.Reason == resolve.ReasonObjection:
		return string(l.Gate)
	case l.Reason == ReasonNotReviewed:
		return notReviewed
	case l.Reason == ReasonStale:
		return stale
	default:
		return noVerdict
	}
}

// Summary says on one line what was reviewed, and how it came out. Its wording may change.
func (r Result) Summary() string {
	subject := fmt.Sprintf("the change from %s (%.7s)", r.Base, r.Change.Base)
	if r.Base == "" {
		subject = fmt.Sprintf("the commit %.7s", r.Change.Commit)
	}
	switch {
	case len(r.Lanes) == 0:
		return subject + " needs no review"
	case r.Change.Moved:
		return subject + " moved while it was reviewed, so the verdict is on what it was before"
	case r.OutageAllowed:
		return subject + " is not approved, but the outage was allowed"
	case r.Outage:
		return subject + " was not judged, since its reviewers failed, were unclear or are unavailable"
	case r.Status() == noVerdict:
		return subject + " was not judged, since its reviewers could not all be asked"
	case len(r.Findings) == 0 && slices.ContainsFunc(r.Lanes, LaneResult.awaitsReview):
		return subject + " has not passed its reviews"
	case r.Gate == "":
		return fmt.Sprintf("%s needs %s, and is sent in %s", subject, phrase.Count(len(r.Lanes), "review"), phrase.Count(len(r.Parts), "part"))
	case len(r.Findings) == 0:
		return subject + " has no open finding"
	default:
		return subject + " has " + phrase.Count(len(r.Findings), "finding")
	}
}

func (l LaneResult) awaitsReview() bool {
	return l.Reason == ReasonNotReviewed || l.Reason == ReasonStale
}

// Summary says on one line who gave the lane's gate, or why it has none. Its wording may change.
func (l LaneResult) Summary() string {
	var said []string
	for _, o := range l.Opinions {
		text := string(o.Route.Candidate) + " says " + string(o.Verdict)
		switch {
		case o.CutOff:
			text += ", but its run broke off"
		case o.Answered:
			text += ", but its findings are withdrawn or dismissed"
		case o.Since != "":
			text += " on what was new"
		}
		if o.Signer != "" {
			text += " (signed by " + o.Signer + ")"
		}
		if !slices.Contains(said, text) {
			said = append(said, text)
		}
	}
	notes := said
	if l.Reason != resolve.ReasonObjection {
		notes = append(notes, l.Detail)
	}
	if l.Reused {
		notes = append(notes, "that is from an earlier review of this same change")
	}
	notes = append(notes, l.earlier())
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
}

// earlier returns "" if there was no earlier verdict.
func (l LaneResult) earlier() string {
	if l.Earlier == "" {
		return ""
	}
	return "the earlier verdict on this same change was " + string(l.Earlier)
}

// Objections returns the opinions that hold the lane's gate.
func (l LaneResult) Objections() []Opinion {
	return slices.DeleteFunc(slices.Clone(l.Opinions), func(o Opinion) bool { return o.Verdict == resolve.VerdictPass || o.Answered })
}

// String says to whom how much is sent, and since when. Its wording may change.
func (s Send) String() string {
	text := fmt.Sprintf("%s gets %s in %d bytes", s.Reviewer, phrase.Count(len(s.Files), "file"), s.Bytes)
	if s.Since.IsZero() {
		return text
	}
	if len(s.Files) == 0 {
		return fmt.Sprintf("%s gets only the list of files, since it has seen each of them", s.Reviewer)
	}
	text += ", which is what is new or open since its review of " + s.Since.Local().Format("Jan 2 15:04")
	if s.Rebased {
		text += " and a rebase"
	}
	return text
}

// String says what was dismissed, by whom and why. Its wording may change.
func (d Dismissed) String() string {
	titles := []string{d.Title}
	for _, n := range d.Notes {
		if !slices.Contains(titles, n.Title) {
			titles = append(titles, n.Title)
		}
	}
	d.Title = strings.Join(titles, "; ")
	if d.Signer != "" {
		d.By += " (signed by " + d.Signer + ")"
	}
	return fmt.Sprintf("%s (id %s), dismissed by %s: %s", d.Finding, d.ID, d.By, d.Reason)
}
