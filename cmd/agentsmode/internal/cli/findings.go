package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/review"
)

var findingColours = map[agentsmode.Severity]colour{
	agentsmode.SeverityCritical: red, agentsmode.SeverityHigh: red, agentsmode.SeverityMedium: yellow, agentsmode.SeverityLow: cyan,
}

func verdictColour(v resolve.Verdict) colour {
	if v.Clears() {
		return green
	}
	return red
}

// quoted starts each line of a model's text, so that none can pose as ours, or as a command to a CI runner.
const quoted = "  | "

// printFindingsOf prints the verdict, each lane, and then the findings.
func (a *app) printFindingsOf(r review.Result) {
	out := a.stdout
	out.headed("", r.Status()+":", verdictColour(resolve.Verdict(r.Status())), r.Summary())
	for _, l := range r.Lanes {
		text := l.Summary()
		if l.Required != nil && l.Gate != resolve.VerdictPass {
			text += "; needed since " + l.Why
		}
		out.headed("  ", fmt.Sprintf("%s: %s,", l.Lane, l.Status()), verdictColour(l.Gate), text)
	}
	for _, f := range r.Findings {
		out.line("")
		out.headed("", "["+string(f.Severity)+"]", findingColours[f.Severity], strings.TrimPrefix(f.Place()+": ", ": ")+f.Title)
		for i, n := range f.Notes {
			if i > 0 {
				out.wrapped("  ", string(n.Reviewer)+" on "+string(n.Lane)+" calls it: "+n.Title)
			}
			out.wrapped(quoted, n.Body)
		}
		out.wrapped("  ", f.Provenance())
	}
	for _, l := range r.Lanes {
		for _, o := range l.Objections() {
			out.line("")
			out.line("%s says %s on %s:", o.Route.Candidate, o.Verdict, l.Lane)
			out.wrapped(quoted, o.Summary)
		}
	}
	if len(r.Gone) > 0 {
		out.line("")
	}
	for _, f := range r.Gone {
		out.headed("", "gone:", green, f.String())
	}
	a.printUnseen(r.Unseen)
	if slices.ContainsFunc(r.Lanes, func(l review.LaneResult) bool {
		return l.Reason == review.ReasonStale || l.Reason == review.ReasonNotReviewed
	}) {
		out.line("")
		out.line("Run `agentsmode review`, with the same flags but --check.")
	}
}

func (a *app) printUnseen(unseen []dispatch.Unseen) {
	var names []string
	for _, u := range unseen {
		if u.Reason != dispatch.UnseenRecord {
			names = append(names, fmt.Sprintf("%s (%s)", u.Path, u.Reason))
		}
	}
	if len(names) > 0 {
		a.stdout.line("")
		a.stdout.wrapped("", "Not shown to the reviewers: "+phrase.First(names, 20))
	}
}
