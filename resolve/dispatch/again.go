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

const (
	againHeading = "You have answered this once, as follows, but your verdict was not clear."
	againRule    = "Answer again. If you have a condition or a doubt, it is no PASS. End with the bare verdict, on a line of its own: " +
		"`GATE: PASS`, `GATE: REVISE` or `GATE: BLOCKED`."
	againFindingsRule = "Answer again, with that JSON object alone. If you have a condition or a doubt, it is no PASS."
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
		attempts = append(attempts, p.attempt(ctx, p.askAgain(job, last.Answer), again))
	}
	return attempts
}

// mayAskAgain reports whether an unclear answer is followed by a second question. A writer would do its work twice.
func mayAskAgain(d resolve.Decision, job provider.Job) bool {
	return job.NeedsVerdict && (!writes(d) || d.ExecutionRole == resolve.ExecutionExternalReviewer)
}

// askAgain returns the job that follows an unclear answer. It quotes less of that answer, until the provider takes it.
func (p *panel) askAgain(job provider.Job, answer string) provider.Job {
	const longestQuote = 128 << 10
	rule := againRule
	if job.FailOn != "" {
		rule = againFindingsRule
	}
	task := strings.TrimSuffix(job.Prompt, "\n")
	job.Commit, job.Strict = "", false
	for room := longestQuote; ; room /= 2 {
		job.Prompt = prompt.Join(task, againHeading, markdown.Fenced("", withoutMiddle(answer, room)), rule) + "\n"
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
