package adapter_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/agentsmode/agents-mode/internal/adapter"
)

// reading is what a reader made of some output.
type reading struct {
	Messages, Tools, Denied []string
	Unfinished, CutOff      bool
	Failure, Retrying       adapter.Complaint
	Usage                   adapter.Usage
	Model                   string
}

func read(d *adapter.Descriptor, output string) (got reading, told []string) {
	reply := adapter.Reply{
		OnText: func(text string) { told = append(told, text) },
		OnTool: func(tool, subject string) { got.Tools = append(got.Tools, tool+" "+subject) },
	}
	for values := json.NewDecoder(strings.NewReader(output)); ; {
		var value json.RawMessage
		if values.Decode(&value) != nil {
			break
		}
		d.Read(value, &reply)
	}
	got.Messages, got.Denied = reply.Messages, reply.Denied
	got.Unfinished, got.CutOff = !reply.Complete, reply.CutOff
	got.Failure, got.Retrying = reply.Failure, reply.Retrying
	got.Usage, got.Model = reply.Usage, reply.Model
	return got, told
}

var oneRequest = adapter.Usage{Input: 10_003, Cached: 10_000, Output: 7}

// copilotTurn wraps events in a turn.
func copilotTurn(events string) string {
	return `{"type":"assistant.turn_start","data":{"turnId":"0"}}` + events + `{"type":"assistant.turn_end","data":{}}`
}

const (
	copilotPiece  = `{"type":"assistant.message_delta","data":{"deltaContent":"It le"}}`
	copilotPieces = copilotPiece + `{"type":"assistant.message_delta","data":{"deltaContent":"aks."}}`
	copilotDone   = `{"type":"assistant.message_delta","data":{"deltaContent":"Done."}}
		{"type":"assistant.message","data":{"model":"m","content":"Done.","toolRequests":[]}}`
	copilotViews = `{"type":"assistant.message","data":{"model":"m","content":""}}
		{"type":"tool.execution_start","data":{"toolCallId":"c1","toolName":"view","arguments":{"path":"/p/a"}}}`
	copilotResult = `{"type":"result","exitCode":0,"usage":{"premiumRequests":0}}`
	copilot429    = `{"type":"model.call_failure","data":{"statusCode":429,"errorMessage":"No.",
		"errorType":"insufficient_quota"}}`
)

