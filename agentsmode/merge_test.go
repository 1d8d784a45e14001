package agentsmode_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

func twoLayers(t *testing.T, high, low string) *agentsmode.Config {
	t.Helper()
	return mustNew(t, "codex",
		agentsmode.Layer{Rank: "global", Path: "low", Data: []byte(low)},
		agentsmode.Layer{Rank: "local", Path: "high", Data: []byte(high)})
}

func TestMapsMergeLeafByLeaf(t *testing.T) {
	cfg := twoLayers(t, `
externalPriorityProfiles: {mine: {z.b: [codex]}, bare: {}}
externalOpinionCounts: {review.security: 3}
routing: {MID: {effort: low}}
`, `
externalPriorityProfiles: {mine: {z.b: [claude, codex], z.a: [claude]}}
externalOpinionCounts: {review.security: 2, review.pre-pr: 2}
routing: {MID: {model: m, effort: high}}
`)
	equal(t, "values", values{
		"externalPriorityProfiles.bare":         "{}",
		"externalPriorityProfiles.mine.z.a":     "claude",
		"externalPriorityProfiles.mine.z.b":     "codex",
		"externalOpinionCounts.review.security": "3",
		"externalOpinionCounts.review.pre-pr":   "2",
		"routing.MID.model":                     "m",
		"routing.MID.effort":                    "low",
	}, setValues(cfg))
	equal(t, "profiles", []agentsmode.Profile{"balanced", "quality-first", "bare", "mine"}, cfg.Profiles())
	equal(t, "own lanes", []agentsmode.Lane{"z.a", "z.b"}, cfg.Lanes()[12:])
	equal(t, "leaves", []agentsmode.Leaf{
		{Key: "routing.MID.model", Value: "m", Source: agentsmode.Source{Rank: "global", Path: "low", Line: 4}},
		{Key: "routing.MID.effort", Value: "low", Source: agentsmode.Source{Rank: "local", Path: "high", Line: 4}},
	}, cfg.Leaves("Routing.mid"))
}

func TestNullIsUnset(t *testing.T) {
	for _, null := range []string{"", "null", "~", "NULL", "# nothing", "!!null"} {
		high := strings.ReplaceAll("mcpMode: ?\nexternalOpinionCounts:\n  a: ?\nrouting: ?\nteam: ?\n", "?", null)
		cfg := twoLayers(t, high, "mcpMode: force\nexternalOpinionCounts: {a: 2}\nteam: x\n")
		equal(t, null, values{"mcpMode": "force", "externalOpinionCounts.a": "2"}, setValues(cfg))
		equal(t, null, "low:1", cfg.Origin("mcp_mode").Place())
		equal(t, null, values{"team": `"x"`}, unknownValues(cfg))
	}
}

func TestDisablingReserveLeavesShippedOrdersWhole(t *testing.T) {
	cfg := twoLayers(t, "reserveResolver: claude-sonnet",
		"reserveResolver: disabled\nexternalPriorityProfiles: {balanced: {review.security: [claude, codex]}}")
	leaf, _ := cfg.Lookup("externalPriorityProfiles.balanced.review.security")
	equal(t, "order", "claude, codex, reserve", leaf.Value)
	equal(t, "steps", nil, places(cfg.Migrations()))
}

func TestDigestFollowsValuesOnly(t *testing.T) {
	digest := mustRead(t, "mcpMode: force").Digest()
	equal(t, "from other layers", digest, twoLayers(t, "team: x", "MCP_MODE: Force").Digest())
	if mustRead(t, "").Digest() == digest {
		t.Error("another value has the same digest")
	}
}

func TestUnknownKeys(t *testing.T) {
	cfg := twoLayers(t, "team: {a: 1, l: [x]}\nn: 12345678901234567890123\n", "team: {a: 2, b: true, l: [y, z]}\nv: '1'\n")
	equal(t, "values", values{"team": `{"a":1,"l":["x"],"b":true}`, "n": "12345678901234567890123", "v": `"1"`}, unknownValues(cfg))
	equal(t, "origin", "high:1", cfg.Origin("team").Place())
	equal(t, "warnings", nil, places(cfg.Warnings()))
}

func TestDottedKeyInAFileSetsNothing(t *testing.T) {
	cfg := mustRead(t, "routing.MID.model: --unchecked\n")
	if leaf, ok := cfg.Lookup("routing.MID.model"); ok {
		t.Errorf("got %+v", leaf)
	}
	equal(t, "unknown", values{"routing.MID.model": `"--unchecked"`}, unknownValues(cfg))
}

func TestWarnings(t *testing.T) {
	for _, c := range []struct{ text, place, remedy string }{
		{"delegatoinMode: force", "1:1 unknown-key", `did you mean "delegationMode"`},
		{"externalOpinionCounts.review.security: 2", "1:1 unknown-key", "indent"},
		{"review.security: 2", "1:1 unknown-key", "this is a lane"},
		{"externalOpinionCounts:\n  review.securty: 2", "2:3 unknown-lane", `did you mean "review.security"`},
		{"externalCodexProfile: gpt-5.3-codex-spark", "1:23 risky-value", "externalOverflowLanes"},
		{"reserveResolver: wrapper:/opt/x", "1:18 risky-value", "PATH"},
		{"externalPriorityProfiles:\n balanced:\n  review.security: [codex, claude]", "3:3 shipped-order", "mine.review.security '[codex, claude]'"},
	} {
		warnings := mustRead(t, c.text).Warnings()
		equal(t, c.text, []string{c.place}, places(warnings))
		if !strings.Contains(warnings.Error(), c.remedy) {
			t.Errorf("%q is not in: %v", c.remedy, warnings)
		}
	}
	equal(t, "an absolute wrapper at home", nil, places(twoLayers(t, "", "reserveResolver: wrapper:/opt/x").Warnings()))
}

func TestTypedLayers(t *testing.T) {
	first := agentsmode.Settings{PreferExternalWorker: agentsmode.ToggleOff, ExternalOverflowLanes: []agentsmode.Lane{}}
	cfg := mustNew(t, "claude",
		agentsmode.Layer{Settings: first},
		agentsmode.Layer{Settings: agentsmode.Settings{PreferExternalWorker: agentsmode.ToggleOn, MCPMode: "FORCE"}})
	equal(t, "values", values{"preferExternalWorker": "false", "mcpMode": "force", "externalOverflowLanes": "[]"}, setValues(cfg))
	equal(t, "origin", "program", cfg.Origin("mcpMode").Place())

	cfg.Settings().ExternalPriorityProfiles["balanced"]["review.security"][0] = "changed"
	equal(t, "after changing a copy", "claude", cfg.Settings().ExternalPriorityProfiles["balanced"]["review.security"][0])

	for _, c := range []struct {
		layer agentsmode.Layer
		code  diag.Code
	}{
		{agentsmode.Layer{Settings: agentsmode.Settings{MCPMode: agentsmode.ModeManual}}, diag.CodeInvalidValue},
		{agentsmode.Layer{Settings: agentsmode.Settings{ExternalOpinionCounts: map[agentsmode.Lane]int{"a": 0}}}, diag.CodeInvalidValue},
		{agentsmode.Layer{Settings: first, Data: []byte("a: 1")}, diag.CodeBadRequest},
		{agentsmode.Layer{Rank: agentsmode.RankDefaults}, diag.CodeBadRequest},
	} {
		if _, err := agentsmode.New("claude", c.layer); !errors.Is(err, c.code) {
			t.Errorf("want %s, got %v", c.code, err)
		}
	}
}
