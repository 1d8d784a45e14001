package resolve_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/resolve"
)

// rule is what the test itself works out that some layers demand of review.security.
type rule struct {
	opinions, vendors int
	denied            []string
}

var (
	panelNames = []string{"claude", "codex", "cursor", "near", "far"}
	fileRanks  = []agentsmode.Rank{"override", "local", "shared-project", "global", "program"}
)

func drawNames(t *rapid.T, label string, from []string, least, most int) []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(from), least, most, rapid.ID).Draw(t, label)
}

// drawPolicy returns layers that set anything which bears on a review, and what they require together.
func drawPolicy(t *rapid.T) ([]agentsmode.Layer, rule) {
	var all rule
	layers := []agentsmode.Layer{{Data: []byte("adapters: {near: {command: [near], vendor: anthropic}, far: {command: [far]}}")}}
	for i := range rapid.IntRange(0, 4).Draw(t, "layers") {
		var lines, required []string
		maybe := func(line string) bool {
			take := rapid.IntRange(0, 3).Draw(t, "take") == 3
			if take && line != "" {
				lines = append(lines, line)
			}
			return take
		}
		pick := func(values ...string) string { return rapid.SampledFrom(values).Draw(t, "value") }
		order := strings.Join(drawNames(t, "order", append(slices.Clone(panelNames), "reserve"), 1, 6), ", ")
		maybe("externalPriorityProfile: mine\nexternalPriorityProfiles: {mine: {review.security: [" + order + "]}}")
		maybe("externalOpinionCounts: {review.security: " + pick("1", "2", "3") + "}")
		maybe("externalProvider: " + pick("auto", "auto", "codex", "far"))
		maybe("preferExternalReviewer: " + pick("true", "false"))
		maybe("externalCodexProfile: " + pick("default", "gpt-5.5-xhigh", "gpt-5.5-low"))
		maybe("reserveResolver: " + pick("disabled", "claude-sonnet", "claude-wrapper", "wrapper:ask"))
		maybe("adapters: {far: {vendor: " + pick("meta", "openai") + "}}")
		if denied := drawNames(t, "denied", panelNames, 0, 2); maybe("externalDeniedProviders: [" + strings.Join(denied, ", ") + "]") {
			all.denied = append(all.denied, denied...)
		}
		if n := rapid.IntRange(1, 3).Draw(t, "opinions"); maybe("") {
			required, all.opinions = append(required, fmt.Sprint("opinions: ", n)), max(all.opinions, n)
		}
		if n := rapid.IntRange(1, 3).Draw(t, "vendors"); maybe("") {
			required, all.vendors = append(required, fmt.Sprint("vendors: ", n)), max(all.vendors, n)
		}
		lines = append(lines, "externalRequirements: {review.security: {"+strings.Join(required, ", ")+"}}")
		rank := rapid.SampledFrom(fileRanks).Draw(t, "rank")
		layers = append(layers, agentsmode.Layer{Rank: rank, Path: fmt.Sprint(i), Data: []byte(strings.Join(lines, "\n"))})
	}
	return layers, all
}

