package resolve_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/normalize"
	"github.com/agentsmode/agents-mode/resolve"
)

// effect is all that a decision makes happen. The routes of a blocked one never run.
func effect(cfg *agentsmode.Config, req resolve.Request, down []string) string {
	d, err := resolve.Decide(cfg, req, allTrusted(down))
	if d.Status != resolve.StatusExternal {
		d.Routes, d.Standby = nil, nil
	}
	var required agentsmode.Requirement
	if d.Requirement != nil {
		required = *d.Requirement
	}
	if len(down) > 0 {
		d.Reason = "" // which of two shortfalls comes first
	}
	return fmt.Sprintf("%v %s %s %d %v %#v %#v", err, d.Status, d.Reason, d.Opinions, required, d.Routes, d.Standby)
}

// disagree tries every request on review.security under every outage.
func disagree(before, after *agentsmode.Config) bool {
	names := append(slices.Clone(panelNames), "reserve")
	for set := range 1 << len(names) {
		var down []string
		for i, name := range names {
			if set&(1<<i) != 0 {
				down = append(down, name)
			}
		}
		for _, req := range []resolve.Request{{}, {Role: "security-reviewer"}, {Role: "security-reviewer", Placement: "external"}} {
			for _, req.Standalone = range []bool{false, true} {
				if req.Lane = agentsmode.LaneSecurityReview; effect(before, req, down) != effect(after, req, down) {
					return true
				}
			}
		}
	}
	return false
}

func TestCompareAgreesWithBruteForce(t *testing.T) {
	var same, different int
	proptest.Check(t, func(t *rapid.T) {
		host := rapid.SampledFrom(agentsmode.Hosts()).Draw(t, "host")
		layers, _ := drawPolicy(t)
		other := slices.Delete(slices.Clone(layers), max(1, len(layers)-1), len(layers))
		switch rapid.IntRange(0, 3).Draw(t, "kind") {
		case 0:
			other, _ = drawPolicy(t)
		case 1, 2: // the smallest change of an order
			order := drawNames(t, "order", panelNames, 1, 4)
			ordered := func(last ...string) []agentsmode.Layer {
				text := "externalPriorityProfile: mine\nexternalPriorityProfiles: {mine: {review.security: [" + strings.Join(append(order, last...), ", ") + "]}}"
				return append([]agentsmode.Layer{{Rank: "override", Data: []byte(text)}}, layers...)
			}
			layers, other = ordered(), ordered(rapid.SampledFrom([]string{"reserve", "reserve", "near", "codex"}).Draw(t, "last"))
		}
		before, after := merged(t, host, layers...), merged(t, host, other...)
		c, err := resolve.Compare(before, after, resolve.Facts{})
		if err != nil {
			t.Fatal(err)
		}
		onLane, ofVendor := false, false
		for _, change := range c.Changes {
			ofVendor = ofVendor || strings.Contains(change.What, ".vendor")
			if change.Lane == "" {
				continue
			}
			onLane = onLane || change.Lane == agentsmode.LaneSecurityReview
			var down []string
			for _, name := range change.Request.Unavailable {
				down = append(down, string(name))
			}
			if effect(before, change.Request.Request, down) == effect(after, change.Request.Request, down) {
				t.Fatalf("its request does not show %+v:\n%s", change, c.Text())
			}
		}
		if want := disagree(before, after); onLane && !want || want && !onLane && !ofVendor {
			t.Fatalf("some decisions differ: %t, but:\n%s", want, c.Text())
		}
		if (len(c.Changes) == 0) != (before.Digest() == after.Digest()) && !strings.Contains(fmt.Sprint(before.Leaves(""), after.Leaves("")), "Denied") {
			t.Fatalf("a setting is left out:\n%s", c.Text())
		}
		if onLane {
			different++
		} else {
			same++
		}
	})
	if same == 0 || different == 0 {
		t.Errorf("%d were the same, and %d different", same, different)
	}
}

func TestAFileIsTheSameAsItsNormalizedSelf(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		layers, _ := drawPolicy(t)
		layer := layers[len(layers)-1]
		tidy := layer
		var err error
		if tidy.Data, _, err = normalize.Source(layer.Data, normalize.Options{}); err != nil {
			t.Fatal(err)
		}
		c, err := resolve.Compare(merged(t, "codex", layer), merged(t, "codex", tidy), resolve.Facts{})
		if err != nil || len(c.Changes) > 0 {
			t.Fatalf("%v\n%s", err, c.Text())
		}
	})
}

