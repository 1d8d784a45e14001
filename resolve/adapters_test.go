package resolve_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
)

const (
	review = agentsmode.LaneSecurityReview
	coding = agentsmode.LaneDefaultImplementation
)

type supplied = []agentsmode.Provider

// ownOrder returns three lines that give both lanes one order, and then some more.
func ownOrder(order string, more ...string) string {
	return fmt.Sprintf("externalPriorityProfile: mine\nexternalPriorityProfiles:\n  mine: {%s: [%s], %s: [%[2]s]}\n%[4]s",
		review, order, coding, strings.Join(more, "\n"))
}

func explains(t *testing.T, d resolve.Decision, text string) {
	t.Helper()
	if got := roundTrip(t, d).Explain(); !strings.Contains(got, text) {
		t.Errorf("want %q in:\n%s", text, got)
	}
}

func TestAnyAdapterServes(t *testing.T) {
	const home = "adapters: {local-llm: {command: [ask]}}"
	for _, c := range []struct {
		project string
		req     request
		facts   facts
		want    string
	}{
		{ownOrder("reserve, Cursor, gemini, claude-code, local-llm, copilot, codex"), request{Opinions: 4}, facts{},
			"external cursor local-llm copilot codex +reserve -claude:self-bounce"},
		{ownOrder("kimi, codex"), request{}, facts{}, "external codex -kimi:undefined !unknown-adapter"},
		{ownOrder("kimi, codex"), request{Opinions: 2}, facts{}, "blocked opinion-shortfall codex -kimi:undefined !unknown-adapter"},
		{ownOrder("kimi, codex"), request{Opinions: 2}, facts{Supplied: supplied{"kimi"}}, "external kimi codex"},
		{ownOrder("kimi", "adapters: {kimi: {vendor: moonshot}}"), request{}, facts{},
			"blocked opinion-shortfall -kimi:undefined !unknown-adapter"},
		{"externalProvider: local-llm", request{}, facts{}, "external local-llm"},
		{"externalProvider: kimi", request{}, facts{}, "blocked undefined -kimi:undefined !unknown-adapter"},
		{"externalProvider: kimi", request{Role: "security-reviewer"}, facts{}, "internal"},
		{"externalProvider: kimi", request{Provider: "codex"}, facts{}, "external codex"},
		{"externalProvider: kimi", request{}, facts{Supplied: supplied{"kimi"}}, "external kimi"},
		{"", request{Provider: "Kimi"}, facts{Supplied: supplied{"kimi"}}, "external kimi"},
		{"routing: {MID: {adapter: kimi}}", request{Lane: coding, Tier: "MID"}, facts{Supplied: supplied{"kimi"}},
			"external kimi +codex -claude:self-bounce"},

		// Only a command line needs trust.
		{ownOrder("local-llm", "adapters: {local-llm: {vendor: x, model: m, overflowModel: o}}"), request{}, facts{}, "external local-llm"},
		{ownOrder("local-llm", "adapters: {local-llm: {writeArgs: []}}"), request{}, facts{}, "blocked opinion-shortfall -local-llm:untrusted"},
		{ownOrder("kimi", "adapters: {kimi: {command: [./k]}}"), request{}, facts{Supplied: supplied{"kimi"}, Trusted: trust{"kimi": false}},
			"external kimi"},

		// A vendor that is not known matches none.
		{ownOrder("cursor, opencode"), request{Opinions: 2}, facts{}, "external cursor opencode"},
		{ownOrder("codex, cursor", "adapters: {cursor: {vendor: OpenAI}}"), request{Opinions: 2}, facts{}, "external codex cursor !same-provider"},
		{ownOrder("cursor, reserve", "adapters: {cursor: {vendor: anthropic}}"), request{Opinions: 2}, facts{}, "external cursor reserve !same-provider"},
		{ownOrder("codex, reserve", "adapters: {codex: {vendor: anthropic}}"), request{Opinions: 2}, facts{}, "external codex reserve"},
	} {
		if c.req.Lane == "" {
			c.req.Lane = review
		}
		equal(t, c.project, c.want, outline(decide(t, config(t, "claude", c.project, home), c.req, c.facts)))
	}
}

