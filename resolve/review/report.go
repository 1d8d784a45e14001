package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/answer"
	"github.com/agentsmode/agents-mode/internal/markdown"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// Summary says on one line what was reviewed, and how it came out. Its wording may change.
func (r Result) Summary() string {
	subject := fmt.Sprintf("the change from %s (%.7s)", r.Base, r.Change.Base)
	if r.Base == "" {
		subject = fmt.Sprintf("the commit %.7s", r.Change.Commit)
	}
	switch {
	case len(r.Lanes) == 0:
		return subject + " needs no review"
	case r.OutageAllowed:
		return subject + " has no verdict and is not approved, but the outage was allowed"
	case r.Outage:
		return subject + " has no verdict, since providers failed, were unclear or are unavailable"
	case len(r.Findings) == 0 && slices.ContainsFunc(r.Lanes, LaneResult.awaitsReview):
		return subject + " has not passed its reviews"
	case r.Gate == "":
		return fmt.Sprintf("%s has %s, and needs %s", subject, plural(len(r.Parts), "part"), plural(len(r.Lanes), "lane"))
	default:
		return fmt.Sprintf("%s, with %s on %s", subject, plural(len(r.Findings), "finding"), plural(len(r.Lanes), "lane"))
	}
}

func (l LaneResult) awaitsReview() bool {
	return l.Reason == ReasonNotReviewed || l.Reason == ReasonStale
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Summary says on one line who gave the lane's gate, or why it has none. Its wording may change.
func (l LaneResult) Summary() string {
	var said []string
	for _, o := range l.Opinions {
		if text := string(o.Route.Candidate) + " " + string(o.Verdict); !slices.Contains(said, text) {
			said = append(said, text)
		}
	}
	notes := []string{strings.Join(said, ", ")}
	if l.Reason != resolve.ReasonObjection {
		notes = append(notes, l.Detail)
	}
	if l.Reused {
		notes = append(notes, "from an earlier review of this same change")
	}
	if l.Earlier != "" {
		notes = append(notes, "the earlier verdict on this same change was "+string(l.Earlier))
	}
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
}

// Objections returns the opinions that hold the lane's gate. One that was given in prose has no finding to show for it.
func (l LaneResult) Objections() []Opinion {
	return slices.DeleteFunc(slices.Clone(l.Opinions), func(o Opinion) bool { return o.Verdict == resolve.VerdictPass })
}

// Markdown returns the result as a comment for a pull request. What a model wrote is text in it. Its wording may change.
func (r Result) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "## Review: %s\n\nOf %s.\n\n", r.Gate, markdown.Text(r.Summary()))
	if len(r.Lanes) > 0 {
		b.WriteString(markdown.Header("Lane", "Gate", "Opinions", "Needed since"))
	}
	for _, l := range r.Lanes {
		b.WriteString(markdown.Row(markdown.Text(string(l.Lane)), string(l.Gate), markdown.Text(l.Summary()), markdown.Text(l.Why)))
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
	var gone, unseen, warnings []string
	for _, f := range r.Gone {
		gone = append(gone, f.String())
	}
	for _, u := range r.Unseen {
		unseen = append(unseen, fmt.Sprintf("%s (%s)", u.Path, u.Reason))
	}
	for _, w := range r.Warnings {
		warnings = append(warnings, w.Message)
	}
	writeList(&b, "Gone since the last review", gone)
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
