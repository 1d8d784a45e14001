package provider

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/lazy"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// cause is the kind of a failure. Outcomes are coarser.
type cause uint8

const (
	causeUnknown cause = iota
	causeLimit         // a limit that will reset
	causeCredit        // one that takes money
	causeSignIn
	causeTooLong
	causeServer
)

func (c cause) transient() bool { return c == causeLimit || c == causeServer }

// sign is something in an error's text that shows its kind.
type sign struct {
	cause   cause
	pattern func() *regexp.Regexp
}

// pattern ignores letter case.
func pattern(expression string) func() *regexp.Regexp {
	return lazy.Regexp(`(?i)` + expression)
}

var (
	// A status counts only where it is given as one: a bare 429 may be a line number.
	httpStatus = pattern(`(?:^|\s)\(([45]\d\d)\)|(?:status(?:_?code)?|error|code|http(?:/[\d.]+)?)\W{1,4}([45]\d\d)\b|` +
		`\b([45]\d\d) (?:unauthori|forbidden|payment req|too many req|internal server|bad gateway|service unavail|gateway time)`)

	errorTypes = []sign{
		{causeCredit, pattern(`\b(?:insufficient_quota|billing_error|billing_not_active|billing_hard_limit_reached|usage_not_included)\b`)},
		{causeTooLong, pattern(`\b(?:context_length_exceeded|request_too_large|string_above_max_length)\b`)},
		{causeLimit, pattern(`\b(?:usage_limit_reached|rate_limit_error|rate_limit_exceeded|resource_exhausted)\b`)},
		{causeSignIn, pattern(`\b(?:authentication_error|permission_error|invalid_api_key|token_expired)\b`)},
		{causeServer, pattern(`\b(?:overloaded_error|server_error|server_is_overloaded)\b`)},
	}

	// plainWords leave no doubt, so they also count beside a status that says little, such as 400.
	plainWords = []sign{
		{causeTooLong, pattern(`(?:prompt|input|request|message) (?:is |was )?too (?:long|large)|context (?:window|length)|` +
			`input (?:token count .{0,20})?exceeds the max`)},
		{causeCredit, pattern(`credit balance|(?:out of|no|not enough|insufficient|requires more) (?:\w+ )?(?:credits?|funds|balance)\b|` +
			`payment required|billing details|spend(?:ing)? (?:limit|cap)|exceeded your current quota|\bbudget\b|` +
			`(?:usage|allocation|account|access) (?:has been|is) (?:disabled|required|suspended)`)},
		{causeLimit, pattern(`(?:hit|reached) your .{0,40}(?:usage|rate|session|weekly|daily|monthly|hour|opus|sonnet|haiku|fable).{0,20}limit|` +
			`hit your limit|\busage limit|out of (?:extra )?usage|\b(?:\d+-hour|session|weekly|daily|monthly|opus|sonnet) limit (?:reached|exceeded)|` +
			`\blimit (?:reached|exceeded)\W+resets\b`)},
		{causeSignIn, pattern(`(?:invalid|incorrect|missing|expired)[ _-](?:x-)?api[ _-]?key|api key (?:is )?(?:not valid|invalid|expired)|` +
			`missing environment variable\W+\w+_key|not (?:logged|signed) in|(?:sign|log) ?in again|run /login|token (?:has |is )?(?:expired|been revoked|could not be refreshed)`)},
	}

	looseWords = []sign{
		{causeUnknown, pattern(`\b(?:disk|storage|inode|file ?system) quota|\bEDQUOT\b`)},
		{causeCredit, pattern(`\bquota (?:\w+ ){0,2}(?:exceeded|exhausted|reached)|(?:exceeded|exhausted|out of) (?:\w+ ){0,3}quota\b`)},
		{causeLimit, pattern(`\brate[ -]?limit(?:ed|s)?(?:$|[^\w./:]|[.:](?:\s|$))|too many requests|resource (?:has been )?exhausted`)},
		{causeSignIn, pattern(`\bunauthori[sz]ed\b|not authenticated|no authentication information|authentication[ _](?:error|failed|required)|failed to authenticate|auth method`)},
		{causeServer, pattern(`\boverloaded\b|high demand|at capacity|internal server error|bad gateway|service (?:is )?(?:temporarily )?unavailable|` +
			`gateway time-?out|request timed out`)},
	}

	// unknownModel only chooses the remedy of a failure that is of no other kind.
	unknownModel = pattern(`model_?not_?(?:found|supported)|issue with the selected model|cannot use this model|` +
		`\b(?:unknown|invalid|unsupported|no such) model\b|\bmodels?[ /:]+(?:\S+ )?(?:from --model flag )?` +
		`(?:is |was |has been )?(?:not (?:found|supported|available)|does not exist|no longer|deprecated|retired)`)

	willReset = pattern(`\bresets?\b|resets_|(?:try again|retry) (?:in|at|on|after)\b|\bper (?:minute|hour|day)\b`)
)

const shortenIt = "the prompt is too long for the model: shorten it, or review a smaller change"

// spell joins an error's message, type and HTTP status, in a form that classify knows.
func spell(c adapter.Complaint) string {
	const longest = 480 // so that the type and the status fit in a record's detail
	text := c.Message
	if len(text) > longest {
		text = textfile.Shorten(text, max(strings.LastIndexByte(text[:longest], ' '), 0)) // half a secret would escape redaction
	}
	if c.Type != "" && !strings.Contains(text, c.Type) {
		text += " [" + c.Type + "]"
	}
	if mark := fmt.Sprintf("(%d)", c.Status); c.Status != 0 && !strings.HasSuffix(text, mark) {
		text += " " + mark
	}
	return text
}

// classify names the failure that a CLI's error text describes: by its status
// and its error type first, and by its words last. It is never given an answer.
func classify(text string) cause {
	status := lastStatus(text)
	byType := firstSign(errorTypes, text)
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return causeSignIn
	case status == http.StatusPaymentRequired || byType == causeCredit:
		return causeCredit
	case status == http.StatusRequestEntityTooLarge:
		return causeTooLong
	}
	byWords := firstSign(plainWords, text)
	if status >= http.StatusInternalServerError || status == http.StatusRequestTimeout {
		// A proxy may pass on a refusal as its own error.
		if byWords == causeSignIn || byWords == causeCredit {
			return byWords
		}
		return causeServer
	}
	if status == 0 && byWords == causeUnknown {
		byWords = firstSign(looseWords, text)
	}
	if byWords == causeCredit && willReset().MatchString(text) {
		byWords = causeLimit
	}
	// APIs also answer 429 where waiting will not help.
	limited := status == http.StatusTooManyRequests || byType == causeLimit
	switch {
	case limited && (byWords == causeCredit || byWords == causeTooLong):
		return byWords
	case limited:
		return causeLimit
	default:
		return cmp.Or(byType, byWords)
	}
}

// lastStatus returns the last HTTP status in text, or 0. Earlier ones were retried.
func lastStatus(text string) int {
	status := 0
	for _, match := range httpStatus().FindAllStringSubmatch(text, -1) {
		status, _ = strconv.Atoi(cmp.Or(match[1:]...)) // it is three digits
	}
	return status
}

func firstSign(signs []sign, text string) cause {
	for _, s := range signs {
		if s.pattern().MatchString(text) {
			return s.cause
		}
	}
	return causeUnknown
}