func TestUndefinedAdaptersAreWarnedOfAtTheirLine(t *testing.T) {
	cfg := config(t, "claude", ownOrder("kimi, codex", "externalProvider: grok"))
	var got []string
	for _, w := range resolve.Lint(cfg) {
		if w.Code == diag.CodeUnknownAdapter {
			got = append(got, fmt.Sprintf("%s:%d %s", w.Path, w.Line, w.Remedy))
		}
	}
	const kimi = "project.yaml:3 to use it, set adapters.kimi.command"
	equal(t, "lint", []string{"project.yaml:4 to use it, set adapters.grok.command", kimi, kimi}, got)

	d := decide(t, cfg, request{Lane: review}, facts{})
	equal(t, "line", 4, d.Warnings[0].Line)
	equal(t, "remedy", "set adapters.grok.command, or name another provider", d.Remedy)

	_, err := resolve.Decide(cfg, request{Lane: review, Provider: "grok"}, facts{})
	refused(t, err, diag.CodeInvalidValue, "not a provider")
	for _, name := range (supplied{"Grok", "claude-code", "reserve", ""}) {
		_, err = resolve.Decide(cfg, request{Lane: review}, facts{Supplied: supplied{name}})
		refused(t, err, diag.CodeBadRequest, "the facts supply")
	}
}

func TestVendors(t *testing.T) {
	const adapters = "adapters: {cursor: {vendor: xAI}, codex: {vendor: other}}"
	for _, resolver := range []string{"claude-sonnet", "claude-wrapper"} {
		cfg := config(t, "qwen", ownOrder("codex, claude, cursor, opencode, reserve", adapters), "reserveResolver: "+resolver)
		d := roundTrip(t, decide(t, cfg, request{Lane: review, Opinions: 5}, facts{}))
		var got []string
		for _, r := range d.Routes {
			got = append(got, fmt.Sprintf("%s/%s", r.Vendor(), r.DeclaredVendor))
		}
		equal(t, "vendors", []string{"openai/", "anthropic/", "xai/xai", "/", "anthropic/"}, got)
		explains(t, d, "The vendor of cursor is xai (project.yaml:4)")
	}
}

func TestWhichModelCounts(t *testing.T) {
	const (
		home   = "adapters: {codex: {model: own}, claude: {model: own}, cursor: {model: own}}"
		pinned = "externalModelMode: pinned-top-pro"
		tier   = "routing: {MID: {adapter: codex, model: tiered, effort: low}}"
	)
	for _, c := range []struct {
		project string
		req     request
		want    string
	}{
		{"", request{Provider: "codex"}, "codex (own)"},
		{"externalCodexProfile: default", request{Provider: "codex"}, "codex (own)"},
		{"externalClaudeProfile: opus-max", request{Provider: "claude"}, "claude (own)"},
		{"externalClaudeProfile: sonnet-high", request{Provider: "claude"}, "claude (sonnet, high)"},
		{pinned, request{Provider: "codex"}, "codex (gpt-5.5, xhigh)"},
		{pinned, request{Provider: "claude"}, "claude (opus, max)"},
		{pinned, request{Provider: "cursor"}, "cursor (own)"},
		{tier, request{Tier: "MID"}, "codex (tiered, low) claude (own)"},
		{tier, request{Tier: "MID", Model: "asked"}, "codex (asked, low) claude (own)"},
		{"externalCodexProfile: gpt-5.5-fast", request{Provider: "codex", Model: " asked "}, "codex (asked)"},
		{"externalCodexProfile: gpt-5.5-fast", request{Provider: "codex", Model: "gpt-5.5"}, "codex (gpt-5.5, xhigh, fast)"},
		{"", request{Lane: review, Model: "asked"}, "claude (asked) codex (own) reserve (claude sonnet)"},
	} {
		if c.req.Lane == "" {
			c.req.Lane = coding
		}
		c.req.Standalone = true
		d := decide(t, config(t, "codex", c.project, home), c.req, facts{})
		equal(t, fmt.Sprint(c.project, c.req), "["+c.want+"]", fmt.Sprint(append(d.Routes, d.Standby...)))
	}

	cfg := config(t, "qwen", "externalOpinionCounts: {review.security: 2}", home)
	explains(t, decide(t, cfg, request{Lane: coding}, facts{}), "on own, since adapters.codex.model is own (global.yaml:1)")
	d := decide(t, cfg, request{Lane: coding, Model: "asked"}, facts{Unavailable: down{"codex": ""}})
	explains(t, d, "claude runs with write access on asked, since the request names that model")

	_, err := resolve.Decide(cfg, request{Lane: review, Model: "asked"}, facts{})
	refused(t, err, diag.CodeBadRequest, "cannot give 2 opinions")
	_, err = resolve.Decide(cfg, request{Lane: coding, Model: "--yolo"}, facts{})
	refused(t, err, diag.CodeInvalidValue, "not a valid model")
}

