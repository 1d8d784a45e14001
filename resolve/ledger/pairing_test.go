package ledger_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/resolve/ledger"
)

func TestIDsAreUniqueAndRunsStillPair(t *testing.T) {
	dir := t.TempDir()
	var ids []string
	add := func(id, provider string, status ledger.State, wantOpen int) {
		t.Helper()
		e, err := ledger.Append(t.Context(), dir, ledger.Event{RunID: id, Role: "qa", ExecutionRole: ledger.ExecutionInternal, Provider: provider, Status: status})
		if err != nil {
			t.Fatal(err)
		}
		ids = append(ids, e.RunID)
		if s, err := ledger.Status(dir); err != nil || len(s.Open) != wantOpen {
			t.Fatalf("after %s: %+v, %v", e.RunID, s.Open, err)
		}
	}
	add("first-run", "", ledger.StatePlanned, 1)
	add("first-run", "", ledger.StateRunning, 1)
	add("first-run~2", "", ledger.StateCancelled, 0)
	add("other-tool-1", "codex", ledger.StateRunning, 1)
	add("other-tool-2", "claude", ledger.StateCancelled, 1)
	add("other-tool-3", "codex", ledger.StateCancelled, 0)
	if diff := cmp.Diff([]string{"first-run", "first-run~2", "first-run~3"}, ids[:3]); diff != "" {
		t.Error(diff)
	}
}

func TestAdviceEndsAConsultantsOutage(t *testing.T) {
	for role, wantClosable := range map[ledger.ExecutionRole]bool{ledger.ExecutionConsultant: true, ledger.ExecutionExternalReviewer: false} {
		dir := t.TempDir()
		for _, e := range []ledger.Event{
			{Status: ledger.StateBlocked, Gate: ledger.GateBlockedDependency},
			{Status: ledger.StateCompleted, Gate: ledger.GateAdvisory, Artifact: ledger.FileName, Evidence: []ledger.Evidence{{Kind: ledger.EvidenceLog, Ref: "memo"}}},
		} {
			e.Role, e.ExecutionRole = "adviser", role
			if _, err := ledger.Append(t.Context(), dir, e); err != nil {
				t.Fatal(err)
			}
		}
		if s, err := ledger.Status(dir); err != nil || s.Closable != wantClosable {
			t.Errorf("%s: %+v, %v", role, s, err)
		}
	}
}
