package dispatch

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/markdown"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// Markdown returns each answer and the gate. Answers are quoted, so that none
// can pose as the gate, and nothing in it can steer a terminal. Its wording may change.
func (r Result) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n\n", markdown.Text(cmp.Or(string(r.Decision.Lane), r.Decision.Role)))
	r.writeRuns(&b, "##")
	fmt.Fprintf(&b, "**Gate: %s**%s\n", r.Gate, explanation(r.Reason, r.Outage))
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
			item.writeRuns(&b, "###")
			detail = item.account()
		}
		table.WriteString(markdown.Row(markdown.Text(item.ID), string(item.Gate), markdown.Text(detail)))
	}
	fmt.Fprintf(&b, "## Summary\n\n%s\n**Gate: %s**%s\n", &table, r.Gate, explanation("", r.Outage))
	return b.String()
}

func explanation(reason resolve.Reason, outage bool) string {
	switch {
	case outage:
		return " (no verdict: providers failed or are unavailable)"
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
		paragraph("In place of ", string(a.Replaces))
		for _, deviation := range a.Deviations {
			paragraph("Deviation: ", deviation)
		}
		if a.Outcome != provider.OutcomeOK {
			paragraph("No opinion: ", a.Detail)
			paragraph("Remedy: ", a.Remedy)
		}
		if answer := strings.Trim(a.Answer, "\r\n"); answer != "" {
			writeQuote(b, answer)
		}
	}
	if writes(r.Decision) && !r.Gate.Clears() && slices.ContainsFunc(r.Runs, Attempt.brokeOff) {
		paragraph("", "The work did not finish, and may have left changes in the project.")
	}
	paragraph("", r.Memo)
}

func (a Attempt) brokeOff() bool {
	return a.Outcome != provider.OutcomeOK && a.Executable != ""
}

// literal matches what reads and pastes better unescaped, and is harmless so:
// a code span, and a word with underscores inside it.
var literal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("`[^`]+`|[[:alnum:]]+(?:_[[:alnum:]]+)+")
})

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

func writeQuote(b *strings.Builder, text string) {
	for line := range strings.Lines(text) {
		cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t") // tabs are harmless, and code needs them
		for i, cell := range cells {
			cells[i] = diag.Printable(cell)
		}
		b.WriteString(strings.TrimRight("> "+strings.Join(cells, "\t"), " ") + "\n")
	}
	b.WriteString("\n")
}
