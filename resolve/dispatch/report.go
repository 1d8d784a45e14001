package dispatch

import (
	"cmp"
	"fmt"
	"strings"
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
	case reason != "":
		return " (" + string(reason) + ")"
	default:
		return ""
	}
}

func (r Result) writeRuns(b *strings.Builder, heading string) {
	paragraph := func(label, text string) {
		if text != "" {
			b.WriteString(label + markdown.Text(text) + "\n\n")
		}
	}
	if len(r.Runs) == 0 {
		paragraph("Nothing was run: ", r.Decision.Summary())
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
	paragraph("", r.Memo)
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
