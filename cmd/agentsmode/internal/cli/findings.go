package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/finding"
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
		out.headed("  ", string(l.Lane)+":", verdictColour(l.Gate), l.Summary())
		if l.Required != nil && l.Gate != resolve.VerdictPass {
			out.line("    It is needed since %s.", l.Why)
		}
	}
	for _, f := range r.Findings {
		out.line("")
		out.headed("", "["+string(f.Severity)+"]", findingColours[f.Severity], strings.TrimPrefix(f.Place()+": ", ": ")+f.Title)
		for i, n := range f.Notes {
			isRepeat := slices.ContainsFunc(f.Notes[:i], func(other finding.Note) bool { return other.Title == n.Title && other.Body == n.Body })
			if isRepeat {
				continue
			}
			if i > 0 {
				out.wrapped("  ", string(n.Reviewer)+" on "+string(n.Lane)+" calls it: "+n.Title)
			}
			out.wrapped(quoted, n.Body)
		}
		out.wrapped("  ", f.Provenance())
	}
	for _, l := range r.Lanes {
		isRepeat := func(a, b review.Opinion) bool {
			return a.Route.Candidate == b.Route.Candidate && a.Summary == b.Summary
		}
		for _, o := range slices.CompactFunc(l.Objections(), isRepeat) {
			if o.Verdict != resolve.VerdictRevise || len(o.Findings) > 0 { // or else its summary is a finding
				out.line("")
				out.line("%s says %s on %s:", o.Route.Candidate, o.Verdict, l.Lane)
				out.wrapped(quoted, o.Summary)
			}
		}
	}
	if len(r.Dismissed)+len(r.Gone) > 0 {
		out.line("")
	}
	for _, d := range r.Dismissed {
		out.headed("", "dismissed:", yellow, fmt.Sprintf("%s (id %s), by %s", d.Finding, d.ID, d.By))
		for _, n := range d.Notes {
			if n.Title != d.Title {
				out.wrapped("  ", string(n.Reviewer)+" on "+string(n.Lane)+" calls it: "+n.Title)
			}
		}
		out.wrapped(quoted, d.Reason)
	}
	for _, f := range r.Gone {
		out.headed("", string(f.Status)+":", green, f.String())
	}
	a.printFiles(r)
}

// printWayForward says what to do about a change that has not passed.
func (a *app) printWayForward(r review.Result, f reviewFlags) {
	command := func(words ...string) string {
		return phrase.Command(slices.Concat([]string{"agentsmode", "review"}, words, f.change)...)
	}
	awaitsReview := func(l review.LaneResult) bool {
		return l.Reason == review.ReasonStale || l.Reason == review.ReasonNotReviewed
	}
	switch blocking := r.Blocking(); {
	case len(blocking) > 0:
		a.stdout.line("")
		a.stdout.wrapped("", "Mend each finding and review again, or answer it by its id:")
		a.stdout.whole("  " + command("dispute", blocking[0].ID, "--reason", "TEXT") + "   # its reviewer looks again")
		a.stdout.whole("  " + command("dismiss", blocking[0].ID, "--reason", "TEXT") + "   # a person accepts it")
	case slices.ContainsFunc(r.Lanes, awaitsReview):
		a.stdout.whole("", "Run `"+command(f.count...)+"`.")
	case r.Status() == string(resolve.VerdictBlocked):
		a.stdout.whole("", "Mend what kept the reviewer from judging, and run `"+command(f.count...)+"` again.")
	case r.Outage:
		a.stdout.whole("", "Once the reviewers can answer, run `"+command(f.count...)+"` again. `agentsmode doctor` checks your set-up.")
	}
}

// printFiles names the files that reviewers are not shown, and those that they are although git does not track them.
func (a *app) printFiles(r review.Result) {
	var unseen, records []string
	for _, u := range r.Unseen {
		if u.Reason == dispatch.UnseenRecord {
			records = append(records, u.Path)
		} else {
			unseen = append(unseen, fmt.Sprintf("%s (%s)", u.Path, u.Reason))
		}
	}
	if len(records) > 0 { // a work item may have hundreds
		unseen = append(unseen, phrase.First(records, 2)+" (plans and ledgers)")
	}
	if len(unseen)+len(r.Untracked) > 0 {
		a.stdout.line("")
	}
	if len(r.Untracked) > 0 {
		a.stdout.wrapped("", "Shown to the reviewers, although untracked: "+phrase.First(r.Untracked, 20))
	}
	if len(unseen) > 0 {
		a.stdout.wrapped("", "Not shown to the reviewers: "+phrase.First(unseen, 20))
	}
}
