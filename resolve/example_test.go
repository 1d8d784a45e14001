package resolve_test

import (
	"fmt"
	"log"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
)

func ExampleDecide() {
	cfg, err := agentsmode.New(agentsmode.HostClaude, agentsmode.Layer{
		Rank: agentsmode.RankLocal,
		Data: []byte("preferExternalReviewer: true\nexternalOpinionCounts: {review.security: 2}"),
	})
	if err != nil {
		log.Fatal(err)
	}
	loggedOut := resolve.Facts{Unavailable: map[agentsmode.Candidate]string{agentsmode.CandidateCodex: "not logged in"}}
	for _, facts := range []resolve.Facts{{}, loggedOut} {
		d, err := resolve.Decide(cfg, resolve.Request{Role: "security-reviewer"}, facts)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(d.Summary())
	}
	// Output:
	// security-reviewer on review.security: external, served by codex and reserve (claude sonnet)
	// security-reviewer on review.security: blocked (opinion-shortfall): wants 2 opinions, can get 1
}

func ExampleDecision_Gate() {
	d := resolve.Decision{Status: resolve.StatusExternal, Lane: agentsmode.LaneSecurityReview, Opinions: 2}
	codex := resolve.Opinion{Candidate: agentsmode.CandidateCodex, Verdict: resolve.VerdictPass}
	reserve := resolve.Opinion{Candidate: agentsmode.CandidateReserve, Verdict: resolve.VerdictPass}
	fmt.Println(d.Gate([]resolve.Opinion{codex, codex}).Verdict)
	fmt.Println(d.Gate([]resolve.Opinion{codex, reserve}).Verdict)
	// Output:
	// BLOCKED
	// PASS
}

func ExampleStanding() {
	fmt.Println(resolve.Standing(agentsmode.ModeManual, resolve.Situation{Asked: true}))
	fmt.Println(resolve.Standing(agentsmode.ModeForce, resolve.Situation{Unavailable: true}))
	// Output:
	// required
	// required-but-unavailable
}

func ExampleWaves() {
	waves, err := resolve.Waves([]resolve.Item{
		{ID: "api", Scope: []string{"server"}},
		{ID: "ui", Scope: []string{"web/**/*.ts"}},
		{ID: "login", Scope: []string{"server/login.go"}},
		{ID: "review", DependsOn: []string{"ui", "login"}},
	}, agentsmode.ModeAuto, resolve.Situation{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(waves)
	// Output: [[api ui] [login] [review]]
}

func ExampleCompare() {
	load := func(policy string) *agentsmode.Config {
		cfg, err := agentsmode.New(agentsmode.HostClaude, agentsmode.Layer{Path: "team.yaml", Data: []byte(policy)})
		if err != nil {
			log.Fatal(err)
		}
		return cfg
	}
	before := load("externalOpinionCounts: {review.security: 2}")
	after := load("externalOpinionCounts: {review.security: 1}")
	comparison, err := resolve.Compare(before, after, resolve.Facts{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(comparison.Text())
	// Output: review.security is weaker: 2 opinions become 1 (team.yaml:1)
}
