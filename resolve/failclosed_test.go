package resolve_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
)

func TestAnUnknownVerdictBlocks(t *testing.T) {
	d := resolve.Decision{Status: resolve.StatusExternal, Opinions: 1}
	if g := d.Gate([]resolve.Opinion{{Candidate: "codex", Verdict: "PASS"}, {Candidate: "reserve", Verdict: "revise"}}); g.Verdict != resolve.VerdictBlocked {
		t.Errorf("got %+v", g)
	}
}

func TestAMisspeltUnavailableCandidateIsRefused(t *testing.T) {
	facts := resolve.Facts{Unavailable: map[agentsmode.Candidate]string{"Codex": "down"}}
	if _, err := resolve.Decide(tuned(t, "claude", ""), resolve.Request{Lane: agentsmode.LanePrePRReview}, facts); !errors.Is(err, diag.CodeBadRequest) {
		t.Errorf("got %v", err)
	}
}

func TestALiteralHasNoNullList(t *testing.T) {
	if data, err := json.Marshal(resolve.Decision{}); err != nil || strings.Contains(string(data), "null") {
		t.Errorf("got %s, %v", data, err)
	}
}
