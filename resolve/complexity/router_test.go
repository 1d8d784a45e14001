package complexity_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/complexity"
)

func config(t *testing.T, yaml string) *agentsmode.Config {
	t.Helper()
	cfg, err := agentsmode.New(agentsmode.HostClaude, agentsmode.Layer{Rank: agentsmode.RankLocal, Path: "mode.yaml", Data: []byte(yaml)})
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestRoute(t *testing.T) {
	const routing = "routing:\n  COMPLEX: {adapter: claude-code, model: opus, effort: max}\n  MID: {model: small, effort: auto}\n"
	builtIn := agentsmode.Source{Rank: agentsmode.RankDefaults}
	line2 := agentsmode.Source{Rank: agentsmode.RankLocal, Path: "mode.yaml", Line: 2}
	for _, c := range []struct {
		yaml   string
		caller agentsmode.Provider
		tier   agentsmode.Tier
		want   complexity.Choice
	}{
		{"", "", routine, complexity.Choice{Adapter: "cursor", Origin: builtIn}},
		{"", " Claude-Code ", hard, complexity.Choice{Adapter: "claude", Origin: agentsmode.Source{Rank: agentsmode.RankOverride}}},
		{"routing: {}", "qwen", hard, complexity.Choice{Adapter: "cursor", Origin: builtIn}},
		{"routing: {}", "", routine, complexity.Choice{Adapter: "codex", Origin: builtIn}},
		{routing, "", hard, complexity.Choice{Adapter: "claude", Model: "opus", Effort: "max", Origin: line2}},
		{routing, "", mid, complexity.Choice{Adapter: "cursor", Model: "small", Origin: builtIn}},
		{"adapters: {mine: {command: [mine]}}\nrouting: {MID: {adapter: mine}}", "", mid, complexity.Choice{Adapter: "mine", Origin: line2}},
	} {
		router, err := complexity.NewRouter(config(t, c.yaml), complexity.Options{Adapter: c.caller})
		if err != nil {
			t.Fatal(err)
		}
		got, err := router.Route("fix the deadlock", " "+agentsmode.Tier(strings.ToLower(string(c.tier))))
		c.want.Result = complexity.Result{Tier: c.tier, Reasons: []string{"the tier was given"}}
		if diff := cmp.Diff(c.want, got); diff != "" || err != nil {
			t.Errorf("%q, %s: %v\n%s", c.yaml, c.tier, err, diff)
		}
	}
}

func TestUnknownAdaptersFailWithThePlaceAndTheValidNames(t *testing.T) {
	_, err := complexity.NewRouter(config(t, "routing:\n  MID: {adapter: codx}\n"), complexity.Options{Adapter: "other"})
	problems := diag.From(err)
	if len(problems) != 2 || problems[1].Path != "mode.yaml" || problems[1].Line != 2 {
		t.Fatalf("got %v", err)
	}
	for _, p := range problems {
		if !strings.Contains(p.Remedy, "opencode") {
			t.Errorf("%v does not list the adapters", p)
		}
	}
}

func TestUnknownTiersFail(t *testing.T) {
	wrong := func(string) complexity.Result { return complexity.Result{Tier: "HUGE"} }
	router, err := complexity.NewRouter(config(t, ""), complexity.Options{Classifier: wrong})
	if err != nil {
		t.Fatal(err)
	}
	for _, given := range []agentsmode.Tier{"easy", ""} {
		if _, err := router.Route("task", given); !errors.Is(err, diag.CodeInvalidValue) || !strings.Contains(err.Error(), "ROUTINE") {
			t.Errorf("tier %q: got %v", given, err)
		}
	}
}
