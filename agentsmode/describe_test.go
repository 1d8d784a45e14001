package agentsmode_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

func ExampleConfig_Describe() {
	cfg, err := agentsmode.New(agentsmode.HostClaude, agentsmode.Layer{
		Rank: agentsmode.RankLocal, Path: "team.yaml", Data: []byte("externalOpinionCounts: {review.security: 2}"),
	})
	if err != nil {
		log.Fatal(err)
	}
	d, err := cfg.Describe("externalOpinionCounts.review.security")
	if err != nil {
		log.Fatal(err)
	}
	for _, leaf := range d.Leaves {
		fmt.Println(leaf.Key, "is", leaf.Value, "from", leaf.Place())
	}
	fmt.Println(string(d.Values))
	// Output:
	// externalOpinionCounts.review.security is 2 from team.yaml:1
	// {"externalOpinionCounts":{"review.security":2}}
}

const describedFile = "mcpMode: force\nexternalOpinionCounts: {review.security: 2}\nzebra: {a: [1]}\nacme: true\n"

func mustDescribe(t *testing.T, text, key string) agentsmode.Description {
	t.Helper()
	d, err := mustRead(t, text).Describe(key)
	if err != nil {
		t.Fatalf("%q: %v", key, err)
	}
	return d
}

func TestDescribeNarrowsToOneKey(t *testing.T) {
	const count = "externalOpinionCounts.review.security"
	for _, c := range []struct{ asked, key, values, value string }{
		{"mcpMode", "mcpMode", `{"mcpMode":"force"}`, `"force"`},
		{"mcp_mode", "mcpMode", `{"mcpMode":"force"}`, `"force"`},
		{count, count, `{"externalOpinionCounts":{"review.security":2}}`, `2`},
		{"zebra", "zebra.a", `{}`, `[1]`},
	} {
		d := mustDescribe(t, describedFile, c.asked)
		if len(d.Leaves) != 1 || len(d.Sources) != 1+len(d.Unknown) {
			t.Fatalf("%s: leaves %v, sources %v", c.asked, d.Leaves, d.Sources)
		}
		equal(t, "key", c.key, d.Leaves[0].Key)
		equal(t, "file", "f.yaml", d.Sources[c.key].Path)
		equal(t, "values", c.values, string(d.Values))
		equal(t, "value", c.value, string(d.Value(c.key)))
		equal(t, "another key's value", "", string(d.Value("acme")))
	}
}

func TestDescribeListsUnknownKeysLast(t *testing.T) {
	d := mustDescribe(t, describedFile, "")
	ours := mustRead(t, describedFile).Leaves("")
	equal(t, "our leaves", ours, d.Leaves[:len(d.Leaves)-2])
	equal(t, "the others", []string{"acme", "zebra.a"}, []string{d.Leaves[len(ours)].Key, d.Leaves[len(ours)+1].Key})
	equal(t, "what mcpMode shadows", agentsmode.RankDefaults, d.Sources["mcpMode"].Shadows[0].Rank)
}

func TestDescribeTellsAnUnsetKeyFromAWrongOne(t *testing.T) {
	const unset = "externalOpinionCounts.review.licenses"
	d := mustDescribe(t, describedFile, unset)
	if len(d.Leaves) > 0 || d.Value(unset) != nil {
		t.Errorf("an unset key has %v and %s", d.Leaves, d.Value(unset))
	}
	if _, err := mustRead(t, describedFile).Describe("mcpMood"); !errors.Is(err, diag.CodeUnknownKey) {
		t.Errorf("a wrong key gave %v", err)
	}
}

func TestADescriptionSurvivesJSON(t *testing.T) {
	want := mustDescribe(t, describedFile+"mcpMood: auto\n", "")
	if len(want.Diagnostics) == 0 {
		t.Error("no warning of the mistyped key")
	}
	data, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var got agentsmode.Description
	if err := json.Unmarshal(data, &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
