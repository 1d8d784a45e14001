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
		attempts = append(attempts, p.attempt(ctx, askAgain(job, last.Answer), again))
	}
	return attempts
}

// mayAskAgain reports whether an unclear answer is followed by a second question. A writer would do its work twice.
func mayAskAgain(d resolve.Decision, job provider.Job) bool {
	return job.NeedsVerdict && (!writes(d) || d.ExecutionRole == resolve.ExecutionExternalReviewer)
}

// askAgain returns the job that follows an unclear answer.
func askAgain(job provider.Job, answer string) provider.Job {
	const longest = 128 << 10 // what is left of Codex's limit beside the largest diff
	if len(answer) > longest {
		answer = textfile.Shorten(answer, longest/2) + strings.ToValidUTF8(answer[len(answer)-longest/2:], "")
	}
	rule := againRule
	if job.FailOn != "" {
		rule = againFindingsRule
	}
	job.Prompt = prompt.Join(strings.TrimSuffix(job.Prompt, "\n"), againHeading, markdown.Fenced("", answer), rule) + "\n"
	job.Commit, job.Strict = "", false
	return job
}