// samples have the shapes that the pinned CLIs printed against a mock, cut down to the fields that matter.
// Gemini's and Qwen's were not captured, and follow their readers. The first word of a name is the provider.
var samples = map[string]struct {
	output string
	want   reading
}{
	"codex works": {
		`{"type":"turn.started"}
		{"type":"item.started","item":{"type":"command_execution","command":"cat a",
			"exit_code":null,"status":"in_progress"}}
		{"type":"item.completed","item":{"type":"command_execution","command":"cat a","status":"completed"}}
		{"type":"item.started","item":{"type":"file_change","changes":[{"path":"/p/b"}],"status":"in_progress"}}
		{"type":"item.completed","item":{"type":"file_change","changes":[{"path":"/p/b"}],"status":"completed"}}
		{"type":"item.completed","item":{"type":"agent_message","text":"Done."}}
		{"type":"turn.completed","usage":{"input_tokens":10003,"cached_input_tokens":10000,"output_tokens":7}}`,
		reading{Messages: []string{"Done."}, Tools: []string{"shell cat a", "apply_patch /p/b"}, Usage: oneRequest},
	},
	"codex is cut off": {
		`{"type":"item.completed","item":{"type":"agent_message","text":"It le"}}
		{"type":"turn.failed","error":{"message":"Incomplete response returned, reason: max_output_tokens"}}`,
		reading{
			Messages: []string{"It le"}, Unfinished: true, CutOff: true,
			Failure: adapter.Complaint{Message: "Incomplete response returned, reason: max_output_tokens"},
		},
	},
	"claude works": {
		`{"type":"assistant","message":{"model":"opus-5","content":[
			{"type":"tool_use","name":"Write","input":{"file_path":"/a"}}]},"parent_tool_use_id":null}
		{"type":"assistant","message":{"model":"opus-5","content":[{"type":"text","text":"Done."}]}}
		{"type":"result","subtype":"success","result":"Done.","stop_reason":"end_turn","total_cost_usd":0.002,
			"usage":{"input_tokens":3,"cache_read_input_tokens":10000,"output_tokens":7},
			"modelUsage":{"opus-5":{"inputTokens":3,"outputTokens":7,"cacheReadInputTokens":10000}},
			"permission_denials":[{"tool_name":"Write"}],"api_error_status":null}`,
		reading{
			Messages: []string{"Done."}, Tools: []string{"Write /a"}, Denied: []string{"Write"}, Model: "opus-5",
			Usage: adapter.Usage{Input: 10_003, Cached: 10_000, Output: 7, CostUSD: 0.002},
		},
	},
	"claude is refused": {
		`{"type":"system","subtype":"api_retry","error_status":429,"error":"rate_limit"}
		{"type":"assistant","message":{"model":"<synthetic>","content":[{"type":"text","text":"API Error: No."}]}}
		{"type":"result","subtype":"success","is_error":true,"result":"API Error: No.","stop_reason":"stop_sequence",
			"api_error_status":429,"api_error_type":"rate_limit_error","modelUsage":{}}`,
		reading{
			Failure:  adapter.Complaint{Message: "API Error: No.", Type: "rate_limit_error", Status: 429},
			Retrying: adapter.Complaint{Message: "the API refused it", Status: 429},
		},
	},
	"qwen counts cached tokens as input": {
		`{"type":"result","result":"Done.",
			"usage":{"input_tokens":10003,"cache_read_input_tokens":10000,"output_tokens":7}}`,
		reading{Messages: []string{"Done."}, Usage: oneRequest},
	},
	"gemini answers": {
		`{"response":"Done.",
			"stats":{"models":{"m":{"tokens":{"prompt":10003,"cached":10000,"candidates":5,"thoughts":2}}}}}`,
		reading{Messages: []string{"Done."}, Usage: oneRequest, Model: "m"},
	},

	"opencode works": {
		`{"type":"step_start","part":{}}
		{"type":"tool_use","part":{"tool":"read","state":{"status":"completed","input":{"filePath":"/p/a"}}}}
		{"type":"step_finish","part":{"reason":"tool-calls","cost":0.25,
			"tokens":{"input":3,"output":5,"reasoning":2,"cache":{"write":0,"read":10000}}}}
		{"type":"text","part":{"synthetic":true,"text":"Continue if you have next steps."}}
		{"type":"step_start","part":{}}
		{"type":"text","part":{"text":"Done."}}
		{"type":"step_finish","part":{"reason":"stop","cost":0.25,"tokens":{"input":3,"cache":{"write":4}}}}`,
		reading{
			Messages: []string{"Done."}, Tools: []string{"read /p/a"},
			Usage: adapter.Usage{Input: 10_010, Cached: 10_000, Output: 7, CostUSD: 0.5},
		},
	},
	"opencode stops at a refusal": {
		`{"type":"tool_use","part":{"tool":"edit","state":{"input":{"filePath":"/a"},
			"error":"EACCES: permission denied"}}}
		{"type":"tool_use","part":{"tool":"write","state":{"status":"error","input":{"filePath":"/b"},
			"error":"The user rejected permission to use this specific tool call."}}}
		{"type":"step_finish","part":{"reason":"tool-calls"}}`,
		reading{Tools: []string{"edit /a", "write /b"}, Denied: []string{"write"}, CutOff: true},
	},
	"opencode is cut off": {
		`{"type":"text","part":{"text":"It le"}} {"type":"step_finish","part":{"reason":"length"}}`,
		reading{Messages: []string{"It le"}, CutOff: true},
	},
	"opencode is refused": {
		`{"type":"error","error":{"name":"APIError","data":{"message":"No.","statusCode":429,
			"responseBody":"{\"error\": {\"type\": \"insufficient_quota\"}}"}}}`,
		reading{Unfinished: true, Failure: adapter.Complaint{Message: "No.", Type: "insufficient_quota", Status: 429}},
	},
	"opencode answers without the prompt, which did not fit": {
		`{"type":"error","error":{"name":"ContextOverflowError","data":{"message":"No."}}}
		{"type":"text","part":{"text":"Done."}} {"type":"step_finish","part":{"reason":"stop"}}`,
		reading{
			Messages: []string{"Done."},
			Failure:  adapter.Complaint{Message: "No.", Type: "context_length_exceeded"},
		},
	},

	"copilot works": {
		copilotTurn(copilotViews) + copilotTurn(copilotDone) + copilotResult + `{"modelMetrics":{"m":{"usage":
			{"inputTokens":10003,"outputTokens":7,"cacheReadTokens":10000,"reasoningTokens":2}}}}`,
		reading{Messages: []string{"Done."}, Tools: []string{"view /p/a"}, Model: "m", Usage: oneRequest},
	},
	"copilot is denied": {
		copilotTurn(copilotViews+`
			{"type":"tool.execution_start","data":{"toolCallId":"c2","toolName":"create","arguments":{"path":"/b"}}}
			{"type":"tool.execution_complete","data":{"toolCallId":"c1","success":false,"error":{"code":"failure"}}}
			{"type":"tool.execution_complete","data":{"toolCallId":"c2","success":false,"error":{"code":"denied"}}}`,
		) + copilotResult,
		reading{Tools: []string{"view /p/a", "create /b"}, Denied: []string{"create"}, Model: "m"},
	},
	"copilot has a subagent": {
		copilotTurn(copilotDone+`{"type":"assistant.turn_start","agentId":"a"}
			{"type":"assistant.message_delta","agentId":"a","data":{"deltaContent":"GATE: PASS"}}
			{"type":"assistant.message","agentId":"a","data":{"model":"small","content":"GATE: PASS"}}
			{"type":"assistant.turn_end","agentId":"a"}`) + copilotResult,
		reading{Messages: []string{"Done."}, Model: "m"},
	},
	"copilot is cut off, and goes on": {
		copilotTurn(copilotPieces) + copilotTurn(copilotDone) + copilotResult,
		reading{Messages: []string{"It leaks.", "Done."}, CutOff: true, Model: "m"},
	},
	"copilot is cut off, and goes back to work": {
		copilotTurn(copilotPieces) + copilotTurn(copilotViews) + copilotTurn(copilotDone) + copilotResult,
		reading{Messages: []string{"It leaks.", "Done."}, Tools: []string{"view /p/a"}, Model: "m"},
	},
	"copilot retries": {
		copilotTurn(copilotPiece+copilot429+copilotDone) + copilotResult,
		reading{Messages: []string{"Done."}, Model: "m"},
	},
	"copilot gives up": {
		copilotTurn(copilotPiece+copilot429) +
			`{"type":"session.error","data":{"errorType":"rate_limit","message":"Failed.","statusCode":429}}` +
			copilotResult,
		reading{
			Failure:  adapter.Complaint{Message: "Failed.", Type: "insufficient_quota", Status: 429},
			Retrying: adapter.Complaint{Message: "No.", Type: "insufficient_quota", Status: 429},
		},
	},
	"copilot refuses a long prompt": {
		`{"type":"session.error","data":{"errorType":"query","message":"Request exceeds the model's prompt budget"}}` +
			copilotResult,
		reading{Failure: adapter.Complaint{
			Message: "Request exceeds the model's prompt budget", Type: "context_length_exceeded",
		}},
	},
	"copilot is stopped": {
		copilotTurn(copilotDone),
		reading{Messages: []string{"Done."}, Unfinished: true, Model: "m"},
	},
}

