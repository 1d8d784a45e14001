package review

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
)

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
		Locations     []sarifLocation    `json:"locations,omitzero"`
		Fingerprints  map[string]string  `json:"partialFingerprints"`
		BaselineState string             `json:"baselineState"`
		Suppressions  []sarifSuppression `json:"suppressions,omitzero"`
	}
	sarifSuppression struct {
		Kind          string `json:"kind"`
		Status        string `json:"status"`
		Justification string `json:"justification"`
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
	if a.dismissal != "" {
		result.Suppressions = []sarifSuppression{{"external", "accepted", a.dismissal}}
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
