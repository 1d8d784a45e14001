package agentsmode_test

import (
	"runtime"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

func TestVariablesOverrideOneLeafEach(t *testing.T) {
	d := newDisk(t)
	d.write("home/project/.claude/.agents-mode.yaml", "routing:\n  MID: {adapter: codex, model: old, effort: low}\n")
	opts := d.options(agentsmode.HostClaude)
	opts.Env = []string{
		"ROUTING__MID__MODEL=first", "ROUTING__MID__MODEL=new", "ROUTING__MID__ADAPTER=", "ROUTING__NONE__MODEL= ",
		"ROUTING__complex__adapter=Claude-Code", "ROUTING__MID__EFFORT=high", "ROUTING_TABLE=x",
	}
	opts.Override.Routing = map[agentsmode.Tier]agentsmode.TierRoute{"MID": {Effort: "max"}}
	cfg := mustLoad(t, opts)
	equal(t, "values", values{
		"routing.COMPLEX.adapter": "claude", "routing.MID.adapter": "codex", "routing.MID.model": "new", "routing.MID.effort": "max",
	}, setValues(cfg))
	equal(t, "origin", agentsmode.Source{Rank: "env", Path: "ROUTING__MID__MODEL"}, cfg.Origin("routing.MID.model").Source)
}

func TestAVariableSwitchesRoutingOn(t *testing.T) {
	opts := newDisk(t).options(agentsmode.HostClaude)
	t.Setenv("ROUTING__ROUTINE__MODEL", "small")
	equal(t, "with no environment", nil, mustLoad(t, opts).Settings().Routing)
	opts.Env = nil
	equal(t, "with the process's", "small", mustLoad(t, opts).Settings().Routing["ROUTINE"].Model)
	synctest.Test(t, func(t *testing.T) {
		equal(t, "watched", "small", startWatch(t, opts).next().cfg.Settings().Routing["ROUTINE"].Model)
	})
}

func TestABadVariableIsNamed(t *testing.T) {
	for entry, remedy := range map[string]string{
		"ROUTING__HARD__MODEL=m": "COMPLEX", "ROUTING__MID__MODLE=m": "model", "ROUTING__MID__EFFORT=huge": "xhigh",
		"ROUTING__MID__MODEL=-x": "one word", "ROUTING__MID_MODEL=m": "two underscores", "ROUTING__=m": "two underscores",
		"ROUTING____=m": "COMPLEX", "ROUTING__MID__MODEL__X=m": "model", "ROUTING__routine__model=other": "unset one",
	} {
		if remedy == "unset one" && runtime.GOOS == "windows" {
			continue // there the two are one variable
		}
		opts := newDisk(t).options(agentsmode.HostClaude)
		opts.Env = []string{entry, "ROUTING__ROUTINE__MODEL=fine"}
		_, err := agentsmode.Load(opts)
		name, _, _ := strings.Cut(entry, "=")
		if list := diag.From(err); len(list) != 1 || list[0].Path != name || !strings.Contains(list[0].Remedy, remedy) {
			t.Errorf("%s: %v", entry, err)
		}
	}
}

func TestSquadStandsBetweenProjectAndHome(t *testing.T) {
	d := newDisk(t)
	d.write("home/.claude/.agents-mode.yaml", "defaultReasoningEffort: low\n")
	d.write("home/project/.agents-mode.yaml", "agentReasoningEffortOverrides: {a: low}\n")
	d.write("home/project/.squad/config.json", "\uFEFF\r\n{\r\n\"mcpMode\": \"force\",\r\n\"defaultReasoningEffort\":\r\n\"High\",\r\n"+
		"\"agentReasoningEffortOverrides\":\r\n{\"a\": \"max\",\r\n\"B.c\": \"max\"}}")
	cfg := mustLoad(t, d.options(agentsmode.HostClaude))
	equal(t, "values", values{"defaultReasoningEffort": "high", "agentReasoningEffortOverrides.a": "low", "agentReasoningEffortOverrides.b.c": "max"}, setValues(cfg))
	equal(t, "unknown", values{}, unknownValues(cfg))
	for key, line := range map[string]int{"defaultReasoningEffort": 4, "agentReasoningEffortOverrides.b.c": 8} {
		equal(t, key, agentsmode.Source{Rank: "squad", Path: d.path("home/project/.squad/config.json"), Line: line}, cfg.Origin(key).Source)
	}
}

func TestSquadFaultsAreWarnings(t *testing.T) {
	for text, want := range map[string][]string{
		"":                                       {"1:1 wrong-shape"},
		"[1]":                                    {"1:1 wrong-shape"},
		"{\n\"a\": 1,\n}":                        {"3:1 syntax"},
		"{\"a\": \"\xff\"}":                      {"1:8 not-text"},
		`{"defaultReasoningEffort": "huge"}`:     {"1:28 invalid-value"},
		`{"defaultReasoningEffort": 3}`:          {"1:28 wrong-shape"},
		`{"defaultReasoningEffort": null}`:       nil,
		`{"agentReasoningEffortOverrides": "a"}`: {"1:35 wrong-shape"},
		`{"agentReasoningEffortOverrides": {"":"low","a":"x"}}`: {"1:39 invalid-value", "1:49 invalid-value"},
	} {
		cfg := mustNew(t, agentsmode.HostClaude, agentsmode.Layer{Rank: agentsmode.RankSquad, Data: []byte(text)})
		equal(t, text, want, places(cfg.Warnings()))
		equal(t, text, values{}, setValues(cfg))
		equal(t, text+": no file", true, cfg.NoFile())
	}
	d := newDisk(t)
	d.mkdir("home/project/.squad/config.json")
	equal(t, "a folder", []string{"0:0 unreadable"}, places(mustLoad(t, d.options(agentsmode.HostClaude)).Warnings()))
}
