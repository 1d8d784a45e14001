package resolve_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/preset"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/complexity"
	"github.com/agentsmode/agents-mode/resolve/effort"
)

func tuned(t *testing.T, host agentsmode.Host, policy string) *agentsmode.Config {
	t.Helper()
	cfg, err := agentsmode.New(host, agentsmode.Layer{Rank: agentsmode.RankGlobal, Path: "policy.yaml", Data: []byte(policy)})
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// tunedOutline returns a decision's routes and standby, what it skipped, and the codes of its warnings.
func tunedOutline(d resolve.Decision) string {
	text := fmt.Sprint(slices.Concat(d.Routes, d.Standby))
	for _, s := range d.Skipped {
		text += fmt.Sprintf(" -%s:%s", s.Candidate, s.Reason)
	}
	for _, w := range d.Warnings {
		text += " !" + string(w.Code)
	}
	return text
}

// untuned.json holds decisions from a resolver that has no tiers or efforts at all.
func TestDecisionsWithoutTuningAreUnchanged(t *testing.T) {
	want, err := os.ReadFile("testdata/untuned.json")
	if err != nil {
		t.Fatal(err)
	}
	// A task, an agent and a team change nothing while nothing is set for them.
	team := effort.Team{Agents: []effort.Agent{{Name: "fido", Effort: "auto", Model: "gpt-4.1"}}, DefaultModel: "gpt-5.2"}
	for _, extra := range []resolve.Request{{}, {Task: "fix a typo", Agent: "fido", Effort: "auto"}, {Tier: "complex"}} {
		var got []byte
		for _, host := range []agentsmode.Host{agentsmode.HostClaude, agentsmode.HostCodex} {
			cfg, _ := agentsmode.New(host, agentsmode.Layer{Settings: preset.PowerMode.Settings(host)})
			for _, extra.Role = range []string{"backend-engineer", "security-reviewer", "consultant", "lead"} {
				d, err := resolve.Decide(cfg, extra, resolve.Facts{Team: team})
				if err != nil {
					t.Fatal(err)
				}
				line, _ := json.Marshal(d)
				got = append(append(got, line...), '\n')
			}
		}
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Errorf("with %+v:\n%s", extra, diff)
		}
	}
}

func TestTiersInADecision(t *testing.T) {
	const (
		lane    = agentsmode.LaneDefaultImplementation
		routing = "routing:\n  COMPLEX: {adapter: claude-code, model: opus, effort: max}\n  ROUTINE: {adapter: cursor}\n  MID: {model: unused}\n"
	)
	for name, c := range map[string]struct {
		host   agentsmode.Host
		policy string
		req    resolve.Request
		want   string
	}{
		"moves up":            {"gemini", routing, resolve.Request{Lane: lane, Tier: " complex "}, "[claude (opus, max) codex]"},
		"comes in new":        {"gemini", routing, resolve.Request{Lane: lane, Task: "fix the typo in the readme"}, "[cursor codex claude]"},
		"the router alone":    {"claude", routing, resolve.Request{Lane: lane, Tier: "COMPLEX", ByTier: true}, "[claude (opus, max, the host's own provider)]"},
		"its default adapter": {"claude", routing, resolve.Request{Lane: lane, Tier: "MID", ByTier: true, Provider: "codex"}, "[cursor (unused)]"},
		"the fixed router":    {"claude", "", resolve.Request{Lane: lane, Tier: "MID", ByTier: true, Provider: "codex"}, "[codex]"},
		"no adapter":          {"gemini", routing, resolve.Request{Lane: lane, Tier: "MID"}, "[codex claude]"},
		"empty routing":       {"gemini", "routing: {}", resolve.Request{Lane: lane, Tier: "COMPLEX"}, "[codex claude]"},
		"no task":             {"gemini", routing, resolve.Request{Lane: lane}, "[codex claude]"},
		"self-bounce, once":   {"claude", routing, resolve.Request{Lane: lane, Tier: "COMPLEX"}, "[codex] -claude:self-bounce"},
		"two opinions":        {"gemini", routing, resolve.Request{Lane: lane, Tier: "COMPLEX", Opinions: 2}, "[codex claude]"},
		"named provider":      {"gemini", routing, resolve.Request{Lane: lane, Tier: "COMPLEX", Provider: "claude"}, "[claude]"},
		"review":              {"gemini", routing, resolve.Request{Lane: "review.pre-pr", Tier: "ROUTINE"}, "[claude codex reserve (claude sonnet)]"},
		"design":              {"gemini", routing, resolve.Request{Lane: "design.ui-ux-structure", Tier: "ROUTINE"}, "[codex claude]"},
		"example provider":    {"claude", "routing: {MID: {adapter: qwen}}", resolve.Request{Lane: lane, Tier: "MID"}, "[codex] -qwen:example-provider -claude:self-bounce"},
		"a model replaces the whole label": {
			"claude", "externalCodexProfile: gpt-5.5-fast\nrouting: {MID: {adapter: codex, model: gpt-5-mini}}",
			resolve.Request{Lane: lane, Tier: "MID"}, "[codex (gpt-5-mini)] -claude:self-bounce",
		},
		"its effort is clamped": {
			"claude", "routing: {MID: {adapter: codex, model: gpt-5-mini, effort: max}}",
			resolve.Request{Lane: lane, Tier: "MID"}, "[codex (gpt-5-mini, high)] -claude:self-bounce !effort-changed",
		},
		"a project path needs trust": {
			"claude", "routing: {MID: {adapter: mine}}\nadapters: {mine: {command: [./agent]}}",
			resolve.Request{Lane: lane, Tier: "MID"}, "[codex] -mine:untrusted -claude:self-bounce",
		},
	} {
		if d, err := resolve.Decide(tuned(t, c.host, c.policy), c.req, resolve.Facts{}); err != nil || tunedOutline(d) != c.want {
			t.Errorf("%s: got %s, %v; want %s", name, tunedOutline(d), err, c.want)
		}
	}

	own := resolve.Facts{Classifier: func(string) complexity.Result {
		return complexity.Result{Tier: agentsmode.TierComplex, Reasons: []string{"it is Monday"}}
	}}
	d, _ := resolve.Decide(tuned(t, "codex", routing), resolve.Request{Lane: lane, Task: "typo"}, own)
	for _, want := range []string{"The task is COMPLEX (it is Monday)", "routing.COMPLEX.adapter puts claude first (policy.yaml:2)"} {
		if !strings.Contains(d.Explain(), want) {
			t.Errorf("no %q in:\n%s", want, d.Explain())
		}
	}

	broken := tuned(t, "codex", "routing: {MID: {adapter: cursr}}")
	for _, tier := range []agentsmode.Tier{"MID", "HARD"} {
		if _, err := resolve.Decide(broken, resolve.Request{Lane: lane, Tier: tier}, resolve.Facts{}); !errors.Is(err, diag.CodeInvalidValue) {
			t.Errorf("tier %s: got %v", tier, err)
		}
	}
	if warnings := resolve.Lint(broken); len(warnings) != 1 || !strings.Contains(warnings[0].Remedy, `"cursor"`) {
		t.Errorf("lint: %v", warnings)
	}
}

