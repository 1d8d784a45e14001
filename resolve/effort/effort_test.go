package effort_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/effort"
)

type level = agentsmode.Effort

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func config(t *testing.T, layers ...agentsmode.Layer) *agentsmode.Config {
	t.Helper()
	cfg, err := agentsmode.New(agentsmode.HostClaude, layers...)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestClampOverEveryList(t *testing.T) {
	words := []level{"low", "medium", "high", "xhigh", "max", "none", "minimal"}
	height := map[level]int{"low": 1, "medium": 2, "high": 3, "xhigh": 4, "max": 4}
	for bits := range 1 << len(words) {
		var list []level
		var heights []int
		for i, word := range slices.Backward(words) {
			if bits>>i&1 == 1 {
				if list = append(list, word); height[word] > 0 {
					heights = append(heights, height[word])
				}
			}
		}
		for _, asked := range words[:5] {
			want := 0
			if within := slices.DeleteFunc(slices.Clone(heights), func(h int) bool { return h > height[asked] }); len(within) > 0 {
				want = slices.Max(within)
			} else if len(heights) > 0 {
				want = slices.Min(heights)
			}
			got := effort.Table{"m": list}.Clamp("m", asked)
			if height[got] != want || slices.Contains(list, got) != (want > 0) || slices.Contains(list, asked) && got != asked {
				t.Errorf("%s in %v became %q", asked, list, got)
			}
		}
	}
}

func TestClampByModel(t *testing.T) {
	for _, c := range []struct {
		model    string
		from, to level
	}{
		{"claude-sonnet-4.6", "max", "high"}, {"claude-opus-4.6", "xhigh", "high"}, {" GPT-5.2 ", " X High", "high"}, {"gpt-5-mini", "max", "high"},
		{"claude-opus-4.7", "low", "medium"}, {"claude-opus-4.7", "max", "medium"},
		{"claude-opus-4.7-1m-internal", "max", "xhigh"}, {"gpt-5.5", "max", "xhigh"}, {"gpt-5.4", "max", "xhigh"}, {"gpt-5.2-codex", "max", "xhigh"},
		{"gpt-4.1", "low", ""}, {"opus", "MAX", "max"}, {"", "max", "max"}, {"gpt-5.5", "auto", ""}, {"gpt-5.5", "", ""}, {"opus", "huge", ""},
	} {
		equal(t, fmt.Sprint(c), c.to, effort.Table(nil).Clamp(c.model, c.from))
		equal(t, fmt.Sprint("copy ", c), c.to, effort.BuiltinTable().Clamp(c.model, c.from))
	}
	effort.BuiltinTable()["claude-opus-4.7"][0] = "low"
	equal(t, "after changing a copy", "medium", effort.BuiltinTable().Clamp("claude-opus-4.7", "low"))
	equal(t, "an empty table knows no model", "low", effort.Table{}.Clamp("gpt-4.1", "low"))
}

func TestOrderOfSources(t *testing.T) {
	const set, auto, invalid, absent = 0, 1, 2, 3
	sources := []effort.Source{"override", "default", "spawn", "charter"}
	own := []level{"low", "medium", "high", "xhigh"}
	for combination := range 256 {
		var typed [4]level
		source, want, warnings := effort.SourceNone, level(""), 0
		for i := range sources {
			state := combination >> (2 * i) & 3
			typed[i] = []level{set: level(" " + strings.ToUpper(string(own[i]))), auto: "Auto", invalid: "huge", absent: ""}[state]
			if state == set && want == "" {
				source, want = sources[i], own[i]
			} else if state == invalid {
				warnings++
			}
		}
		file := map[string]any{}
		if typed[0] != "" {
			file["agentReasoningEffortOverrides"] = map[string]level{"QA Lead": typed[0]}
		}
		if typed[1] != "" {
			file["defaultReasoningEffort"] = typed[1]
		}
		data, _ := json.Marshal(file)
		cfg := config(t, agentsmode.Layer{Rank: agentsmode.RankSquad, Data: data})
		team := effort.Team{Agents: []effort.Agent{{Name: "other", Effort: "max"}, {Name: "qalead", Effort: typed[3]}}}
		got := effort.Resolve(cfg, effort.Query{Agent: " qa LEAD ", Spawn: typed[2], Team: team})
		equal(t, fmt.Sprintf("%q", typed), []any{source, want, warnings}, []any{got.Source, got.Effort, len(got.Warnings) + len(cfg.Warnings())})
	}
}

func TestResultNamesThePlace(t *testing.T) {
	cfg := config(t,
		agentsmode.Layer{Rank: agentsmode.RankGlobal, Data: []byte("agentReasoningEffortOverrides: {qa lead: low}")},
		agentsmode.Layer{Rank: agentsmode.RankLocal, Path: "f", Data: []byte("agentReasoningEffortOverrides:\n  qalead: max\n")})
	got, _ := json.Marshal(effort.Resolve(cfg, effort.Query{Agent: "qa lead", Model: "gpt-5.2-codex"}))
	equal(t, "JSON", `{"effort":"xhigh","requested":"max","source":"override","key":"agentReasoningEffortOverrides.qalead",`+
		`"origin":{"rank":"local","path":"f","line":2},"model":"gpt-5.2-codex","modelDefault":"high","warnings":[]}`, string(got))
}

func TestOrderOfModels(t *testing.T) {
	for bits := range 16 {
		names, want := []string{"query", "override", "default", "charter"}, ""
		for i := range slices.Backward(names) {
			if bits>>i&1 == 1 {
				want = names[i]
			} else {
				names[i] = "Auto"
			}
		}
		team := effort.Team{Agents: []effort.Agent{{Name: "a", Model: names[3]}}, DefaultModel: names[2], ModelOverrides: map[string]string{"A": names[1], "b": "no"}}
		equal(t, fmt.Sprint(names), want, effort.Resolve(nil, effort.Query{Agent: "a", Model: names[0], Team: team}).Model)
	}
}

func TestNoEffortCostsNoAllocation(t *testing.T) {
	cfg := config(t)
	q := effort.Query{Agent: "QA Lead", Team: effort.Team{Agents: []effort.Agent{{Name: "qalead", Model: "gpt-5.5"}}}}
	equal(t, "allocations", 0.0, testing.AllocsPerRun(10, func() { effort.Resolve(cfg, q) }))
}

func TestValidate(t *testing.T) {
	good := effort.Agent{Name: "QA Lead", Effort: " High", Model: "gpt-5.5"}
	if err := (effort.Team{Agents: []effort.Agent{good, {Name: "b"}}, DefaultModel: "auto"}).Validate(); err != nil {
		t.Error(err)
	}
	for _, c := range []struct {
		team effort.Team
		code diag.Code
	}{
		{effort.Team{Agents: []effort.Agent{{Name: " "}}}, diag.CodeInvalidValue},
		{effort.Team{Agents: []effort.Agent{{Name: "a", Effort: "huge"}}}, diag.CodeInvalidValue},
		{effort.Team{Agents: []effort.Agent{{Name: "a", Model: "two words"}}}, diag.CodeInvalidValue},
		{effort.Team{DefaultModel: "--flag"}, diag.CodeInvalidValue},
		{effort.Team{ModelOverrides: map[string]string{"": "m"}}, diag.CodeInvalidValue},
		{effort.Team{Agents: []effort.Agent{good, {Name: "qalead"}}}, diag.CodeDuplicateKey},
		{effort.Team{ModelOverrides: map[string]string{"a": "m", "A": "n"}}, diag.CodeDuplicateKey},
	} {
		if err := c.team.Validate(); !errors.Is(err, c.code) {
			t.Errorf("%+v: %v, want %s", c.team, err, c.code)
		}
	}
}
