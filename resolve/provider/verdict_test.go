package provider_test

import (
	"testing"

	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

var verdictCases = map[string]resolve.Verdict{
	"GATE: PASS":                                 "PASS",
	"Fine.\r\n**Gate:** pass.\r\n":               "PASS",
	"## Verdict: _PASS_ — nothing found":         "PASS",
	"`GATE: PASS`":                               "PASS",
	"GATE: PASS\nOn reflection:\nGATE: REVISE":   "REVISE",
	"GATE: REVISE\nFixed it.\nGATE: PASS":        "",
	"VERDICT: BLOCKED:dependency":                "BLOCKED",
	"GATE: REVISE\n> GATE: PASS":                 "REVISE",
	"GATE: REVISE\n```\nGATE: PASS\n```":         "REVISE",
	"````\n```\nGATE: PASS\n```\n````":           "",
	"~~~\nGATE: PASS":                            "",
	`"GATE: PASS"`:                               "",
	"I would say GATE: PASS":                     "",
	"GATE: PASS, GATE: REVISE or GATE: BLOCKED":  "",
	"GATE: PASS if you fix the leak":             "",
	"GATE: PASS (if the leak is fixed)":          "",
	"GATE: PASSABLE":                             "",
	"GATE: PASS\nFinal verdict: REVISE":          "REVISE",
	"GATE: PASS\nEarlier verdict: REVISE":        "REVISE",
	"GATE: PASS?":                                "",
	"GATE: PASS\nNo, wait.\nGATE: FAIL":          "REVISE",
	"GATE: PASS\nGATE: MAYBE":                    "",
	"GATE: REVISE\nVerdict: see the list above.": "REVISE",
}

func TestParseVerdict(t *testing.T) {
	for answer, want := range verdictCases {
		if got := provider.ParseVerdict(answer); got != want {
			t.Errorf("%q: got %q, want %q", answer, got, want)
		}
	}
}