func TestOverflowModelOfAnyAdapter(t *testing.T) {
	const lanes = "externalOverflowLanes: [worker.default-implementation, review.security]"
	for _, mode := range []string{"runtime-default", "pinned-top-pro"} {
		cfg := config(t, "qwen", lanes, "externalModelMode: "+mode, "adapters: {codex: {overflowModel: a}, cursor: {overflowModel: b}}")
		for provider, want := range map[agentsmode.Provider]string{"codex": "a", "cursor": "b", "claude": ""} {
			for lane, want := range map[agentsmode.Lane]string{coding: want, review: "", agentsmode.LaneUIImplementation: ""} {
				d := decide(t, cfg, request{Lane: lane, Provider: provider}, facts{})
				equal(t, fmt.Sprint(mode, provider, lane), want, d.Routes[0].FallbackModel)
			}
		}
		explains(t, decide(t, cfg, request{Lane: coding}, facts{}), "adapters.codex.overflowModel is a (global.yaml:2)")
	}
}

func TestADefaultAdapterGivesWay(t *testing.T) {
	const blocked = "blocked provider-unavailable -cursor:unavailable"
	for _, c := range []struct {
		project  string
		provider agentsmode.Provider
		want     string
	}{
		{"", "", "external codex -claude:self-bounce !unavailable"},
		{"routing: {MID: {model: for-cursor}}", "", "external codex -claude:self-bounce !unavailable"},
		{"externalProvider: opencode", "", "external opencode !unavailable"},
		{"", "cursor", blocked},
		{"routing: {MID: {adapter: cursor}}", "", blocked},
	} {
		req := request{Lane: coding, ByTier: true, Tier: "MID", Provider: c.provider}
		d := decide(t, config(t, "claude", c.project), req, facts{Unavailable: down{"cursor": "not installed"}})
		equal(t, c.project, c.want, outline(d))
		if c.want != blocked {
			equal(t, "model", "", d.Routes[0].Model)
			explains(t, d, "the default, cursor, is unavailable")
		}
	}
}

func TestInsideAProviderThatIsNoHost(t *testing.T) {
	const ownCopilot = "adapters: {copilot: {command: [mine]}}"
	for _, c := range []struct {
		env, home  string
		standalone bool
		want       string
	}{
		{"OPENCODE=1", "", false, "external copilot +claude -opencode:self-bounce !unknown-host"},
		{"OPENCODE=1", "", true, "external opencode +copilot +claude"},
		{"OPENCODE=1 CLAUDECODE=1", "", false, "external opencode +copilot -claude:self-bounce"},
		{"COPILOT_CLI=1", "", false, "external opencode +claude -copilot:self-bounce !unknown-host"},
		{"COPILOT_CLI=1", ownCopilot, false, "external opencode +copilot +claude !unknown-host"},
	} {
		opts := agentsmodetest.Project(t, "claude", agentsmodetest.Global(ownOrder("opencode, copilot, claude", c.home)))
		opts.Host = ""
		opts.Env = strings.Fields(c.env)
		cfg, err := agentsmode.Load(opts)
		if err != nil {
			t.Fatal(err)
		}
		d := decide(t, cfg, request{Lane: review, Standalone: c.standalone}, facts{})
		equal(t, c.env, c.want, outline(d))
		equal(t, "standalone", c.standalone, d.Standalone)
		if len(d.Warnings) > 0 {
			explains(t, d, "comes from inside "+string(cfg.Location().Inside)+", which is not a host")
		}
	}
}
