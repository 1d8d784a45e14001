package provider_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// The shapes are those that the real CLIs printed against a mock, cut down to
// the fields that matter. Cursor's and OpenCode's follow descriptions of them.
func TestWhatTheCLIsPrint(t *testing.T) {
	codexSays := func(text string) string {
		return `{"type":"turn.started"}` + "\n" + `{"type":"item.completed","item":{"type":"agent_message","text":"` + text + `"}}` + "\n" +
			`{"type":"turn.completed","usage":{"input_tokens":0,"output_tokens":0}}` + "\n"
	}
	codexFails := func(message string) string {
		return `{"type":"error","message":"` + message + `"}` + "\n" + `{"type":"turn.failed","error":{"message":"` + message + `"}}` + "\n"
	}
	claudeFails := func(status, text string) string {
		return `{"is_error":true,"subtype":"success","api_error_status":` + status + `,"result":"` + text + `","type":"result"}`
	}
	qwenFails := func(message string) string {
		return `[{"type":"system","subtype":"init"},{"type":"result","subtype":"error_during_execution","is_error":true,"error":{"message":"` + message + `"}}]`
	}
	for name, c := range map[string]struct {
		provider       agentsmode.Provider
		commit         string
		stdout, stderr string
		exit           int
		outcome        provider.Outcome
		verdict        resolve.Verdict
		tokens         provider.Tokens
	}{
		"codex 401":        {provider: "codex", stdout: codexFails("unexpected status 401 Unauthorized: No."), exit: 1, outcome: provider.OutcomeNotAuthenticated},
		"codex 429":        {provider: "codex", stdout: codexFails("exceeded retry limit, last status: 429 Too Many Requests"), exit: 1, outcome: provider.OutcomeRateLimited},
		"codex plan limit": {provider: "codex", stdout: codexFails("You’ve hit your usage limit."), exit: 1, outcome: provider.OutcomeRateLimited},
		"codex reconnects": {
			provider: "codex", stdout: `{"type":"error","message":"Reconnecting... 1/5 (unexpected status 401)"}` + "\n" + codexSays("GATE: PASS"),
			outcome: provider.OutcomeOK, verdict: resolve.VerdictPass,
		},
		"codex review, clean": {provider: "codex", commit: "abc", stdout: codexSays(`Sound.\nGATE: PASS`), outcome: provider.OutcomeOK, verdict: resolve.VerdictPass},
		"codex review, a finding": {
			provider: "codex", commit: "abc", stdout: codexSays(`GATE: PASS\n\nReview comment:\n\n- [P1] Divides by zero — a.py:1-1`),
			outcome: provider.OutcomeOK, verdict: resolve.VerdictRevise,
		},
		"codex review, prose":   {provider: "codex", commit: "abc", stdout: codexSays("I cannot read it."), outcome: provider.OutcomeNoVerdict},
		"codex review, silence": {provider: "codex", commit: "abc", stdout: codexSays("Review was interrupted. Please re-run /review"), outcome: provider.OutcomeEmpty},

		"claude 401":       {provider: "claude", stdout: claudeFails("401", "Failed to authenticate. API Error: 401 No."), exit: 1, outcome: provider.OutcomeNotAuthenticated},
		"claude 429":       {provider: "claude", stdout: claudeFails("429", "API Error: Request rejected (429) · No."), exit: 1, outcome: provider.OutcomeRateLimited},
		"claude no credit": {provider: "claude", stdout: claudeFails("400", "Credit balance is too low"), exit: 1, outcome: provider.OutcomeRateLimited},
		"claude 400":       {provider: "claude", stdout: claudeFails("400", `API Error: 400 No.\nGATE: PASS`), exit: 1, outcome: provider.OutcomeFailed},

		"gemini answers": {
			provider: "gemini", stdout: "{\n  \"response\": \"GATE: PASS\",\n  \"stats\": {\"models\": {\"m\": {\"tokens\": {\"prompt\": 120, \"candidates\": 7}}}}\n}",
			outcome: provider.OutcomeOK, verdict: resolve.VerdictPass, tokens: provider.Tokens{Input: 120, Output: 7},
		},
		"gemini 401":   {provider: "gemini", stderr: "{\n  \"error\": {\n    \"type\": \"Error\",\n    \"message\": \"No.\",\n    \"code\": 401\n  }\n}", exit: 145, outcome: provider.OutcomeNotAuthenticated},
		"gemini empty": {provider: "gemini", stdout: `{"response":"","error":{"type":"INVALID_STREAM","message":"It was an empty response."}}`, outcome: provider.OutcomeEmpty},

		"qwen answers": {
			provider: "qwen", stdout: `[{"type":"system"},{"type":"result","subtype":"success","result":"GATE: PASS","usage":{"input_tokens":120,"output_tokens":7}}]`,
			outcome: provider.OutcomeOK, verdict: resolve.VerdictPass, tokens: provider.Tokens{Input: 120, Output: 7},
		},
		"qwen 401":   {provider: "qwen", stdout: qwenFails("[API Error: 401 No.]"), exit: 1, outcome: provider.OutcomeNotAuthenticated},
		"qwen empty": {provider: "qwen", stdout: qwenFails("[API Error: Model stream ended with empty response text.]"), exit: 1, outcome: provider.OutcomeFailed},

		"cursor answers": {provider: "cursor", stdout: `{"type":"result","subtype":"success","is_error":false,"result":"GATE: REVISE"}`, outcome: provider.OutcomeOK, verdict: resolve.VerdictRevise},
		"cursor's usage": {
			provider: "cursor", outcome: provider.OutcomeOK, verdict: resolve.VerdictPass, tokens: provider.Tokens{Input: 125, Output: 7, Cached: 100},
			stdout: `{"type":"result","result":"GATE: PASS","usage":{"inputTokens":20,"outputTokens":7,"cacheReadTokens":100,"cacheWriteTokens":5}}`,
		},
		"opencode answers": {
			provider: "opencode", stdout: `{"type":"step_start"}` + "\n" + `{"type":"text","part":{"text":"GATE: PASS"}}` + "\n" + `{"type":"step_finish","part":{"reason":"stop","tokens":{"input":120,"output":7}}}`,
			outcome: provider.OutcomeOK, verdict: resolve.VerdictPass, tokens: provider.Tokens{Input: 120, Output: 7},
		},
		"opencode is cut off": {
			provider: "opencode", stdout: `{"type":"text","part":{"text":"GATE: PASS"}}` + "\n" + `{"type":"step_finish","part":{"reason":"length"}}`,
			outcome: provider.OutcomeNoVerdict,
		},
		"opencode objects, then goes on": {
			provider: "opencode", outcome: provider.OutcomeOK, verdict: resolve.VerdictRevise,
			stdout: `{"type":"text","part":{"text":"GATE: REVISE"}}` + "\n" + `{"type":"step_start"}` + "\n" +
				`{"type":"text","part":{"text":"That is all."}}` + "\n" + `{"type":"step_finish","part":{"reason":"stop"}}`,
		},
		"claude is cut off": {provider: "claude", stdout: `{"type":"result","stop_reason":"max_tokens","result":"GATE: PASS"}`, outcome: provider.OutcomeNoVerdict},
		"claude's subagent": {
			provider: "claude", outcome: provider.OutcomeOK, verdict: resolve.VerdictPass,
			stdout: `{"type":"assistant","parent_tool_use_id":"t","message":{"content":[{"type":"text","text":"GATE: REVISE"}]}}` + "\n" +
				`{"type":"result","result":"GATE: PASS"}`,
		},
		"claude objects, then fails": {
			provider: "claude", exit: 1, outcome: provider.OutcomeOK, verdict: resolve.VerdictRevise,
			stdout: `{"type":"assistant","message":{"content":[{"type":"text","text":"GATE: REVISE"}]}}` + "\n" + claudeFails("500", "No."),
		},
		"claude's result is torn": {provider: "claude", stdout: `{"type":"result","result":"A leak.\nGATE: REVISE`, outcome: provider.OutcomeOK, verdict: resolve.VerdictRevise},
		"codex review, incorrect": {
			provider: "codex", commit: "abc", stdout: codexSays(`{\"findings\":[],\"overall_correctness\":\"patch is incorrect\"}`),
			outcome: provider.OutcomeOK, verdict: resolve.VerdictRevise,
		},
		"opencode 401": {provider: "opencode", stdout: `{"type":"error","error":{"name":"APIError","data":{"message":"No.","statusCode":401}}}`, outcome: provider.OutcomeNotAuthenticated},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			command := map[agentsmode.Provider]string{"cursor": "cursor-agent"}[c.provider]
			if command == "" {
				command = string(c.provider)
			}
			w.Script(command, fmt.Sprintf("%sprintf %%s %s >&2\nexit %d", standin.Print(c.stdout), standin.Quote(c.stderr), c.exit))
			job := provider.Job{Route: readOnly(c.provider), Prompt: "Review it.", NeedsVerdict: true, Commit: c.commit}
			r := provider.Run(t.Context(), w.config(), job, w.opts)
			if diff := cmp.Diff([]any{c.outcome, c.verdict, c.tokens}, []any{r.Outcome, r.Verdict, r.Tokens}); diff != "" {
				t.Errorf("%s (-want +got):\n%s", r.Detail, diff)
			}
		})
	}
}
