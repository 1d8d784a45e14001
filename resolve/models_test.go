package resolve_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/effort"
)

func decideOnCodex(t *testing.T, policy string, req resolve.Request, facts resolve.Facts) resolve.Decision {
	t.Helper()
	req.Standalone = true
	d, err := resolve.Decide(agentsmodetest.Config(t, agentsmode.HostCodex, agentsmodetest.Local(policy)), req, facts)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestLabelsAndEffortsOnARoute(t *testing.T) {
	const opus = "routing: {COMPLEX: {adapter: %s, model: claude-opus-4.7, effort: max}}"
	for _, c := range []struct {
		policy        string
		req           resolve.Request
		models        effort.Table
		want, warning string
	}{
		{"externalCodexProfile: gpt-5.6-luna", resolve.Request{Provider: "codex"}, nil, "gpt-5.6-luna/", ""},
		{"externalCodexProfile: gpt-6-sol-ultra", resolve.Request{Provider: "codex"}, nil, "gpt-6-sol/ultra", ""},
		{"externalCodexProfile: gpt-6-sol-ultra", resolve.Request{Provider: "codex", Effort: "high"}, nil, "gpt-6-sol/high", "lowered"},
		{"externalClaudeProfile: opus-ultra", resolve.Request{Provider: "claude"}, nil, "opus/max", "does not know the effort ultra"},
		{"externalClaudeProfile: default", resolve.Request{Provider: "claude"}, nil, "/", ""},
		{"", resolve.Request{Provider: "claude", Model: "claude-opus-4.6", Effort: "max"}, nil, "claude-opus-4.6/max", ""},
		{fmt.Sprintf(opus, "claude"), resolve.Request{Tier: "COMPLEX", ByTier: true}, nil, "claude-opus-4.7/max", ""},
		{fmt.Sprintf(opus, "copilot"), resolve.Request{Tier: "COMPLEX", ByTier: true}, nil, "claude-opus-4.7/medium", "does not support"},
		{"", resolve.Request{Provider: "claude", Effort: "max"}, effort.Table{"opus": {"high"}}, "opus/high", "does not support"},
	} {
		c.req.Lane = "worker.default-implementation"
		d := decideOnCodex(t, c.policy, c.req, resolve.Facts{Models: c.models})
		got, warnings := d.Routes[0].Model+"/"+string(d.Routes[0].Effort), d.Warnings.Text()
		if got != c.want || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s, %+v: got %s, want %s and %q in:\n%s", c.policy, c.req, got, c.want, c.warning, warnings)
		}
	}
}

func TestARolesOpusKeepsMax(t *testing.T) {
	opus := effort.Agent{Model: "claude-opus-4.6", Effort: agentsmode.EffortMax}
	if got := effort.Resolve(nil, effort.Query{Definition: opus}).Effort; got != agentsmode.EffortMax {
		t.Errorf("the role gets %s", got)
	}
	if got := effort.Resolve(nil, effort.Query{Definition: opus, Model: opus.Model}).Effort; got != agentsmode.EffortHigh {
		t.Errorf("asked about the model itself, the table gives %s", got)
	}
}

func TestAProviderWithNoAdapterBlocksOnlyItsOwnWork(t *testing.T) {
	for _, name := range []string{"kimi", "grok"} {
		policy := "preferExternalReviewer: true\nexternalProvider: " + name
		d := decideOnCodex(t, policy, resolve.Request{Role: "qa-engineer"}, resolve.Facts{})
		if d.Status != resolve.StatusBlocked || !strings.Contains(d.Remedy, "adapters."+name+".command") {
			t.Errorf("a review is %s: %s", d.Status, d.Remedy)
		}
		if d := decideOnCodex(t, policy, resolve.Request{Role: "worker"}, resolve.Facts{}); d.Status != resolve.StatusInternal {
			t.Errorf("the host's own work is %s", d.Status)
		}
		named := resolve.Request{Role: "qa-engineer", Provider: "claude"}
		if d := decideOnCodex(t, policy, named, resolve.Facts{}); d.Status != resolve.StatusExternal {
			t.Errorf("work for another provider is %s", d.Status)
		}
	}
}
