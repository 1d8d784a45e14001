package main

import (
	"bufio"
	"context"
	"net/http"
	"strings"

	"github.com/agentsmode/agents-mode/resolve/provider"
)

// overHTTP returns a provider that posts the prompt as plain text, and reads the answer line by line.
func overHTTP(url string) provider.Func {
	return func(ctx context.Context, job provider.Job) provider.Record {
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(job.Prompt))
		if err != nil {
			return provider.Record{Outcome: provider.OutcomeFailed, Detail: err.Error()}
		}
		req.Header.Set("X-Model", job.Route.Model)
		res, err := http.DefaultClient.Do(req)
		if err != nil {
			return provider.Record{Outcome: provider.OutcomeFailed, Detail: err.Error()}
		}
		defer res.Body.Close() //nolint:errcheck // it was only read
		switch res.StatusCode {
		case http.StatusOK:
		case http.StatusTooManyRequests:
			return provider.Record{Outcome: provider.OutcomeRateLimited, Detail: res.Status}
		default:
			return provider.Record{Outcome: provider.OutcomeFailed, Detail: res.Status}
		}

		var answer strings.Builder
		lines := bufio.NewScanner(res.Body)
		for lines.Scan() {
			job.Notify(provider.Activity{Text: lines.Text()})
			answer.WriteString(lines.Text() + "\n")
		}
		return provider.Record{Outcome: provider.OutcomeOK, Answer: answer.String(), CutOff: lines.Err() != nil}
	}
}
