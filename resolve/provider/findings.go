package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/answer"
	"github.com/agentsmode/agents-mode/internal/jsonsrc"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// readReports reads the answer with what was given beside it, and puts the summary and the findings of both into the record.
func (r *run) readReports(given finding.Report) answer.Reading {
	errGiven := r.keepGiven(given)
	if r.job.FailOn == "" {
		return r.readVerdict(given, nil)
	}
	unsure := 0
	if r.Outcome == OutcomeNoVerdict { // a function may return the record of a CLI, with the items of its prose
		unsure = len(r.Findings)
	}
	objects := r.keepObjects()
	reading := r.readVerdict(given, objects.claims)
	reading.Items = append(reading.Items, objects.items...)
	sure := r.Findings[unsure:]
	grave := slices.IndexFunc(sure, r.isGrave)
	invalid := cmp.Or(errGiven, objects.invalid)
	listed := r.listedIn(reading)
	doubt := ""
	switch {
	case reading.Objects():
		return reading
	case grave >= 0:
		r.noteOnce(fmt.Sprintf("it counts as REVISE, since it lists a finding that is %s", sure[grave].Severity))
		return answer.Reading{Verdict: answer.Revise, CutOff: reading.CutOff, Ends: reading.Verdict == answer.Pass}
	case invalid != nil:
		doubt = "its JSON is not as asked: " + invalid.Error()
	case len(listed) > 0:
		doubt = "it lists a grave finding outside the findings of its JSON, and does not object"
	case reading.Doubt == "" && slices.ContainsFunc(r.dropped(), r.isGrave):
		doubt = "it says nothing of a grave finding in its first answer"
	default:
		return reading
	}
	reading.Verdict, reading.Doubt = 0, doubt
	return reading
}

func (r *run) isGrave(n finding.Note) bool { return n.Reaches(r.job.FailOn) }

// keepGiven keeps a function's summary and findings, which are held to the same form as a model's.
func (r *run) keepGiven(given finding.Report) error {
	if given.Summary == "" && len(given.Findings) == 0 {
		return nil
	}
	given.Verdict = string(resolve.VerdictPass) // the function's own is weighed apart, and may be missing
	report, err := finding.Parse([]byte(reportJSON(given)))
	r.keepReport(report)
	return err
}

func reportJSON(report finding.Report) string {
	report.Findings = append([]finding.Note{}, report.Findings...)
	data, _ := json.Marshal(report) // it is plain data
	return string(data)
}

// objects is what the reports in an answer hold, beside their findings.
type objects struct {
	claims  []answer.Claim
	items   []answer.Item // in fields that were not asked for
	invalid error         // of the last, since a CLI lets the model mend an earlier one
}

// keepObjects keeps the summary and the findings of each report that starts a line of the answer.
func (r *run) keepObjects() objects {
	var found objects
	spans, cutAt := jsonsrc.Find(r.Answer, jsonsrc.Objects())
	r.CutOff = r.CutOff || cutAt >= 0 && startsLine(r.Answer, cutAt)
	for _, span := range spans {
		if !startsLine(r.Answer, span.Start) {
			continue
		}
		object := []byte(r.Answer[span.Start:span.End])
		report, err := finding.Parse(object)
		if report.Verdict == "" && len(report.Findings) == 0 {
			continue
		}
		found.invalid = err
		r.keepReport(report)
		if report.Verdict != "" {
			found.claims = append(found.claims, answer.Claim{Span: span, Verdict: report.Verdict, Summary: report.Summary})
		}
		if err != nil {
			found.items = append(found.items, answer.ItemsInJSON(object)...)
		}
	}
	return found
}

func startsLine(text string, offset int) bool {
	before := strings.TrimRight(text[:offset], " \t\uFEFF")
	return before == "" || strings.HasSuffix(before, "\n")
}

// keepReport adds an object to those before it. A finding that it repeats is kept once, at its graver severity.
func (r *run) keepReport(report finding.Report) {
	// JSON may spell a secret with escapes, which the redaction of the answer has missed.
	r.Summary = cmp.Or(r.redactor.Replace(report.Summary), r.Summary)
	known := len(r.Findings)
	for _, n := range report.Findings {
		n.File, n.Title, n.Body = r.redactor.Replace(n.File), r.redactor.Replace(n.Title), r.redactor.Replace(n.Body)
		n.Reviewer, n.Lane = r.Candidate, r.job.Lane
		key := finding.Note{File: n.File, Line: n.Line, Title: n.Title}
		i, repeats := r.indexOf[key]
		switch {
		case !repeats || i >= known: // one object that says it twice means two
			r.indexOf[key] = len(r.Findings)
			r.Findings = append(r.Findings, n)
		case n.Reaches(r.Findings[i].Severity):
			r.Findings[i] = n
		}
	}
}
