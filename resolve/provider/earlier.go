package provider

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/answer"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// listedIn returns the first grave findings that an answer lists outside its report.
func (r *run) listedIn(reading answer.Reading) []finding.Note {
	const most = 20
	var notes []finding.Note
	for _, item := range reading.Items {
		n := finding.Note{Severity: agentsmode.Severity(item.Severity), Title: item.Title}
		if r.isGrave(n) && len(notes) < most && !slices.Contains(notes, n) {
			notes = append(notes, n)
		}
	}
	return notes
}

// dropped returns the job's earlier findings whose titles the record's summary and findings do not repeat.
func (r *run) dropped() []finding.Note {
	said := []string{r.Summary}
	for _, n := range r.Findings {
		said = append(said, n.Title, n.Body)
	}
	words := wordsOf(strings.Join(said, " "))
	return slices.DeleteFunc(slices.Clone(r.job.Earlier), func(n finding.Note) bool { return strings.Contains(words, wordsOf(n.Title)) })
}

// wordsOf returns the words of text in lower case, with a space on each side of each.
func wordsOf(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return " " + strings.Join(words, " ") + " "
}

// keepEarlier adds to an answer's findings those that it dropped and, if it is unclear, those that its prose lists.
func (r *run) keepEarlier(reading answer.Reading) {
	isProse := r.Summary == "" && len(r.Findings) == 0
	if reading.Objects() && isProse { // it is shown whole, and findings would hide it
		return
	}
	r.keepReport(finding.Report{Findings: r.dropped()})
	if r.Outcome == OutcomeNoVerdict {
		r.keepReport(finding.Report{Findings: r.listedIn(reading)})
	}
}
