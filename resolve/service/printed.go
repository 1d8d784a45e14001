package service

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/jsonsrc"
	"github.com/agentsmode/agents-mode/internal/lazy"
)

// printed is the last result in an executor's answer, well formed or not.
type printed struct {
	text  string
	fault string // why it cannot count, if reading text would not show that
	rest  string // the Markdown that follows it
	// agrees says that every status in it is a PASS.
	agrees bool
}

var (
	// cutOpening is an answer that ends before an object's first value.
	cutOpening = lazy.Regexp(`(?:(?:^|\n)[ \t]*\{|\{\s*` + quote + `\w+` + quote + `?\s*:?)[\s\x60]*$`)

	// An object is a value if a key or a list stands before it, or the rest of an object or a list after it.
	valueBefore = lazy.Regexp(`(?:[{,]\s*` + quote + `[\w -]+` + quote + `\s*:|\{\s*\w+\s*:|\[|[}\]]\s*,)\s*$`)
	valueAfter  = lazy.Regexp(`^[ \t,]*(?:\r?\n[ \t]*)?[}\]]|^\s*,\s*(?:\{|` + quote + `[\w -]+` + quote + `\s*:)`)

	// exampleLead is a quotation mark on an object's line, or a sentence that offers the object as an example.
	exampleLead = lazy.Regexp(`(?i)(?:\n[ \t]*>[^\n]*|\b(?:example|template|would|e\.g\.)[^.\n]*\s*(?:\x60{3}\w*\s*)?)$`)
)

// lastResult finds the last result in an answer, whatever prose or code is around it.
// It goes by the last trace of one, so that a malformed result cannot make way for an earlier one.
// With anyStatus, every object that has a status in words is a result.
func lastResult(answer string, anyStatus bool) (last printed, found bool) {
	answer = strings.TrimSpace(answer[max(0, len(answer)-maxFileSize):])
	objects, cutAt := findObjects(answer)
	traces := findTraces(answer)
	for _, o := range objects {
		if anyStatus && hasStatus(answer[o.Start:o.End]) {
			traces = append(traces, trace{offset: o.Start})
		}
	}
	if cutAt >= 0 {
		traces = append(traces, trace{offset: cutAt})
	}
	if len(traces) == 0 {
		return printed{}, false
	}
	slices.SortStableFunc(traces, func(a, b trace) int { return a.offset - b.offset })
	offset := traces[len(traces)-1].offset
	i := slices.IndexFunc(objects, func(o jsonsrc.Span) bool { return o.Holds(offset) })
	if i < 0 {
		return brokenResult(answer, objects, traces), true
	}
	return wholeResult(answer, objects[:i+1], traces), true
}

// findObjects returns the valid JSON objects that are part of no other, and where one is cut off by the end, or -1.
func findObjects(answer string) (objects []jsonsrc.Span, cutAt int) {
	objects, cutAt = jsonsrc.Find(answer, jsonsrc.Objects())
	if cutAt >= 0 {
		return objects, cutAt
	}
	if at := cutOpening().FindStringIndex(answer); at != nil {
		return objects, at[0] + strings.IndexByte(answer[at[0]:], '{')
	}
	return objects, -1
}

func hasStatus(object string) bool {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(object), &fields) // it is valid
	return fields["status"] != nil && json.Unmarshal(fields["status"], new(float64)) != nil
}

// sinceResult returns where the last of the objects that holds a trace ends, and the traces from there on.
func sinceResult(objects []jsonsrc.Span, traces []trace) (int, []trace) {
	from := func(offset int) []trace {
		i, _ := slices.BinarySearchFunc(traces, offset, func(t trace, offset int) int { return t.offset - offset })
		return traces[i:]
	}
	for _, o := range slices.Backward(objects) {
		if later := from(o.End); len(later) < len(from(o.Start)) {
			return o.End, later
		}
	}
	return 0, traces
}

// brokenResult describes a last result that is not JSON.
func brokenResult(answer string, objects []jsonsrc.Span, traces []trace) printed {
	since, traces := sinceResult(objects, traces)
	first := traces[0].offset
	start := first
	if brace := strings.LastIndexByte(answer[since:first+1], '{'); brace >= 0 {
		start = since + brace
	}
	last := printed{text: answer[start:], rest: answer[start:], agrees: allPass(traces)}
	if answer[start] != '{' || slices.ContainsFunc(objects, func(o jsonsrc.Span) bool { return o.Start == start }) {
		last.fault = "its last word on the status is no JSON object"
	}
	return last
}

// wholeResult describes the last of the objects, which is valid JSON but may not stand by itself.
func wholeResult(answer string, objects []jsonsrc.Span, traces []trace) printed {
	o := objects[len(objects)-1]
	before, after := answer[:o.Start], answer[o.End:]
	last := printed{text: answer[o.Start:o.End], rest: after}
	if strings.Count(before, "```")%2 == 1 {
		last.rest = "```\n" + after // or the end of its fence would start another
	}
	own := slices.IndexFunc(traces, func(t trace) bool { return t.offset >= o.Start })
	_, loose := sinceResult(objects[:len(objects)-1], traces[:own])
	isValue := valueBefore().MatchString(before) || valueAfter().MatchString(after)
	switch {
	case isValue || len(loose) > 0 && encloses(before[loose[0].offset:], after):
		last.fault = "its last result is part of another object or a list"
		last.agrees = allPass(traces)
	case slices.ContainsFunc(traces[:own], trace.objects) && exampleLead().MatchString(before):
		last.fault = "its last result is an example or a quotation, and one before it is no PASS"
	default:
		last.agrees = allPass(traces[own:])
	}
	return last
}

// encloses reports whether a broken result, from its first trace on, is still open around an object.
// One that was given up is not: the object is on a new line, and no brace is left to close afterwards.
func encloses(broken, after string) bool {
	opened := func(text string) int { return strings.Count(text, "{") - strings.Count(text, "}") }
	return opened(broken) > 0 && (!strings.Contains(broken, "\n") || opened(after) < 0)
}
