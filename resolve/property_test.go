package resolve_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/role"
)

var someLanes = []agentsmode.Lane{"advisory.design-adr", "review.security", "worker.ui-implementation", "design.ui-ux-structure", "review.own", "docs.own"}

func pick[T any](t *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, label)
}

func drawFile(t *rapid.T) []byte {
	var b strings.Builder
	for _, key := range [][]string{
		{"consultantMode", "external", "internal", "disabled"},
		{"delegationMode", "auto", "manual", "force"},
		{"preferExternalWorker", "true", "false"},
		{"preferExternalReviewer", "true", "false"},
		{"externalPriorityProfile", "mine", "balanced", "quality-first"},
		{"reserveResolver", "claude-sonnet", "claude-wrapper", "wrapper:ask", "disabled"},
		{"externalModelMode", "runtime-default", "pinned-top-pro"},
	} {
		if rapid.Bool().Draw(t, "sets") {
			fmt.Fprintf(&b, "%s: %s\n", key[0], pick(t, key[0], key[1:]...))
		}
	}
	fmt.Fprintf(&b, "externalOpinionCounts: {%s: %d}\n", pick(t, "lane", someLanes...), pick(t, "count", 1, 2, 3))
	fmt.Fprintf(&b, "externalPriorityProfiles:\n  %s:\n", pick(t, "profile", "mine", "balanced", "quality-first"))
	order := rapid.SliceOfN(rapid.SampledFrom([]string{"codex", "claude", "reserve", "claude-secret", "gemini", "qwen"}), 0, 7)
	for _, lane := range someLanes {
		fmt.Fprintf(&b, "    %s: [%s]\n", lane, strings.Join(order.Draw(t, "order"), ", "))
	}
	return []byte(b.String())
}

// eachDecision checks automatic decisions over random layers, requests and facts.
func eachDecision(t *testing.T, check func(*rapid.T, role.Role, resolve.Decision)) {
	seen := map[resolve.Status]bool{}
	proptest.Check(t, func(t *rapid.T) {
		layers := make([]agentsmode.Layer, rapid.IntRange(1, 3).Draw(t, "layers"))
		for i := range layers {
			layers[i] = agentsmode.Layer{Rank: pick[agentsmode.Rank](t, "rank", "override", "local", "shared-project", "global", "program"), Data: drawFile(t)}
		}
		cfg, err := agentsmode.New(pick(t, "host", hosts...), layers...)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "lint", resolve.Lint(cfg), roundTrip(t, resolve.Lint(cfg)))
		for _, lane := range someLanes {
			takers := slices.DeleteFunc(role.Builtin(), func(r role.Role) bool { return !r.Takes(lane) })
			r := pick(t, "role", role.Role{}, pick(t, "taker", takers...), pick(t, "taker", takers...))
			req := request{Lane: lane, Role: r.Name, Placement: pick[resolve.Placement](t, "placement", "external", ""),
				Opinions: pick(t, "opinions", 0, 0, 1, 2, 3), SlotsFull: rapid.Bool().Draw(t, "full"), Standalone: pick(t, "standalone", false, false, true)}
			d := decide(t, cfg, req, facts{
				Unavailable: pick(t, "down", nil, nil, down{"codex": ""}, down{"claude": ""}, down{"reserve": ""}),
				Trusted:     pick(t, "trust", nil, trust{"wrapper": true}),
			})
			equal(t, "standalone", req.Standalone, d.Standalone)
			seen[d.Status] = true
			check(t, r, d)
		}
	})
	if !t.Failed() && (!seen["external"] || !seen["blocked"]) {
		t.Errorf("the cases reached only %v", seen)
	}
}

func TestAutomaticRoutingKeepsItsRules(t *testing.T) {
	eachDecision(t, func(t *rapid.T, r role.Role, d resolve.Decision) {
		seen := map[agentsmode.Candidate]bool{}
		for _, route := range slices.Concat(d.Routes, d.Standby) {
			for rule, broken := range map[string]bool{
				"is the host":            !d.Standalone && string(route.Candidate) == string(d.Host),
				"is an example provider": route.Provider == "gemini" || route.Provider == "qwen",
				"serves a worker":        route.Candidate == "reserve" && (r.Family == "worker" || d.ExecutionRole == "external-worker"),
				"gives two opinions":     seen[route.Candidate],
				"may write":              !route.ReadOnly && (d.Opinions > 1 || d.Lane.Family() != "worker" && d.Lane.Family() != "design"),
			} {
				if broken {
					t.Fatalf("%s %s:\n%s", route.Candidate, rule, d.Explain())
				}
			}
			seen[route.Candidate] = true
		}
		equal(t, "external just when the count is met", d.Status == "external", d.Opinions > 0 && len(d.Routes) == d.Opinions)
	})
}

func TestDecisionsSurviveJSON(t *testing.T) {
	eachDecision(t, func(t *rapid.T, _ role.Role, d resolve.Decision) { equal(t, "decision", d, roundTrip(t, d)) })
}

func TestOnlyEnoughPassingOpinionsPass(t *testing.T) {
	passes := 0
	opinion := rapid.Custom(func(t *rapid.T) resolve.Opinion {
		return resolve.Opinion{
			Candidate: pick[agentsmode.Candidate](t, "candidate", "codex", "claude", "reserve", "helper"),
			Verdict:   pick[resolve.Verdict](t, "verdict", "PASS", "PASS", "PASS", "PASS", "", "REVISE", "BLOCKED"),
			Failed:    pick(t, "failed", false, false, false, true),
		}
	})
	eachDecision(t, func(t *rapid.T, _ role.Role, d resolve.Decision) {
		opinions := rapid.SliceOfN(opinion, 0, 5).Draw(t, "answers")
		passed, objected := map[agentsmode.Candidate]bool{}, false
		for _, o := range opinions {
			if !o.Failed && o.Verdict == "PASS" && strings.Contains(candidates(d.Routes, d.Standby), string(o.Candidate)) {
				passed[o.Candidate] = true
			}
			objected = objected || !o.Failed && (o.Verdict == "REVISE" || o.Verdict == "BLOCKED")
		}
		advisory := d.ExecutionRole == "consultant" || d.Opinions > 1 && (d.Lane.Family() == "worker" || d.Lane.Family() == "design")
		want := d.Status == "external" && !advisory && !objected && len(passed) >= d.Opinions
		equal(t, "passes", want, d.Gate(opinions).Verdict == "PASS")
		if want {
			passes++
		}
	})
	if passes == 0 {
		t.Error("no case passed the gate")
	}
}
