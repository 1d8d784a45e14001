package dispatch

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/answer"
	"github.com/agentsmode/agents-mode/internal/lazy"
	"github.com/agentsmode/agents-mode/internal/markdown"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// Markdown returns each answer and the gate. Answers are quoted, so that none
// can pose as the gate, and nothing in it can steer a terminal. Its wording may change.
func (r Result) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n\n", markdown.Text(cmp.Or(string(r.Decision.Lane), r.Decision.Role)))
	r.writeRuns(&b, "##")
	fmt.Fprintf(&b, "**Gate: %s**%s\n", r.Gate, explanation(r.Reason, r.Outage, r.OutageAllowed))
	return b.String()
}

// Markdown returns each item as [Result.Markdown] does, then a table and the gate.
func (r BrigadeResult) Markdown() string {
	var b, table strings.Builder
	table.WriteString(markdown.Header("Item", "Gate", "Detail"))
	b.WriteString("# Brigade\n\n")
	for _, item := range r.Items {
		detail := item.Detail
		if detail == "" {
			fmt.Fprintf(&b, "## %s\n\n", markdown.Text(item.ID))
			b.WriteString(item.origin("\n\n"))
			item.writeRuns(&b, "###")
			detail = item.origin(" ") + item.account()
		}
		table.WriteString(markdown.Row(markdown.Text(item.ID), string(item.Gate), markdown.Text(detail)))
	}
	fmt.Fprintf(&b, "## Summary\n\n%s\n", &table)
	writeList(&b, "Changed outside every writer's scope:", r.OutOfScope)
	fmt.Fprintf(&b, "**Gate: %s**%s\n", r.Gate, explanation("", r.Outage, r.OutageAllowed))
	return b.String()
}

func explanation(reason resolve.Reason, outage, allowed bool) string {
	switch {
	case allowed:
		return " (no verdict: the outage was allowed, and this work is not approved)"
	case outage:
		return " (no verdict: providers failed, were unclear or are unavailable)"
	case reason == resolve.ReasonNotExternal:
		return " (nothing was run)"
	case reason != "":
		return " (" + string(reason) + ")"
	default:
		return ""
	}
}

func (r Result) writeRuns(b *strings.Builder, heading string) {
	paragraph := func(label, text string) {
		if text != "" {
			b.WriteString(label + prose(text) + "\n\n")
		}
	}
	if len(r.Runs) == 0 {
		paragraph("Nothing was run: ", r.Decision.Summary())
	}
	for _, skip := range r.Decision.Skipped {
		if skip.Reason == resolve.ReasonUnavailable || skip.Reason == resolve.ReasonUntrusted {
			paragraph("Skipped ", string(skip.Candidate)+": "+cmp.Or(skip.Detail, string(skip.Reason)))
		}
	}
	if len(r.Runs) == 0 {
		paragraph("Remedy: ", r.Decision.Remedy)
	}
	for _, a := range r.Runs {
		route := resolve.Route{Candidate: a.Candidate, Provider: a.Provider, Model: a.Model, Effort: a.Effort, ServiceTier: a.ServiceTier}
		paragraph(heading+" ", fmt.Sprintf("%s: %s, in %s", route, cmp.Or(string(a.Verdict), string(a.Outcome)), a.Duration.Round(100*time.Millisecond)))
		paragraph("Usage: ", a.usage())
		paragraph("In place of ", string(a.Replaces))
		if a.AskedAgain {
			paragraph("", "Asked again, since its first answer was unclear.")
		}
		for _, deviation := range a.Deviations {
			paragraph("Deviation: ", deviation)
		}
		if a.Outcome != provider.OutcomeOK {
			paragraph("No opinion: ", a.Detail)
			paragraph("Remedy: ", a.Remedy)
		}
		if text := strings.Trim(a.Answer, "\r\n"); text != "" {
			b.WriteString(answer.Quote(text) + "\n")
		}
	}
	if writes(r.Decision) && !r.Gate.Clears() && slices.ContainsFunc(r.Runs, Attempt.brokeOff) {
		paragraph("", "The work did not finish, and may have left changes in the project.")
	}
	paragraph("", r.Memo)
	if c := r.Change; c != nil {
		paragraph("Change: ", fmt.Sprintf("from %s to %s, with the digest %s", c.Base, cmp.Or(c.Commit, "the working tree"), c.Digest))
	}
	writeList(b, "Not shown to the reviewers:", r.unseenLines())
	writeList(b, "Changed:", r.Changed)
	for _, warning := range r.Warnings {
		paragraph("Warning: ", warning.Error())
	}
}

// unseenLines names each unseen file, but only the folder of saved runs, of which every run adds some.
func (r Result) unseenLines() []string {
	var lines, records []string
	for _, u := range r.Unseen {
		if u.Reason == UnseenRecord && path.Base(u.Path) != ledger.FileName {
			records = append(records, path.Dir(u.Path))
		} else {
			lines = append(lines, fmt.Sprintf("%s (%s)", u.Path, u.Reason))
		}
	}
	for _, folder := range slices.Compact(records) {
		lines = append(lines, fmt.Sprintf("the saved runs in %s (%s)", folder, UnseenRecord))
	}
	return lines
}

func writeList(b *strings.Builder, title string, names []string) {
	if len(names) == 0 {
		return
	}
	b.WriteString(title + "\n\n")
	for _, name := range names {
		b.WriteString("- " + prose(name) + "\n")
	}
	b.WriteString("\n")
}

// usage says what the provider reported of its model, tokens and cost, or returns "".
func (a Attempt) usage() string {
	var parts []string
	if a.ActualModel != "" {
		parts = append(parts, a.ActualModel)
	}
	if t := a.Tokens; t != (provider.Tokens{}) {
		parts = append(parts, fmt.Sprintf("%d tokens in (%d cached), %d out", t.Input, t.Cached, t.Output))
	}
	if a.CostUSD > 0 {
		parts = append(parts, fmt.Sprintf("$%.4f", a.CostUSD))
	}
	return strings.Join(parts, ", ")
}

func (a Attempt) brokeOff() bool {
	return a.Outcome != provider.OutcomeOK && a.Executable != ""
}

// literal matches what reads and pastes better unescaped, and is harmless so:
// a code span with nothing that a table or a backslash could set free, and a word with underscores inside it.
var literal = lazy.Regexp("`[^`<|\\[]+`|[[:alnum:]]+(?:_[[:alnum:]]+)+")

// prose is [markdown.Text] for sentences that name commands and variables.
func prose(text string) string {
	var b strings.Builder
	end := 0
	for _, at := range literal().FindAllStringIndex(text, -1) {
		b.WriteString(markdown.Text(text[end:at[0]]) + diag.Printable(text[at[0]:at[1]]))
		end = at[1]
	}
	return b.String() + markdown.Text(text[end:])
}
