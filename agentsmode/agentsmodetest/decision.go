package agentsmodetest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
)

// External returns a security review on the host claude that wants one opinion or more. For one or two,
// the routes are codex and then reserve; one left over is on standby. For more, providers that the
// program supplies stand between those: reviewer-2, reviewer-3 and so on, each from a vendor of its name.
func External(t testing.TB, opinions int) resolve.Decision {
	t.Helper()
	if opinions < 1 {
		t.Fatalf("agentsmodetest: External gives 1 opinion or more, not %d", opinions)
	}
	req := resolve.Request{Role: reviewer, Placement: resolve.PlacementExternal, Opinions: opinions}
	if opinions <= 2 {
		return decide(t, req, resolve.Facts{})
	}
	var facts resolve.Facts
	order := []string{"codex"}
	lines := []string{"adapters:"}
	for place := 2; place < opinions; place++ {
		name := fmt.Sprint("reviewer-", place)
		facts.Supplied = append(facts.Supplied, agentsmode.Provider(name))
		order = append(order, name)
		lines = append(lines, fmt.Sprintf("  %s: {vendor: %[1]s}", name))
	}
	lines = append(lines, "externalPriorityProfile: panel",
		"externalPriorityProfiles: {panel: {review.security: ["+strings.Join(order, ", ")+", reserve]}}")
	return decide(t, req, facts, lines...)
}

// Worker returns everyday work that the host claude sends out. Its one route is codex, which may write.
func Worker(t testing.TB) resolve.Decision {
	t.Helper()
	return decide(t, resolve.Request{Role: "backend-engineer", Placement: resolve.PlacementExternal}, resolve.Facts{})
}

// Internal returns a security review that the host does itself.
func Internal(t testing.TB) resolve.Decision {
	t.Helper()
	return decide(t, resolve.Request{Role: reviewer, Placement: resolve.PlacementInternal}, resolve.Facts{})
}

// Skipped returns the decision for a consultant that is disabled.
func Skipped(t testing.TB) resolve.Decision {
	t.Helper()
	return decide(t, resolve.Request{Role: "consultant"}, resolve.Facts{}, "consultantMode: disabled")
}

// Unsupported returns the decision for an owner that was asked to run externally.
func Unsupported(t testing.TB) resolve.Decision {
	t.Helper()
	return decide(t, resolve.Request{Role: "lead", Placement: resolve.PlacementExternal}, resolve.Facts{})
}

// Blocked returns a security review that is blocked for a reason:
// [resolve.ReasonOpinionShortfall], [resolve.ReasonProviderUnavailable],
// [resolve.ReasonUnknownProfile], [resolve.ReasonLaneNotInProfile], [resolve.ReasonUndefined],
// [resolve.ReasonUntrusted], [resolve.ReasonDenied] or [resolve.ReasonRequirementUnmet].
// No other reason blocks a decision, so any other
// fails the test. The shortfall and the unmet requirement list a route, which must not be run.
func Blocked(t testing.TB, reason resolve.Reason) resolve.Decision {
	t.Helper()
	req := resolve.Request{Role: reviewer, Placement: resolve.PlacementExternal}
	var (
		facts resolve.Facts
		lines []string
	)
	switch reason {
	case resolve.ReasonOpinionShortfall:
		req.Opinions, lines = 2, []string{"reserveResolver: disabled"}
	case resolve.ReasonProviderUnavailable:
		req.Provider = agentsmode.ProviderCodex
		facts.Unavailable = map[agentsmode.Candidate]string{agentsmode.CandidateCodex: "not installed"}
	case resolve.ReasonUnknownProfile:
		lines = []string{"externalPriorityProfile: team"}
	case resolve.ReasonLaneNotInProfile:
		lines = []string{"externalPriorityProfile: team", "externalPriorityProfiles: {team: {review.pre-pr: [codex]}}"}
	case resolve.ReasonUndefined:
		lines = []string{"externalProvider: in-house"}
	case resolve.ReasonUntrusted:
		req.Provider = agentsmode.ProviderCodex
		facts.Trusted = map[agentsmode.Provider]bool{agentsmode.ProviderCodex: false}
	case resolve.ReasonDenied:
		req.Provider = agentsmode.ProviderCodex
		lines = []string{"externalDeniedProviders: [codex]"}
	case resolve.ReasonRequirementUnmet:
		req.Provider = agentsmode.ProviderCodex
		lines = []string{"externalRequirements: {review.security: {opinions: 2}}"}
	default:
		t.Fatalf("agentsmodetest: no decision is blocked for the reason %q; the doc of Blocked lists those that can be", reason)
	}
	return decide(t, req, facts, lines...)
}

const reviewer = "security-reviewer"

func decide(t testing.TB, req resolve.Request, facts resolve.Facts, lines ...string) resolve.Decision {
	t.Helper()
	cfg, err := agentsmode.New(agentsmode.HostClaude, Local(lines...))
	check(t, err)
	d, err := resolve.Decide(cfg, req, facts)
	check(t, err)
	return d
}

// Opinions returns one opinion for each verdict, from the decision's routes in
// order and then from those on standby. Too many verdicts fail the test.
func Opinions(t testing.TB, d resolve.Decision, verdicts ...resolve.Verdict) []resolve.Opinion {
	t.Helper()
	routes := slices.Concat(d.Routes, d.Standby)
	if len(verdicts) > len(routes) {
		t.Fatalf("agentsmodetest: more verdicts (%d) than the decision has routes (%d)", len(verdicts), len(routes))
	}
	opinions := make([]resolve.Opinion, len(verdicts))
	for i, verdict := range verdicts {
		opinions[i] = resolve.Opinion{Candidate: routes[i].Candidate, Verdict: verdict}
	}
	return opinions
}

// Diff returns the differences between two decisions as [cmp.Diff] does, or ""
// if there are none. It ignores what depends on how the files were laid out:
// the steps, the digest, and the places of warnings. A nil list equals an empty one.
func Diff(want, got resolve.Decision) string {
	return cmp.Diff(want, got,
		cmpopts.IgnoreFields(resolve.Decision{}, "Steps", "Digest"),
		cmpopts.IgnoreFields(diag.Diagnostic{}, "Path", "Line", "Column", "Excerpt"),
		cmpopts.EquateEmpty())
}
