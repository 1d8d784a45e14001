package provider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/answer"
	"github.com/agentsmode/agents-mode/internal/lazy"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// readFindings reads an answer that may hold a [finding.Report], and puts what that says into the record.
func (r *run) readFindings(rules answer.Rules) answer.Reading {
	r.Summary, r.Findings = "", nil
	var invalid error // of the last object; a CLI lets the model mend an earlier one
	reading := answer.ReadObjects(r.Answer, rules, func(object []byte) answer.Spelled {
		report, err := finding.Parse(object)
		if report.Verdict != "" || len(report.Findings) > 0 {
			invalid = err
			r.keepReport(report)
		}
		return answer.Spelled{Summary: report.Summary, Verdict: report.Verdict}
	})
	grave := slices.IndexFunc(r.Findings, func(n finding.Note) bool { return n.Reaches(r.job.FailOn) })
	switch {
	case reading.Objects():
		return reading
	case grave >= 0:
		why := fmt.Sprintf("it counts as REVISE, since it lists a finding that is %s", r.Findings[grave].Severity)
		if !slices.Contains(r.Deviations, why) { // a function may return the record of a CLI
			r.Deviations = append(r.Deviations, why)
		}
		return answer.Reading{Verdict: answer.Revise}
	case invalid != nil:
		return answer.Reading{Doubt: "its JSON is not as asked: " + invalid.Error()}
	case r.Summary == "" && tagsGraveFinding(r.Answer, r.job.FailOn):
		return answer.Reading{Doubt: "its prose lists a grave finding, and does not object"}
	default:
		return reading
	}
}

// severityTag finds an item such as "- [HIGH] ..." or "**Severity:** high".
var severityTag = lazy.Regexp(`(?im)^[\s#*_\d.)+-]*(?:\[|severity[*_:\s]+)(critical|high|medium|low)\b`)

func tagsGraveFinding(prose string, failOn agentsmode.Severity) bool {
	return slices.ContainsFunc(severityTag().FindAllStringSubmatch(prose, -1), func(match []string) bool {
		return finding.Note{Severity: agentsmode.Severity(strings.ToLower(match[1]))}.Reaches(failOn)
	})
}

// keepReport adds an object to those before it. A finding that it repeats is kept once, at its graver severity.
func (r *run) keepReport(report finding.Report) {
	// JSON may spell a secret with escapes, which the redaction of the answer has missed.
	r.Summary = cmp.Or(r.redactor.Replace(report.Summary), r.Summary)
	earlier := map[[2]string]int{}
	for i, n := range r.Findings {
		earlier[[2]string{n.File, n.Title}] = i
	}
	for _, n := range report.Findings {
		n.File, n.Title, n.Body = r.redactor.Replace(n.File), r.redactor.Replace(n.Title), r.redactor.Replace(n.Body)
		n.Reviewer, n.Lane = r.Candidate, r.job.Lane
		key := [2]string{n.File, n.Title}
		i, repeats := earlier[key]
		delete(earlier, key)
		if !repeats {
			r.Findings = append(r.Findings, n)
		} else if n.Reaches(r.Findings[i].Severity) {
			r.Findings[i] = n
		}
	}
}
