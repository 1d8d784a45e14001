package main

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/agentsmode/agents-mode/resolve/provider"
)

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type chatRequest struct {
	Model    string    `json:"model"`
	Messages []message `json:"messages"`
}

type chatResponse struct {
	Choices []struct {
		Message      message `json:"message"`
		FinishReason string  `json:"finish_reason"`
	} `json:"choices"`
}

// chat returns a provider that asks an OpenAI-compatible endpoint.
func chat(url string) provider.Func {
	return func(ctx context.Context, job provider.Job) provider.Record {
		body, _ := json.Marshal(chatRequest{job.Route.Model, []message{{"user", job.Prompt}}}) // it is plain data
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, url+"/chat/completions", bytes.NewReader(body))
		if err != nil {
			return provider.Record{Outcome: provider.OutcomeFailed, Detail: err.Error()}
		}
		req.Header.Set("Content-Type", "application/json")
		res, err := http.DefaultClient.Do(req)
		if err != nil {
			return provider.Record{Outcome: provider.OutcomeFailed, Detail: err.Error()}
		}
		defer res.Body.Close() //nolint:errcheck // it was only read
		if res.StatusCode == http.StatusTooManyRequests {
			wait, _ := time.ParseDuration(res.Header.Get("Retry-After") + "s") // zero leaves it to the library
			return provider.Record{Outcome: provider.OutcomeRateLimited, Detail: res.Status, RetryAfter: wait}
		}

		var answer chatResponse
		err = json.NewDecoder(res.Body).Decode(&answer)
		if err != nil || len(answer.Choices) == 0 {
			return provider.Record{Outcome: provider.OutcomeFailed, Detail: "no answer, with the status " + res.Status}
		}
		choice := answer.Choices[0]
		return provider.Record{Outcome: provider.OutcomeOK, Answer: choice.Message.Content, CutOff: choice.FinishReason != "stop"}
	}
}