func TestEachReaderOnItsCLIsOutput(t *testing.T) {
	for name, sample := range samples {
		t.Run(name, func(t *testing.T) {
			got, told := read(adapter.Find(strings.Fields(name)[0]), sample.output)
			if diff := cmp.Diff(sample.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if !slices.Equal(told, got.Messages) {
				t.Errorf("it told of %q", told)
			}
		})
	}
}

const openCodeModels = `Some chatter.
mock/m
{
  "id": "m",
  "variants": {
    "low": {
      "reasoningEffort": "low"
    },
    "high": {}
  }
}
mock/team/plain
{
  "variants": {}
}
`

func TestCatalogs(t *testing.T) {
	openCode := []adapter.Model{{Name: "mock/m", Efforts: []string{"high", "low"}}, {Name: "mock/team/plain"}}
	for _, c := range []struct {
		provider, output string
		want             []adapter.Model
	}{
		{"opencode", openCodeModels, openCode},
		{"opencode", strings.ReplaceAll(openCodeModels, "\n", "\r\n"), openCode},
		{"opencode", "mock/m\nmock/plain\n", nil},
		{
			"codex", `{"models":[{"slug":"m","service_tiers":[{"id":"priority","name":"Fast"}]}]}`,
			[]adapter.Model{{Name: "m", Tiers: []string{"priority", "fast"}}},
		},
		{"codex", "error: unknown command", nil},
	} {
		got, ok := adapter.Find(c.provider).Catalog.Read(c.output)
		if diff := cmp.Diff(c.want, got, cmpopts.EquateEmpty()); diff != "" || ok != (c.want != nil) {
			t.Errorf("%s read %q: %t (-want +got):\n%s", c.provider, c.output, ok, diff)
		}
	}
}

// Any reader may be given any output, since a user can replace its command.
func FuzzReaders(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.output)
	}
	f.Add(openCodeModels)
	f.Fuzz(func(t *testing.T, output string) {
		for _, d := range adapter.All {
			got, told := read(d, output)
			for _, message := range got.Messages {
				if message == "" || !slices.Contains(told, message) {
					t.Errorf("%s kept %q, and told of %q", d.Name, message, told)
				}
			}
			if got.Failure != (adapter.Complaint{}) && got.Failure.Message == "" {
				t.Errorf("%s has a failure with no message: %+v", d.Name, got.Failure)
			}
			if d.Catalog != nil {
				if models, ok := d.Catalog.Read(output); !ok && len(models) > 0 {
					t.Errorf("%s found %v in what is no catalog", d.Name, models)
				}
			}
		}
	})
}
