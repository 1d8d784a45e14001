package review

import (
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contract"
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
		ID    agentsmode.Lane `json:"id"`
		Short sarifText       `json:"shortDescription"`
		Full  sarifText       `json:"fullDescription"`
		Help  sarifText       `json:"help"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID        agentsmode.Lane    `json:"ruleId"`
		Level         level              `json:"level"`
		Message       sarifText          `json:"message"`
		Locations     []sarifLocation    `json:"locations"`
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
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

// SARIF returns the findings as a SARIF 2.1.0 log, with a rule for each lane and paths from the top of the repository.
// GitHub wants a place for each result, so one that has none stands at the start of a changed file.
func (r Result) SARIF() []byte {
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver.Name, run.Tool.Driver.Rules = "agentsmode", []sarifRule{}
	run.Invocations[0].ExecutionSuccessful = !r.Outage
	run.Properties.Gate = r.Gate
	var lanes []agentsmode.Lane
	for _, l := range r.Lanes {
		lanes = append(lanes, l.Lane)
	}
	for _, a := range r.annotations() {
		if a.file == "" {
			a.file = path.Join(r.Folder, r.someFile())
		}
		run.Results, lanes = append(run.Results, a.sarif()), append(lanes, a.lane)
	}
	for i, lane := range lanes {
		if slices.Index(lanes, lane) == i {
			run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, ruleOf(lane))
		}
	}
	const schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	data, _ := json.MarshalIndent(sarifLog{schema, "2.1.0", []sarifRun{run}}, "", "  ") // it is plain data
	return append(data, '\n')
}

func ruleOf(lane agentsmode.Lane) sarifRule {
	return sarifRule{
		ID:    lane,
		Short: sarifText{"A finding on " + string(lane)},
		Full:  sarifText{"A model that reviewed the change on the lane " + string(lane) + " reported this, or the lane has no verdict."},
		Help:  sarifText{"Mend it and review again, or answer it with `agentsmode review dispute` or `agentsmode review dismiss`."},
	}
}

// someFile returns a changed file if the result names one, and else the team's policy.
func (r Result) someFile() string {
	for _, p := range r.Parts {
		if len(p.Files) > 0 {
			return p.Files[0]
		}
	}
	for _, l := range r.Lanes {
		if l.Required != nil {
			return l.Required.Path
		}
	}
	return contract.FileName
}

func (a annotation) sarif() sarifResult {
	result := sarifResult{RuleID: a.lane, Level: a.level, BaselineState: "unchanged"}
	result.Fingerprints = map[string]string{"finding/v1": a.id, "primaryLocationLineHash": a.id + ":1"} // GitHub reads only the second
	if a.isNew {
		result.BaselineState = "new"
	}
	if a.dismissal != "" {
		result.Suppressions = []sarifSuppression{{"external", "accepted", a.dismissal}}
	}
	// In a message, "[text](target)" is a link.
	result.Message.Text = strings.ReplaceAll(a.title+"\n\n"+a.text, "](", `\](`)
	var location sarifLocation
	location.Physical.Artifact.URI = (&url.URL{Path: a.file}).String()
	location.Physical.Region.StartLine, location.Physical.Region.EndLine = max(a.line, 1), max(a.endLine, a.line, 1)
	result.Locations = []sarifLocation{location}
	return result
}
