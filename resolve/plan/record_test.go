package plan

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/internal/git"
)

// A worker may outlive an upgrade. The sample is a record of the first release; never change it.
func TestARecordOfTheFirstReleaseOpensWhole(t *testing.T) {
	const frozen = `{"seed": "IyBQbGFuOiBB", "spawning": "s", "merge": {"target": "refs/heads/main", "base": "b", "tip": "t",
		"commit": "c", "trial": "r", "plan": {"Mode": "100644", "Kind": "blob", "ID": "p"}, "displaced": {"Mode": "100644", "Kind": "blob", "ID": "d"}}}`
	want := record{Seed: []byte("# Plan: A"), Spawning: "s", Merge: &merge{
		Target: "refs/heads/main", Base: "b", Tip: "t", Commit: "c", Trial: "r",
		Plan: git.Entry{Mode: "100644", Kind: "blob", ID: "p"}, Displaced: &git.Entry{Mode: "100644", Kind: "blob", ID: "d"},
	}}
	var got record
	if err := json.Unmarshal([]byte(frozen), &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
