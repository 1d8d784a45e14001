package finding

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/answer"
	"github.com/agentsmode/agents-mode/internal/jsonsrc"
	"github.com/agentsmode/agents-mode/internal/lazy"
)

// Schema is the JSON Schema of the object that a reviewer is asked for. Every
// field is required and no other is allowed, as the APIs' strict modes demand.
const Schema = `{"type":"object","additionalProperties":false,"required":["verdict","summary","findings"],"properties":{` +
	`"verdict":{"type":"string","enum":["PASS","REVISE","BLOCKED"]},"summary":{"type":"string"},` +
	`"findings":{"type":"array","items":{"type":"object","additionalProperties":false,` +
	`"required":["severity","file","line","endLine","title","body"],"properties":{` +
	`"severity":{"type":"string","enum":["critical","high","medium","low"]},"file":{"type":["string","null"]},` +
	`"line":{"type":["integer","null"]},"endLine":{"type":["integer","null"]},` +
	`"title":{"type":"string"},"body":{"type":"string"}}}}}}`

// Report is the object that a reviewer is asked for.
type Report struct {
	// Verdict is the word as it was written.
	Verdict  string `json:"verdict"`
	Summary  string `json:"summary"`
	Findings []Note `json:"findings"`
}

// Parse reads a reviewer's object. It takes slips that leave no doubt, such as a line
// number in quotes. Beside an error it returns what it could read, so that no objection is lost.
func Parse(object []byte) (Report, error) {
	fields, err := members(object)
	r := Report{Verdict: text(fields["verdict"]), Summary: text(fields["summary"]), Findings: []Note{}}
	problems := []error{err}
	if r.Verdict == "" {
		problems = append(problems, errors.New("it has no verdict"))
	}
	var items []json.RawMessage
	if json.Unmarshal(fields["findings"], &items) != nil {
		problems = append(problems, errors.New("it has no list of findings"))
	}
	for i, item := range items {
		note, err := parseNote(item)
		if err != nil {
			problems = append(problems, fmt.Errorf("finding %d: %w", i+1, err))
		}
		r.Findings = append(r.Findings, note)
	}
	for m := range jsonsrc.Members(object) {
		if mayHoldFindings(m) {
			problems = append(problems, fmt.Errorf("its field %.40q may hold more findings", m.Name))
		}
	}
	return r, cmp.Or(problems...)
}

var (
	wordOfName   = lazy.Regexp(`[A-Z]?[a-z]+\d*|[A-Z]+\d*`)
	findingsKeys = lazy.Regexp(`(?i)"(?:severity|verdict|findings)"\s*:`)
)

// mayHoldFindings reports whether a field that was not asked for may say that something is wrong: it holds
// a part of a report, or is a list with a name such as "blockers", "high" or "filesSkipped".
func mayHoldFindings(m jsonsrc.Member) bool {
	words := wordOfName().FindAllString(m.Name, -1)
	if strings.EqualFold(strings.Join(words, ""), "findings") {
		return false
	}
	var list []json.RawMessage
	_ = json.Unmarshal(m.Value, &list) // anything else has no items
	namesSeverity := slices.ContainsFunc(words, func(word string) bool { return answer.SeverityOf(word) != "" })
	namesFault := namesSeverity || answer.HasHint(strings.Join(words, " "))
	return len(list) > 0 && namesFault || findingsKeys().Match(m.Value)
}

// members returns an object's values by their names in lower case. Of a name that comes twice, it keeps the first.
func members(object []byte) (map[string]json.RawMessage, error) {
	fields := map[string]json.RawMessage{}
	if !json.Valid(object) || bytes.TrimSpace(object)[0] != '{' {
		return fields, errors.New("it is no JSON object")
	}
	var repeated error
	for m := range jsonsrc.Members(object) {
		name := strings.ToLower(strings.ReplaceAll(m.Name, "_", ""))
		if _, twice := fields[name]; twice {
			repeated = fmt.Errorf("it has %.40q twice", name)
		} else {
			fields[name] = m.Value
		}
	}
	return fields, repeated
}

// parseNote takes a severity that it does not know for medium, beside the error.
func parseNote(item json.RawMessage) (Note, error) {
	fields, err := members(item)
	n := Note{
		File: firstText(fields, "file", "path"), Title: text(fields["title"]),
		Body: firstText(fields, "body", "description", "message", "details", "explanation"),
	}
	first, last, _ := strings.Cut(spelling(fields["line"]), "-")
	n.Line = number(first)
	if n.Line > 0 {
		n.EndLine = max(n.Line, number(last), number(spelling(fields["endline"])))
	}
	if n.Title == "" && n.Body == "" {
		n.Body = spelling(item)
		err = cmp.Or(err, errors.New("it has no title"))
	}
	if n.Title == "" {
		n.Title, _, _ = strings.Cut(n.Body, "\n")
	}
	word := text(fields["severity"])
	n.Severity = agentsmode.Severity(answer.SeverityOf(word))
	if n.Severity == "" {
		err = cmp.Or(err, fmt.Errorf("%.40q is no severity", strings.ToLower(word)))
		n.Severity = agentsmode.SeverityMedium
	}
	return n, err
}

// text returns a JSON string's value, or "" for anything else.
func text(value json.RawMessage) string {
	var s string
	_ = json.Unmarshal(value, &s)
	return strings.TrimSpace(s)
}

// firstText returns the text of the first of the fields that has one.
func firstText(fields map[string]json.RawMessage, names ...string) (found string) {
	for _, name := range names {
		found = cmp.Or(found, text(fields[name]))
	}
	return found
}

// spelling returns a JSON string's value, or anything else as it is written.
func spelling(value json.RawMessage) string { return cmp.Or(text(value), string(value)) }

// number returns a line's number, or 0 for anything else.
func number(spelled string) int {
	n, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimSpace(spelled), ".0"), 10, 32)
	if err != nil || n < 0 {
		return 0
	}
	return int(n)
}