func merged(t rapid.TB, host agentsmode.Host, layers ...agentsmode.Layer) *agentsmode.Config {
	cfg, err := agentsmode.New(host, layers...)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func allTrusted(down []string) resolve.Facts {
	facts := resolve.Facts{
		Trusted:     map[agentsmode.Provider]bool{"wrapper": true, "near": true, "far": true},
		Unavailable: map[agentsmode.Candidate]string{},
	}
	for _, name := range down {
		facts.Unavailable[agentsmode.Candidate(name)] = "down"
	}
	return facts
}

// behind returns who gets the code on a route.
func behind(r resolve.Route) string {
	if strings.Contains(r.Command, "invoke-claude") {
		return "claude"
	}
	return string(r.Provider)
}

func TestNoLayerOrFlagWeakensARequirement(t *testing.T) {
	var passes, blocks int
	proptest.Check(t, func(t *rapid.T) {
		layers, required := drawPolicy(t)
		cfg := merged(t, rapid.SampledFrom(agentsmode.Hosts()).Draw(t, "host"), layers...)
		for range 8 {
			req := resolve.Request{
				Lane:       agentsmode.LaneSecurityReview,
				Role:       rapid.SampledFrom([]string{"", "security-reviewer", "lead"}).Draw(t, "role"),
				Provider:   rapid.SampledFrom([]agentsmode.Provider{"", "", "", "claude", "far"}).Draw(t, "provider"),
				Placement:  rapid.SampledFrom([]resolve.Placement{"", "", "external", "internal"}).Draw(t, "placement"),
				Opinions:   rapid.IntRange(0, 3).Draw(t, "opinions"),
				Author:     rapid.SampledFrom([]agentsmode.Vendor{"", "openai", "claude"}).Draw(t, "author"),
				Standalone: rapid.Bool().Draw(t, "standalone"),
			}
			decided, err := resolve.Decide(cfg, req, allTrusted(drawNames(t, "down", panelNames, 0, 2)))
			if err != nil {
				continue
			}
			var d resolve.Decision
			if data, _ := json.Marshal(decided); json.Unmarshal(data, &d) != nil {
				t.Fatal("it does not survive JSON")
			}
			if d.Status == resolve.StatusInternal && required.opinions+required.vendors > 0 {
				t.Fatalf("it stays with the host:\n%s", d.Explain())
			}
			routes := slices.Concat(d.Routes, d.Standby)
			for passing := range 1 << len(routes) {
				var opinions []resolve.Opinion
				vendors := map[string]bool{}
				for i, r := range routes {
					if slices.Contains(required.denied, behind(r)) {
						t.Fatalf("%s is denied:\n%s", r, d.Explain())
					}
					if passing&(1<<i) != 0 {
						opinions = append(opinions, resolve.Opinion{Candidate: r.Candidate, Verdict: resolve.VerdictPass})
						known := map[string]string{"claude": "anthropic", "near": "anthropic", "codex": "openai", "far": string(cfg.Adapter("far").Vendor)}
						vendors[known[behind(r)]] = true
					}
				}
				delete(vendors, "")
				clears := d.Gate(opinions).Verdict.Clears()
				if clears && (len(opinions) < required.opinions || len(vendors) < required.vendors) {
					t.Fatalf("%v pass, against %+v:\n%s", opinions, required, d.Explain())
				}
				if isSeated := passing == 1<<len(d.Routes)-1; isSeated && clears != (d.Status == resolve.StatusExternal) {
					t.Fatalf("the routes that it picked do not decide the gate:\n%s", d.Explain())
				}
			}
			if required.vendors > 1 && d.Status == resolve.StatusExternal {
				passes++
			} else if d.Reason == resolve.ReasonRequirementUnmet {
				blocks++
			}
		}
	})
	if !testing.Short() && (passes == 0 || blocks == 0) { // a short run draws too few to meet both
		t.Errorf("the draws met %d requirements of several vendors, and missed %d", passes, blocks)
	}
}

func layered(t *testing.T, texts ...string) *agentsmode.Config {
	var layers []agentsmode.Layer
	for i, text := range texts {
		layers = append(layers, agentsmode.Layer{Path: string(rune('a' + i)), Data: []byte(text)})
	}
	return merged(t, agentsmode.HostGemini, layers...)
}

func TestWhoIsSeated(t *testing.T) {
	const panel = `externalPriorityProfile: mine
externalPriorityProfiles: {mine: {review.security: [claude, near, far, codex, reserve]}}
adapters: {near: {command: [near], vendor: anthropic}, far: {command: [/opt/Cursor-Agent.exe]}}
`
	requires := func(what string) string { return "externalRequirements: {review.security: {" + what + "}}" }
	for _, c := range []struct {
		policy string
		author agentsmode.Vendor
		want   string
	}{
		{requires("vendors: 2"), "", "claude codex | near far reserve"},
		{requires("vendors: 2, opinions: 3"), "", "claude near codex | far reserve"},
		{requires("vendors: 3"), "", "blocked"},
		{"", "anthropic", "far | codex claude near reserve"},
		{"", "Claude-Code", "far | codex claude near reserve"},
		{"", "far", "claude | near codex far reserve"},
		{"", "mistral", "claude | near far codex reserve"},
		{"externalDeniedProviders: claude-code, cursor-agent", "", "near | codex"},
		{"externalDeniedProviders: [reserve]", "", "claude | near far codex"},
	} {
		d, err := resolve.Decide(layered(t, c.policy, panel), resolve.Request{Lane: "review.security", Author: c.author}, allTrusted(nil))
		var got []string
		for i, r := range slices.Concat(d.Routes, d.Standby) {
			if i == len(d.Routes) {
				got = append(got, "|")
			}
			got = append(got, string(r.Candidate))
		}
		if d.Status != resolve.StatusExternal {
			got = []string{string(d.Status)}
		}
		if err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%s by %s: got %s, %v", c.policy, c.author, got, err)
		}
	}
}

func TestTheStrictestOfAllLayersCounts(t *testing.T) {
	cfg := layered(t,
		"externalRequirements: {review.security: {opinions: 1, failOn: critical, paths: [ops]}}\nexternalDeniedProviders: []",
		"externalRequirements:\n  review.security:\n    opinions: 3\n    paths: auth/**, *.{sql,ddl}\nexternalDeniedProviders: [qwen]",
		"externalRequirements: {review.security: {opinions: 2, failOn: low}, review.visual: {paths: [web]}}\nexternalDeniedProviders: [cursor]")
	settings := cfg.Settings()
	equal(t, "requirement", agentsmode.Requirement{Opinions: 3, FailOn: "low", Paths: []string{"auth/**", "*.{sql,ddl}", "ops"}},
		settings.ExternalRequirements["review.security"])
	equal(t, "denied", []agentsmode.Provider{"cursor", "qwen"}, settings.ExternalDeniedProviders)
	origin := cfg.Origin("externalRequirements.review.security.opinions")
	equal(t, "the line that binds", "b:3", origin.Place())
	equal(t, "the others", 2, len(origin.Shadows))

	equal(t, "lanes", []resolve.RequiredLane{
		{Lane: "review.security", Path: "a.sql", Pattern: "*.{sql,ddl}", Origin: agentsmode.Source{Rank: "program", Path: "b", Line: 4}},
		{Lane: "review.ui-visual-correctness", Path: "web/a", Pattern: "web", Origin: agentsmode.Source{Rank: "program", Path: "c", Line: 1}},
	}, resolve.RequiredLanes(cfg, []string{"README.md", "web/a", "a.sql"}))
	equal(t, "no lanes", 0, len(resolve.RequiredLanes(cfg, []string{"author.go"})))
}

func TestTheRoutersDefaultGivesWayIfItIsDenied(t *testing.T) {
	req := resolve.Request{Lane: agentsmode.LaneDefaultImplementation, ByTier: true, Tier: "MID"}
	for policy, want := range map[string]string{
		"externalDeniedProviders: [cursor]":                                    "external, served by codex",
		"externalDeniedProviders: [cursor]\nrouting: {MID: {adapter: cursor}}": "blocked (denied)",
	} {
		if d, err := resolve.Decide(layered(t, policy), req, resolve.Facts{}); err != nil || !strings.Contains(d.Summary(), want) {
			t.Errorf("%s: %s, %v", policy, d.Summary(), err)
		}
	}
}
