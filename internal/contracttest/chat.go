package contracttest

import (
	"encoding/json"
	"fmt"
	"io"
)

func parseChat(body []byte) (Request, error) {
	var in struct {
		Model  string `json:"model"`
		Effort string `json:"reasoning_effort"`
		Tools  []struct {
			Function tool `json:"function"`
		} `json:"tools"`
		Messages []struct {
			Role    string  `json:"role"`
			Content content `json:"content"`
		} `json:"messages"`
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, err
	}
	req := Request{Model: in.Model, Effort: in.Effort}
	for _, t := range in.Tools {
		req.Tools = append(req.Tools, t.Function.Name)
	}
	for _, message := range in.Messages {
		if message.Role == "tool" {
			req.ToolResults = append(req.ToolResults, message.Content.text())
		} else {
			req.Text += message.Content.text()
		}
	}
	return req, nil
}

func streamChat(w io.Writer, req Request, reply Reply) {
	turn := len(req.ToolResults)
	chunk := func(format string, args ...any) {
		fmt.Fprintf(w, `data: {"id":"chat_%d","object":"chat.completion.chunk","created":1,"model":%s,%s}`+"\n\n",
			turn, quote(req.Model), fmt.Sprintf(format, args...))
	}
	chunk(`"choices":[{"index":0,"delta":{"role":"assistant","content":%s}}]`, quote(reply.Text))
	finish := "stop"
	if call := reply.Call; call != nil {
		finish = "tool_calls"
		chunk(`"choices":[{"index":0,"delta":{"tool_calls":[`+
			`{"index":0,"id":"call_%d","type":"function","function":{"name":%s,"arguments":%s}}]}}]`,
			turn, quote(call.Name), quote(call.Input))
	}
	if reply.CutOff {
		finish = "length"
	}
	chunk(`"choices":[{"index":0,"delta":{},"finish_reason":%q}],"usage":{"prompt_tokens":%d,`+
		`"prompt_tokens_details":{"cached_tokens":%d},"completion_tokens":%d,"total_tokens":%d}`,
		finish, InputTokens, CachedTokens, OutputTokens, InputTokens+OutputTokens)
	fmt.Fprint(w, "data: [DONE]\n\n")
}
