package review

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/answer"
	"github.com/agentsmode/agents-mode/internal/markdown"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// Markdown returns the result as a comment for a pull request. What a model wrote is text in it.
// It names no folder of this machine, and quotes no provider's error. Its wording may change.
func (r Result) Markdown() string {
	r = r.fitToPost()
	var b strings.Builder
	fmt.Fprintf(&b, "## Review: %s\n\nT%s.\n\n", r.Status(), markdown.Text(strings.TrimPrefix(r.Summary(), "t")))
	if len(r.Lanes) > 0 {
		b.WriteString(markdown.Header("Lane", "Gate", "Opinions", "Needed since"))
	}
	for _, l := range r.Lanes {
		b.WriteString(markdown.Row(markdown.Text(string(l.Lane)), l.Status(), markdown.Text(l.Summary()), markdown.Text(l.Why)))
	}
	for _, f := range r.Findings {
		fmt.Fprintf(&b, "\n### %s\n\n%s\n", markdown.Text(f.String()), markdown.Text(f.Provenance()))
		for _, n := range f.Notes {
			fmt.Fprintf(&b, "\nFrom %s, on %s:\n\n%s", markdown.Text(string(n.Reviewer)), markdown.Text(string(n.Lane)), answer.Quote(textOf(n, f)))
		}
	}
	for _, l := range r.Lanes {
		for _, o := range l.Objections() {
			fmt.Fprintf(&b, "\n### %s says %s on %s\n\n%s",
				markdown.Text(string(o.Route.Candidate)), o.Verdict, markdown.Text(string(l.Lane)), answer.Quote(o.Summary))
		}
	}
	var dismissed, unseen, warnings []string
	gone := map[finding.Status][]string{}
	for _, d := range r.Dismissed {
		dismissed = append(dismissed, d.String())
	}
	for _, f := range r.Gone {
		gone[f.Status] = append(gone[f.Status], f.String())
	}
	for _, u := range r.Unseen {
		unseen = append(unseen, fmt.Sprintf("%s (%s)", u.Path, u.Reason))
	}
	for _, w := range r.Warnings {
		warnings = append(warnings, w.Message)
	}
	writeList(&b, "Dismissed", dismissed)
	writeList(&b, "Withdrawn", gone[finding.StatusWithdrawn])
	writeList(&b, "Gone since the last review", gone[finding.StatusGone])
	writeList(&b, "Shown, although git does not track them", r.Untracked)
	writeList(&b, "Not shown to the reviewers", unseen)
	writeList(&b, "Warnings", warnings)
	return b.String()
}

// textOf returns a note's body, under its own title if the finding has another.
func textOf(n finding.Note, f finding.Finding) string {
	if n.Title == f.Title {
		return cmp.Or(n.Body, n.Title)
	}
	return n.Title + "\n\n" + n.Body
}

func writeList(b *strings.Builder, title string, items []string) {
	const most = 50 // a comment's size is limited
	if len(items) > 0 {
		b.WriteString("\n### " + title + "\n\n")
	}
	for _, item := range items[:min(len(items), most)] {
		b.WriteString("- " + markdown.Text(item) + "\n")
	}
	if len(items) > most {
		fmt.Fprintf(b, "- and %d more\n", len(items)-most)
	}
}

// fitToPost returns the result without what only this machine's operator should read.
func (r Result) fitToPost() Result {
	r.Lanes, r.Warnings = slices.Clone(r.Lanes), slices.Clone(r.Warnings)
	for i, l := range r.Lanes {
		if l.Required != nil && filepath.IsAbs(l.Required.Origin.Path) {
			required := *l.Required
			required.Origin.Path = filepath.Base(required.Origin.Path)
			r.Lanes[i].Why = whyRequired(required)
		}
		if l.Status() == noVerdict {
			r.Lanes[i].Detail = l.causes()
		}
		// A decision's warnings are about the set-up, and may quote it.
		r.Warnings = slices.DeleteFunc(r.Warnings, func(w diag.Diagnostic) bool {
			return w.Code != diag.CodeSameProvider && slices.Contains(l.Decision.Warnings, w)
		})
	}
	return r
}

// causes says why a lane has no verdict, in words that are all ours.
func (l LaneResult) causes() string {
	var causes []string
	for _, skip := range l.Decision.Skipped {
		if skip.Reason == resolve.ReasonUnavailable || skip.Reason == resolve.ReasonDenied || skip.Reason == resolve.ReasonUntrusted {
			causes = append(causes, fmt.Sprintf("%s is %s", skip.Candidate, skip.Reason))
		}
	}
	for _, a := range l.Runs {
		if a.Outcome != provider.OutcomeOK {
			causes = append(causes, fmt.Sprintf("%s: %s", a.Candidate, a.Outcome))
		}
	}
	if len(causes) == 0 {
		return string(l.Reason)
	}
	slices.Sort(causes)
	return strings.Join(slices.Compact(causes), "; ")
}
