package plan_test

import (
	"testing"

	"github.com/agentsmode/agents-mode/resolve/plan"
)

func TestTheWordsForDone(t *testing.T) {
	for said, done := range map[string]bool{
		"done": true, "complete": true, "Completed": true, "FINISHED": true, "`complete`": true, "**Complete**.": true,
		"completed (2026-03-02)": true, "✅ Complete": true, "✅ done": true,
		"incomplete": false, "not finished": false, "completely stuck": false, "[x] done": false,
	} {
		p := must(plan.Parse("p", []byte("# Plan\n**Status:** "+said+"\n### 1. a\nStatus: [ ]\n")))
		if (p.Phase == plan.PhaseDone) != done || (len(p.Warnings) == 0) != done {
			t.Errorf("%s: %s, with %v", said, p.Phase, p.Warnings)
		}
	}
}
