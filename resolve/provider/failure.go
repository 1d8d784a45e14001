package provider

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

var failurePatterns = sync.OnceValue(func() map[Outcome]*regexp.Regexp {
	// A status counts only where it is given as one: a bare 429 may be a line number.
	status := func(code string) string {
		return `\(` + code + `\)|(?:status|error|code|http(?:/[\d.]+)?)\W{1,4}` + code + `\b`
	}
	return map[Outcome]*regexp.Regexp{
		OutcomeRateLimited: regexp.MustCompile(`(?i)hit your .{0,40}limit|usage limit|rate[ _-]?limit|quota|credit balance is too low|too many requests|resource.exhausted|` + status("429")),
		OutcomeNotAuthenticated: regexp.MustCompile(`(?i)unauthori[sz]ed|(?:invalid|incorrect|missing)[ _-](?:x-)?api[ _-]?key|api key not valid|not (?:logged|signed) in|not authenticated|` +
			`authentication[ _](?:error|failed|required)|failed to authenticate|run /login|auth method|` + status("401")),
	}
})

// withStatus adds an HTTP status, if there is one, in a form that classify knows.
func withStatus(message string, status int) string {
	if mark := fmt.Sprintf("(%d)", status); status != 0 && !strings.Contains(message, mark) {
		return message + " " + mark
	}
	return message
}

// classify names the failure that a CLI's error text describes. It is never given an answer.
func classify(text string) Outcome {
	for _, outcome := range []Outcome{OutcomeRateLimited, OutcomeNotAuthenticated} {
		if failurePatterns()[outcome].MatchString(text) {
			return outcome
		}
	}
	return OutcomeFailed
}
