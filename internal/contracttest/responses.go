package contracttest

import (
	"encoding/json"
	"fmt"
	"strings"
)

func parseResponses(body []byte) (Request, error) {
	var in struct {
		Model        string `json:"model"`
		ServiceTier  string `json:"service_tier"`
		Instructions string `json:"instructions"`
		Reasoning    struct {
			Effort string `json:"effort"`
		} `json:"reasoning"`
		Tools []tool `json:"tools"`
		Input []struct {
			Type    string  `json:"type"`
			Content content `json:"content"`
			Output  content `json:"output"`
			Tools   []tool  `json:"tools"`
		} `json:"input"`
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, err
	}
	req := Request{
		Model: in.Model, Effort: in.Reasoning.Effort, ServiceTier: in.ServiceTier,
		Text: in.Instructions + "\n", Tools: toolNames(in.Tools),
	}
	for _, item := range in.Input {
		req.Text += item.Content.text()
		req.Tools = append(req.Tools, toolNames(item.Tools)...)
		if strings.HasSuffix(item.Type, "_call_output") {
			req.ToolResults = append(req.ToolResults, item.Output.text())
		}
	}
	return req, nil
}

func responsesEvents(req Request, reply Reply) []event {
	turn := len(req.ToolResults)
	events := []event{{"response.created", `,"response":{"id":"resp_1"}`}}
	if reply.Text != "" || reply.Call == nil {
		events = append(events, event{"response.output_item.done", fmt.Sprintf(
			`,"item":{"type":"message","id":"msg_%d","role":"assistant","content":[{"type":"output_text","text":%s}]}`,
			turn, quote(reply.Text))})
	}
	if call := reply.Call; call != nil {
		kind, field := "function_call", "arguments"
		if call.Freeform {
			kind, field = "custom_tool_call", "input"
		}
		name := quote(call.Name)
		if call.Namespace != "" {
			name += `,"namespace":` + quote(call.Namespace)
		}
		events = append(events, event{"response.output_item.done", fmt.Sprintf(
			`,"item":{"type":%q,"call_id":"call_%d","name":%s,%q:%s}`, kind, turn, name, field, quote(call.Input))})
	}
	if reply.CutOff {
		return append(events, event{"response.incomplete", `,"response":{"id":"resp_1","incomplete_details":{"reason":"max_output_tokens"}}`})
	}
	return append(events, event{"response.completed", fmt.Sprintf(
		`,"response":{"id":"resp_1","usage":{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d},`+
			`"output_tokens":%d,"total_tokens":%d}}`,
		InputTokens, CachedTokens, OutputTokens, InputTokens+OutputTokens)})
}
