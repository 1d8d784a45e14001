package provider

import (
	"cmp"
	"slices"
	"strings"
)

type claudeResult struct {
	Type, Subtype, Result string
	IsError               bool `json:"is_error"`
	Status                int  `json:"api_error_status"`
	Errors                []string
	Error                 struct{ Message string }
	Usage                 usage
	Denials               []struct {
		Tool string `json:"tool_name"`
	} `json:"permission_denials"`
}

// readClaude reads one result object, or a list of messages that ends in one.
func readClaude(stdout string) reply {
	var messages []claudeResult
	if raw := lastJSON(stdout); !decode(raw, &messages) || len(messages) == 0 {
		messages = make([]claudeResult, 1)
		decode(raw, &messages[0])
	}
	result := messages[len(messages)-1]
	if result.Type != "result" && result.Result == "" && !result.IsError {
		return reply{garbled: strings.TrimSpace(stdout) != ""}
	}
	r := reply{answer: result.Result, tokens: result.Usage.tokens()}
	if result.IsError || strings.HasPrefix(result.Subtype, "error") {
		r.answer, r.failure = "", cmp.Or(result.Result, strings.Join(result.Errors, "; "), result.Error.Message, result.Subtype, "it reported an error")
		r.failure = withStatus(r.failure, result.Status)
	}
	for _, denial := range result.Denials {
		if text := "it was denied the tool " + denial.Tool; !slices.Contains(r.deviations, text) {
			r.deviations = append(r.deviations, text)
		}
	}
	return r
}
