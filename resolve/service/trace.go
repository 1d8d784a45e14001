package service

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/lazy"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// trace is a place in an answer where the executor gives a field of a result, in whatever spelling.
type trace struct {
	offset int
	status string // as it was written, or "" for another field
}

func (t trace) passes() bool  { return strings.EqualFold(t.status, string(StatusPass)) }
func (t trace) objects() bool { return t.status != "" && !t.passes() }

func allPass(traces []trace) bool {
	return slices.ContainsFunc(traces, trace.passes) && !slices.ContainsFunc(traces, trace.objects)
}

// quote is any quotation mark. It is escaped if the result is inside a JSON string.
const quote = `(?:\\*["'“”„‘’])`

var (
	// member has the groups: what leads up to the key, its quotation mark, the key, and the value's first word.
	member = lazy.Regexp(`(?m)(^|[{,])(?:\s|\\+n)*(` + quote + `?)(\w[\w -]{0,20}?)` + quote +
		`?\s*[:=]\s*` + quote + `?(\w*)`)
	// statusInProse is as in "the status should be BLOCK", "actually, BLOCK", or the line "Status: FAILED".
	statusInProse = lazy.Regexp(`(?im:(?:\b(?:the|my|to|final|real|correct|actual) |^[^\pL\n]*)status[*\x60]*` +
		`(?:[:=]| is| to| should be| must be| should have been)|` +
		`\b(?:actually|correction|make that|this is|(?:this|that|it|my result) (?:should|must) be)[,:]?)` +
		`[*\x60"' ]*(?:really |now |a )?(BLOCK(?:ED)?|FAIL(?:ED)?|NEEDS[_ ]FOUNDER)\b`)
	statusWord = lazy.Regexp(`(?i)^(?:pass(?:ed)?|block(?:ed)?|fail(?:ed|ure)?|needs(?:_?founder)?|revise|incomplete)$`)
	shouted    = lazy.Regexp(`^[A-Z][A-Z_]+$`)
)

// findTraces returns the traces in an answer. A status such as 200 or "ok" is none: code and logs are full of them.
func findTraces(answer string) []trace {
	fields := suggest.Prepare([]string{
		"filesChanged", "checksRun", "residualRisk", "nextAction", "diagnosis", "proposedFix",
	})
	status := suggest.Prepare([]string{"status"})
	var traces []trace
	for _, at := range member().FindAllStringSubmatchIndex(answer, -1) {
		group := func(i int) string { return answer[at[2*i]:at[2*i+1]] }
		key, value := group(3), group(4)
		quoted := group(2) != ""
		inObject := quoted || group(1) == "{"
		_, isField := fields.Match(key)
		_, isStatus := status.Nearest(key)
		isVerdict := slices.Contains([]string{"verdict", "result", "outcome"}, strings.ToLower(key))
		switch {
		case inObject && (isStatus || isVerdict) && statusWord().MatchString(value),
			quoted && isStatus && shouted().MatchString(value) && value != "OK":
			traces = append(traces, trace{at[0], value})
		case inObject && isField:
			traces = append(traces, trace{offset: at[0]})
		}
	}
	for _, at := range statusInProse().FindAllStringSubmatchIndex(answer, -1) {
		traces = append(traces, trace{at[0], answer[at[2]:at[3]]})
	}
	return traces
}
