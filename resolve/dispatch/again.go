package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/agentsmode/agents-mode/internal/markdown"
	"github.com/agentsmode/agents-mode/internal/prompt"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// The second question is about the form of an answer, and leans to no verdict.
const (
	againHeading      = "You have answered this once, as follows. That answer could not be used, and the record says why: "
	againOpening      = "Answer again, and give the verdict that you mean, whichever it is. "
	againRule         = againOpening + "End with the bare verdict, on a line of its own: `GATE: PASS`, `GATE: REVISE` or `GATE: BLOCKED`."
	againFindingsRule = againOpening + "Give that JSON object alone."
	againTitles       = "That answer listed these findings. Keep each among the findings, under the same title and with the severity " +
		"that you mean, or else repeat its title in the summary and say why it does not stand."
)

// serve runs one route: once, again on its fallback model after a usage limit, and again after an unclear answer.
func (p *panel) serve(ctx context.Context, job provider.Job, first Attempt) []Attempt {
	last := p.attempt(ctx, job, first)
	attempts := []Attempt{last}
	if route := job.Route; last.Outcome == provider.OutcomeRateLimited && route.FallbackModel != "" {
		job.Route.Model, job.Route.FallbackModel = route.FallbackModel, ""
		retry := first
		retry.Deviations = []string{
			fmt.Sprintf("ran on %s, after %s hit a usage limit", route.FallbackModel, cmp.Or(route.Model, "the default model")),
		}
		last = p.attempt(ctx, job, retry)
		attempts = append(attempts, last)
	}
	if last.Outcome == provider.OutcomeNoVerdict && mayAskAgain(p.decision, job) {
		again := first
		again.AskedAgain = true
		attempts = append(attempts, p.attempt(ctx, p.askAgain(job, last.Record), again))
	}
	return attempts
}

// mayAskAgain reports whether an unclear answer is followed by a second question. A writer would do its work twice.
func mayAskAgain(d resolve.Decision, job provider.Job) bool {
	return job.NeedsVerdict && (!writes(d) || d.ExecutionRole == resolve.ExecutionExternalReviewer)
}

// askAgain returns the job that follows an unclear answer. It quotes less of that answer, until the provider takes it.
func (p *panel) askAgain(job provider.Job, unclear provider.Record) provider.Job {
	const longestQuote, longestReason = 128 << 10, 160
	task := strings.TrimSuffix(job.Prompt, "\n")
	heading := againHeading + textfile.Shorten(cmp.Or(unclear.Detail, "its verdict was not clear"), longestReason) + "."
	rule, titles := againRule, ""
	if job.FailOn != "" {
		rule = againFindingsRule
		job.Earlier = unclear.Findings
	}
	for _, n := range job.Earlier {
		titles += fmt.Sprintf("%s (%s)\n", n.Title, n.Severity)
	}
	job.Commit, job.Strict = "", false
	for room := longestQuote; ; room /= 2 {
		quoted := markdown.Fenced("", withoutMiddle(unclear.Answer, room))
		if titles != "" {
			quoted = prompt.Join(quoted, againTitles, prompt.Quote(titles, room))
		}
		job.Prompt = prompt.Join(task, heading, quoted, rule) + "\n"
		if room == 0 || p.runner.checkLength(job) == nil {
			return job
		}
	}
}

// withoutMiddle keeps length bytes of text, from its two ends.
func withoutMiddle(text string, length int) string {
	if len(text) <= length {
		return text
	}
	return textfile.Shorten(text, length/2) + strings.ToValidUTF8(text[len(text)-length/2:], "")
}
