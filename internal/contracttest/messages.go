package contracttest

import (
	"encoding/json"
	"fmt"
)

func parseMessages(body []byte) (Request, error) {
	var in struct {
		Model        string  `json:"model"`
		System       content `json:"system"`
		OutputConfig struct {
			Effort string `json:"effort"`
		} `json:"output_config"`
		Tools    []tool `json:"tools"`
		Messages []struct {
			Content content `json:"content"`
		} `json:"messages"`
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, err
	}
	req := Request{Model: in.Model, Effort: in.OutputConfig.Effort, Text: in.System.text(), Tools: toolNames(in.Tools)}
	for _, message := range in.Messages {
		req.Text += message.Content.text()
		for _, p := range message.Content {
			if p.Type == "tool_result" {
				req.ToolResults = append(req.ToolResults, p.Content.text())
			}
		}
	}
	return req, nil
}

func messagesEvents(req Request, reply Reply) []event {
	turn := len(req.ToolResults)
	events := []event{{"message_start", fmt.Sprintf(
		`,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[],`+
			`"usage":{"input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":0}}`,
		turn, quote(req.Model), InputTokens-CachedTokens, CachedTokens)}}
	blocks := 0
	addBlock := func(block, delta string) {
		index := fmt.Sprintf(`,"index":%d`, blocks)
		blocks++
		events = append(events,
			event{"content_block_start", index + `,"content_block":` + block},
			event{"content_block_delta", index + `,"delta":` + delta},
			event{"content_block_stop", index})
	}
	stop := "end_turn"
	if reply.Text != "" || reply.Call == nil {
		addBlock(`{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%s}`, quote(reply.Text)))
	}
	if call := reply.Call; call != nil {
		stop = "tool_use"
		addBlock(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%s,"input":{}}`, turn, quote(call.Name)),
			fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, quote(call.Input)))
	}
	if reply.CutOff {
		stop = "max_tokens"
	}
	return append(events,
		event{"message_delta", fmt.Sprintf(`,"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, stop, OutputTokens)},
		event{"message_stop", ""})
}