func TestEffortOnRoutes(t *testing.T) {
	const pinned = "externalCodexProfile: gpt-5.5-xhigh\n"
	team := effort.Team{DefaultModel: "gpt-4.1", Agents: []effort.Agent{{Name: "Fido", Effort: "high", Origin: agentsmode.Source{Path: "charter.md", Line: 3}}}}
	for name, c := range map[string]struct {
		policy string
		req    resolve.Request
		want   string
		says   string
	}{
		"charter":           {"", resolve.Request{Agent: "fido"}, "[codex (high) reserve (claude sonnet, high)]", "asks for high effort (charter.md:3)"},
		"pin beats charter": {pinned, resolve.Request{Agent: "fido"}, "[codex (gpt-5.5, xhigh) reserve (claude sonnet, high)]", "high effort does not apply"},
		"pin beats default": {pinned + "defaultReasoningEffort: low", resolve.Request{Effort: "medium"}, "[codex (gpt-5.5, xhigh) reserve (claude sonnet, low)]", "defaultReasoningEffort is low (policy.yaml:2)"},
		"spawn lowers pin":  {pinned, resolve.Request{Effort: "Low"}, "[codex (gpt-5.5, low) reserve (claude sonnet, low)] !effort-changed", "The request asks for low"},
		"the role's override": {
			pinned + "agentReasoningEffortOverrides: {QA-Engineer: max}", resolve.Request{Role: "qa-engineer", Placement: resolve.PlacementExternal},
			"[codex (gpt-5.5, xhigh) reserve (claude sonnet, max)]", "the model does not support max",
		},
		"wrapper": {"reserveResolver: wrapper:ask", resolve.Request{Effort: "low"}, "[codex (low) reserve (ask)]", "low effort does not apply"},
		"invalid": {"", resolve.Request{Agent: "fido", Effort: "huge"}, "[codex (high) reserve (claude sonnet, high)] !invalid-value", "high effort"},
	} {
		c.req.Lane, c.req.Opinions = agentsmode.LanePrePRReview, 2
		d, err := resolve.Decide(tuned(t, "claude", c.policy), c.req, resolve.Facts{Team: team})
		if d.Skipped = nil; err != nil || tunedOutline(d) != c.want || !strings.Contains(d.Explain(), c.says) {
			t.Errorf("%s: got %s, %v; want %s\n%s", name, tunedOutline(d), err, c.want, d.Explain())
		}
	}
}

func TestADecisionAllocatesLittle(t *testing.T) {
	cfg := tuned(t, "claude", "externalOpinionCounts: {review.security: 2}\npreferExternalReviewer: true")
	for _, req := range []resolve.Request{{Lane: agentsmode.LaneSecurityReview}, {Role: "security-reviewer"}} {
		if n := testing.AllocsPerRun(20, func() { _, _ = resolve.Decide(cfg, req, resolve.Facts{}) }); n > 6 {
			t.Errorf("%+v: %v allocations", req, n)
		}
	}
}

func TestAnAgentIsSpelledAsFreelyAsARole(t *testing.T) {
	for _, name := range []string{"security_reviewer", "Security Reviewer", "security.reviewer"} {
		cfg := tuned(t, "claude", "agentReasoningEffortOverrides: {"+name+": low}")
		d, err := resolve.Decide(cfg, resolve.Request{Role: "security-reviewer", Provider: "codex"}, resolve.Facts{})
		if err != nil || d.Routes[0].Effort != agentsmode.EffortLow {
			t.Errorf("%s: %v, %v", name, d.Routes, err)
		}
	}
}
