package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// annotation is a finding, or a lane that has not passed, as tools for code hosts take it.
type annotation struct {
	lane          agentsmode.Lane
	id            string
	level         level
	file          string // from the top of the repository; empty if it has no place
	line, endLine int
	title, text   string
	isNew         bool
}

// level is as SARIF names it.
type level string

const (
	levelError   level = "error"
	levelWarning level = "warning"
	levelNote    level = "note"
)

var levels = map[agentsmode.Severity]level{
	agentsmode.SeverityCritical: levelError, agentsmode.SeverityHigh: levelError,
	agentsmode.SeverityMedium: levelWarning, agentsmode.SeverityLow: levelNote,
}

func (r Result) annotations() []annotation {
	r = r.fitToPost()
	var all []annotation
	for _, f := range r.Findings {
		a := annotation{id: f.ID, level: levels[f.Severity], title: f.String(), isNew: f.Status == finding.StatusNew}
		if f.File != "" && !f.Misplaced {
			a.file, a.line, a.endLine = path.Join(r.Folder, f.File), f.Line, f.EndLine
			a.title = string(f.Severity) + ": " + f.Title
		}
		for _, n := range f.Notes {
			a.lane = cmp.Or(a.lane, n.Lane)
			a.text += fmt.Sprintf("%s: %s\n\n", n.Reviewer, textOf(n, f))
		}
		a.text += f.Provenance()
		all = append(all, a)
	}
	for _, l := range r.Lanes {
		if l.Earlier == resolve.VerdictRevise {
			all = append(all, annotation{lane: l.Lane, id: string(l.Lane) + "/replaced", level: levelNote, title: string(l.Lane), text: l.earlier()})
		}
		objections := l.Objections()
		isExplained := len(objections) > 0 && !slices.ContainsFunc(objections, func(o Opinion) bool { return len(o.Findings) == 0 })
		if l.Gate == resolve.VerdictPass || isExplained {
			continue
		}
		a := annotation{lane: l.Lane, id: string(l.Lane), level: levelError, title: string(l.Lane) + ": " + l.Status(), text: l.Summary(), isNew: true}
		for _, o := range objections {
			a.text += fmt.Sprintf("\n\n%s: %s", o.Route.Candidate, o.Summary)
		}
		all = append(all, a)
	}
	return all
}

// GitHub returns the findings as commands that make annotations in a workflow of GitHub Actions.
// Each is one line, which no text of a model's can end. The last line gives the verdict.
func (r Result) GitHub() string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	commands := map[level]string{levelError: "error", levelWarning: "warning", levelNote: "notice"}
	var b strings.Builder
	for _, a := range r.annotations() {
		fmt.Fprintf(&b, "::%s ", commands[a.level])
		if a.file != "" {
			fmt.Fprintf(&b, "file=%s,", diag.Printable(property.Replace(a.file)))
		}
		if a.line > 0 {
			fmt.Fprintf(&b, "line=%d,endLine=%d,", a.line, a.endLine)
		}
		fmt.Fprintf(&b, "title=%s::%s\n", diag.Printable(property.Replace(a.title)), diag.Printable(data.Replace(a.text)))
	}
	fmt.Fprintf(&b, "%s: %s\n", r.Status(), diag.Printable(r.Summary()))
	return b.String()
}

// The few objects of SARIF 2.1.0 that a review needs. A library for all of it would slow every command's start.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations [1]struct {
			ExecutionSuccessful bool `json:"executionSuccessful"`
		} `json:"invocations"`
		Results    []sarifResult `json:"results"`
		Properties struct {
			Gate resolve.Verdict `json:"gate"`
		} `json:"properties"`
	}
	sarifRule struct {
		ID agentsmode.Lane `json:"id"`
	}
	sarifResult struct {
		RuleID  agentsmode.Lane `json:"ruleId"`
		Level   level           `json:"level"`
		Message struct {
			Text string `json:"text"`
		} `json:"message"`
		Locations     []sarifLocation   `json:"locations,omitzero"`
		Fingerprints  map[string]string `json:"partialFingerprints"`
		BaselineState string            `json:"baselineState"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
				EndLine   int `json:"endLine"`
			} `json:"region,omitzero"`
		} `json:"physicalLocation"`
	}
)

// SARIF returns the findings as a SARIF 2.1.0 log, with a rule for each lane and paths from the top of the repository.
func (r Result) SARIF() []byte {
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver.Name, run.Tool.Driver.Rules = "agentsmode", []sarifRule{}
	run.Invocations[0].ExecutionSuccessful = !r.Outage
	run.Properties.Gate = r.Gate
	for _, l := range r.Lanes {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{l.Lane})
	}
	for _, a := range r.annotations() {
		run.Results = append(run.Results, a.sarif())
	}
	const schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	data, _ := json.MarshalIndent(sarifLog{schema, "2.1.0", []sarifRun{run}}, "", "  ") // it is plain data
	return append(data, '\n')
}

func (a annotation) sarif() sarifResult {
	result := sarifResult{RuleID: a.lane, Level: a.level, Fingerprints: map[string]string{"finding/v1": a.id}, BaselineState: "unchanged"}
	if a.isNew {
		result.BaselineState = "new"
	}
	// In a message, "[text](target)" is a link.
	result.Message.Text = strings.ReplaceAll(a.title+"\n\n"+a.text, "](", `\](`)
	if a.file != "" {
		var location sarifLocation
		location.Physical.Artifact.URI = (&url.URL{Path: a.file}).String()
		location.Physical.Region.StartLine, location.Physical.Region.EndLine = a.line, a.endLine
		result.Locations = []sarifLocation{location}
	}
	return result
}