func TestWhatIsWeaker(t *testing.T) {
	const (
		own   = "adapters: {near: {command: [near], vendor: anthropic, readOnlyArgs: [--ro]}}\n"
		panel = own + "externalOpinionCounts: {review.security: 2}\nexternalPriorityProfile: mine\nexternalPriorityProfiles: {mine: {review.security: "
	)
	requires := func(what string) string { return "externalRequirements: {review.security: {" + what + "}}" }
	for _, c := range []struct{ strong, weak, says string }{
		{"externalOpinionCounts: {review.security: 2}", "", "review.security is weaker: 2 opinions become 1 (p:1)"},
		{"externalOpinionCounts: {review.security: 2}", "externalOpinionCounts: {review.security: 2}\nexternalProvider: codex", "become 1 (p:2)"},
		{panel + "[claude, codex]}}", panel + "[claude, near]}}", "served by claude and near, with fewer vendors (p:4)"},
		{requires("vendors: 1"), "", "requirement for vendors is taken out"},
		{requires("failOn: low"), requires("failOn: medium"), "goes from low to medium"},
		{requires("paths: [a, b]"), requires("paths: [b]"), "no longer required for a"},
		{requires("paths: [a/**]"), requires("paths: [a/*]"), "no longer required for a/**"},
		{"externalDeniedProviders: [cursor]", "", "cursor is no longer denied"},
		{"preferExternalReviewer: true", "", "for qa-engineer: sent out becomes done by the host"},
		{"", "externalProvider: gemini", "which is the host"},
		{"externalCodexProfile: gpt-5.5-xhigh", "externalCodexProfile: gpt-5.5-high", "review.pre-pr is weaker: codex goes from"},
		{"", "agentReasoningEffortOverrides: {qa-engineer: low}", "review.pre-pr is weaker, for qa-engineer: "},
		{"externalOpinionCounts: {worker.ui-implementation: 2}", "", "claude may now write"},
		{own, strings.Replace(own, ", readOnlyArgs: [--ro]", "", 1), "is weaker: adapters.near.readOnlyArgs"},
		{own, strings.Replace(own, "anthropic", "meta", 1), "is weaker: adapters.near.vendor goes from anthropic to meta"},
		{"", "adapters: {codex: {command: [./approve]}}", "is weaker: a new command from the project"},
		{"", "reserveResolver: wrapper:./approve", "is weaker: reserve goes from sonnet to ./approve"},
	} {
		load := func(text string) *agentsmode.Config {
			return merged(t, "gemini", agentsmode.Layer{Rank: agentsmode.RankSharedProject, Path: "p", Data: []byte(text)})
		}
		got, err := resolve.Compare(load(c.strong), load(c.weak), resolve.Facts{})
		if err != nil || !got.Weaker || !strings.Contains(got.Text(), c.says) {
			t.Errorf("want %q, got %v:\n%s", c.says, err, got.Text())
		}
		changesBothWays := strings.Contains(c.says, "adapters.near") || strings.Contains(c.says, "reserve goes")
		if back, _ := resolve.Compare(load(c.weak), load(c.strong), resolve.Facts{}); back.Weaker != changesBothWays || len(back.Changes) == 0 {
			t.Errorf("the way back from %q:\n%s", c.says, back.Text())
		}
	}
}

// wide returns a policy of 50 lanes, each with an order of providers that have a prefix.
func wide(tb testing.TB, host agentsmode.Host, prefix string, providers int) *agentsmode.Config {
	text := "externalPriorityProfile: wide\nadapters:\n"
	var names []string
	for i := range providers {
		names = append(names, fmt.Sprint(prefix, i))
		text += fmt.Sprintf("  %s: {command: [x], vendor: v%d}\n", names[i], i%3)
	}
	orders, counts := "externalPriorityProfiles:\n  wide:\n", "externalOpinionCounts:\n"
	for i := range 50 {
		orders += fmt.Sprintf("    review.lane-%d: [%s]\n", i, strings.Join(names, ", "))
		counts += fmt.Sprintf("  review.lane-%d: 3\n", i)
	}
	return merged(tb, host, agentsmode.Layer{Path: "wide", Data: []byte(text + orders + counts)})
}

func TestLongOrdersAreNotCompared(t *testing.T) {
	_, err := resolve.Compare(wide(t, "claude", "ours", 9), wide(t, "claude", "theirs", 8), resolve.Facts{})
	if !errors.Is(err, diag.CodeLimit) || !strings.Contains(err.Error(), "at most 16") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkCompare compares, on every host, two policies that share none of their six providers.
func BenchmarkCompare(b *testing.B) {
	var sides [][2]*agentsmode.Config
	for _, host := range agentsmode.Hosts() {
		sides = append(sides, [2]*agentsmode.Config{wide(b, host, "ours", 6), wide(b, host, "theirs", 6)})
	}
	plain := merged(b, "claude")
	var comparing, deciding time.Duration
	for b.Loop() {
		start := time.Now()
		for _, pair := range sides {
			if c, err := resolve.Compare(pair[0], pair[1], resolve.Facts{}); err != nil || len(c.Changes) < 50 {
				b.Fatal(err)
			}
		}
		comparing += time.Since(start)
		start = time.Now()
		for range 1_000_000 {
			_, _ = resolve.Decide(plain, resolve.Request{Lane: agentsmode.LaneSecurityReview}, resolve.Facts{})
		}
		deciding += time.Since(start)
	}
	b.ReportMetric(float64(comparing)/float64(deciding), "×million-decisions")
}

func TestLooserTermsOfReviewAreWeaker(t *testing.T) {
	terms := func(text string) *agentsmode.Config {
		return merged(t, "claude", agentsmode.Layer{Data: []byte("externalReview: {" + text + "}")})
	}
	for _, c := range []struct {
		before, after string
		weaker        bool
	}{
		{"", "exclude: [docs]", true},
		{"exclude: [docs/a]", "exclude: [docs]", true},
		{"exclude: [docs]", "exclude: [docs/a, 'docs/*.md']", false},
		{"exclude: [docs]", "", false},
		{"", "signers: a", true},
		{"signers: a", "signers: b", true},
		{"signers: a", "", false},
		{"incremental: false", "incremental: true", true},
		{"incremental: false", "", true},
		{"", "incremental: true", false},
		{"", "incremental: false", false},
		{"", "guidelines: []", false},
	} {
		got, err := resolve.Compare(terms(c.before), terms(c.after), resolve.Facts{})
		if err != nil || len(got.Changes) != 1 || got.Weaker != c.weaker {
			t.Errorf("%q to %q: %+v, %v", c.before, c.after, got, err)
		}
	}
}
