package provider

import (
	"cmp"
	"strings"
)

// readText reads the output of a wrapper or of a user's adapter, which is the answer itself.
func readText(stdout string) reply { return reply{answer: stdout} }

func readGemini(stdout string) reply {
	var result struct {
		Response *string
		Error    *struct {
			Type, Message string
			Code          int
		}
		Stats struct {
			Models map[string]struct {
				Tokens struct{ Prompt, Candidates int }
			}
		}
	}
	var r reply
	switch decode(lastJSON(stdout), &result); {
	case result.Error != nil && result.Error.Type == "INVALID_STREAM" && strings.Contains(result.Error.Message, "empty response"):
		// An empty answer, and no failure of the CLI.
	case result.Error != nil:
		r.failure = withStatus(cmp.Or(result.Error.Message, result.Error.Type, "it reported an error"), result.Error.Code)
	case result.Response != nil:
		r.answer = *result.Response
	default:
		r.garbled = strings.TrimSpace(stdout) != ""
	}
	for _, model := range result.Stats.Models {
		r.tokens.Input += model.Tokens.Prompt
		r.tokens.Output += model.Tokens.Candidates
	}
	return r
}

// readOpenCode reads JSON Lines. The answer is the text of the last step that had any.
func readOpenCode(stdout string) reply {
	type event struct {
		Type string
		Part struct {
			Text   string
			Tokens Tokens
		}
		Error struct {
			Name string
			Data struct {
				Message    string
				StatusCode int
			}
		}
	}
	r, newStep := reply{garbled: strings.TrimSpace(stdout) != ""}, false
	for e := range jsonLines[event](stdout) {
		switch r.garbled = r.garbled && e.Type == ""; e.Type {
		case "step_start":
			newStep = true
		case "text":
			if newStep {
				r.answer, newStep = "", false
			}
			r.answer += e.Part.Text + "\n"
		case "step_finish":
			r.tokens.Input += e.Part.Tokens.Input
			r.tokens.Output += e.Part.Tokens.Output
		case "error":
			r.failure = withStatus(cmp.Or(e.Error.Data.Message, e.Error.Name, "it reported an error"), e.Error.Data.StatusCode)
		}
	}
	return r
}
