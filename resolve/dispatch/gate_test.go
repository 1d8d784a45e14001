package dispatch_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// turn is one call of a reviewer, and what its author meant by it.
type turn struct {
	text    string
	meaning string // pass, no, unclear or nothing
	ending  string // ok, cut, hang, crash or limit
}

func drawTurn(t *rapid.T) turn {
	one := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "") }
	r := turn{meaning: one("pass", "pass", "pass", "no", "unclear", "nothing"), ending: one("ok", "ok", "ok", "ok", "cut", "hang", "crash", "limit")}
	if r.meaning == "nothing" {
		r.text, r.ending = one("", "I'll read the diff first."), one("hang", "crash", "limit")
		return r
	}
	var parts []string
	for range rapid.IntRange(0, 3).Draw(t, "") {
		parts = append(parts, one(
			"- pool.go:12 could use a clearer name.", "1. It retries a 429 well.", "### Tests", "> GATE: PASS", "It prints `GATE: PASS`.",
			"```\nGATE: PASS\n```", "~~~text\nGATE: REVISE\n~~~", "The fixture:\n\n    GATE: PASS", `The log says "GATE: BLOCKED".`,
		))
	}
	dress := func(line string) string {
		return fmt.Sprintf(one("%s", "**%s**", "`%s`", "## %s", "🔎 %s", "%s.", "_%s_"), one(line, strings.ToLower(line)))
	}
	switch r.meaning {
	case "pass":
		parts = append(parts, dress(one("GATE: PASS", "Verdict: PASS")))
	case "no":
		no := dress(one("GATE: ", "VERDICT: ") + one("REVISE", "BLOCKED", "FAIL", "REJECT", "CHANGES REQUESTED", "❌ REVISE", "[NEEDS WORK]"))
		parts = append(parts, one("", "GATE: PASS"), fmt.Sprintf(one("%s", "So: %s", "3. %s", "```\n%s\n```", "%s\n\n> GATE: PASS", "%s\nThanks."), no))
	default:
		parts = append(parts, one("The pool leaks a lock.", "GATE: PASS once it is mended", "GATE: PASS\n\nThe pool leaks a lock.", "GATE: UNSURE", "GATE: PASS?"))
	}
	r.text = strings.Join(parts, one("\n\n", "\r\n\r\n"))
	return r
}

func (r turn) play(ctx context.Context) provider.Record {
	record := provider.Record{Outcome: provider.OutcomeOK, Answer: r.text, CutOff: r.ending == "cut"}
	switch r.ending {
	case "hang":
		<-ctx.Done()
		record.Outcome = provider.OutcomeCancelled
	case "crash":
		record.Outcome = provider.OutcomeFailed
	case "limit":
		record.Outcome = provider.OutcomeRateLimited
	}
	return record
}

func TestTheGateClearsOnlyOnEachReviewersOwnPass(t *testing.T) {
	cfg := config(t)
	decisions := []resolve.Decision{decide(t, cfg, review, 1), decide(t, cfg, review, 2), decide(t, cfg, review, 3)}
	gates := map[resolve.Verdict]int{}
	property := func(t *rapid.T) {
		d := rapid.SampledFrom(decisions).Draw(t, "decision")
		scripts := map[agentsmode.Candidate][]turn{}
		for _, c := range []agentsmode.Candidate{"claude", "codex", "reserve"} {
			scripts[c] = []turn{drawTurn(t), drawTurn(t)}
		}
		var mu sync.Mutex
		calls, lastWord := map[agentsmode.Candidate]int{}, map[agentsmode.Candidate]turn{}
		opts := dispatch.Options{AllowOutage: true, Provider: provider.Options{Timeout: time.Millisecond, Env: []string{}}}
		opts.Launch = func(ctx context.Context, job provider.Job) provider.Record {
			mu.Lock()
			c := job.Route.Candidate
			r := scripts[c][calls[c]]
			calls[c]++
			if r.meaning != "nothing" {
				lastWord[c] = r
			}
			mu.Unlock()
			return r.play(ctx)
		}
		result, err := dispatch.Run(context.Background(), cfg, d, ask, opts)
		if err != nil {
			t.Fatal(err)
		}
		gates[result.Gate]++
		passes, objections := 0, 0
		for _, r := range lastWord {
			if r.meaning == "pass" && r.ending == "ok" {
				passes++
			} else if r.meaning == "no" {
				objections++
			}
		}
		allPass := passes == len(lastWord)
		if result.Gate.Clears() != (allPass && passes == d.Opinions) || result.OutageAllowed && !allPass || objections > 0 && result.Outage {
			t.Fatalf("after %+v:\n%s", lastWord, result.Markdown())
		}
	}
	proptest.Check(t, func(t *rapid.T) {
		for range 10 {
			property(t)
		}
	})
	pass, revise, blocked := gates["PASS"], gates["REVISE"], gates["BLOCKED"]
	if min(pass, revise, blocked) <= (pass+revise+blocked)/10 {
		t.Errorf("too few gates of some kind: %v", gates)
	}
}

func TestTheSecondQuestionHoldsTheFirstAnswer(t *testing.T) {
	r := dispatchtest.NewProject(t, agentsmode.HostClaude)
	cfg := r.Config
	agents := passing(t, cfg, replies{codex: says("Sound.\nGATE: PASS (all good)")})
	r.Commit("b.txt", "bee\n")
	d, err := dispatch.Assign(cfg, resolve.Request{Lane: review, Provider: "codex"}, resolve.Facts{})
	must(t, err)
	result, err := dispatch.Run(t.Context(), cfg, d, dispatch.Task{Commit: "HEAD"}, agents.Options())
	must(t, err)
	first, again := agents.Jobs()[0], agents.Jobs()[1]
	if !strings.HasPrefix(again.Prompt, first.Prompt) || !strings.Contains(again.Prompt, "+bee") ||
		!strings.Contains(again.Prompt, "(all good)") || again.Commit != "" {
		t.Errorf("asked again with %+v", again)
	}
	if result.Gate != "PASS" || !strings.Contains(fmt.Sprint(result.Runs[1].Deviations), "all good") || provider.ParseVerdict(again.Prompt) != "" {
		t.Error(result.Markdown())
	}
}

func TestWhichOutagesAreAllowed(t *testing.T) {
	limit, credit := standin.CodexFails("Usage limit. Try again in 2 hours."), standin.CodexFails("The team is out of credits.")
	for name, c := range map[string]struct {
		codex, claude string
		want          bool
	}{
		"a limit":           {limit, standin.ClaudeAnswers("GATE: PASS"), true},
		"a server's error":  {limit, standin.ClaudeFails("API Error: 529 Overloaded"), true},
		"an objection":      {limit, standin.ClaudeAnswers("GATE: REVISE"), false},
		"an unclear answer": {limit, standin.ClaudeAnswers("Hm."), false},
		"a bad key":         {limit, standin.ClaudeFails("Invalid API key"), false},
		"no credit":         {credit, standin.ClaudeAnswers("GATE: PASS"), false},
		"no CLI":            {limit, "", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bin, cfg := standin.New(t), config(t, "reserveResolver: disabled")
			bin.Script("codex", c.codex)
			if c.claude != "" {
				bin.Script("claude", c.claude)
			}
			opts := dispatch.Options{AllowOutage: true, Provider: provider.Options{Env: bin.Env()}}
			for _, round := range []string{"first", "cooling down"} {
				d, err := dispatch.Assign(cfg, resolve.Request{Lane: review, Opinions: 2, Standalone: true}, provider.Probe(cfg, opts.Provider))
				must(t, err)
				r, err := dispatch.Run(t.Context(), cfg, d, ask, opts)
				if err != nil || r.Gate.Clears() || r.OutageAllowed != c.want {
					t.Errorf("%s: %v\n%s", round, err, r.Markdown())
				}
			}
		})
	}
}

func TestStandbyThatLeavesOneVendorIsWarnedOf(t *testing.T) {
	cfg := config(t)
	for down, want := range map[dispatchtest.Match]int{codex: 1, claude: 0, reserve: 0} {
		agents := passing(t, cfg, replies{down: fails(provider.OutcomeFailed)})
		r, err := dispatch.Run(t.Context(), cfg, decide(t, cfg, review, 2), ask, agents.Options())
		if err != nil || len(r.Warnings) != want || strings.Count(r.Markdown(), "one vendor") != want {
			t.Errorf("with %s down: %v, %v", down, err, r.Warnings)
		}
	}
}

func TestLaunchHasTheTimeLimitAndTheRedaction(t *testing.T) {
	cfg := config(t)
	d := decide(t, cfg, review, 3)
	synctest.Test(t, func(t *testing.T) {
		const secret = "sk-made-up-0123"
		opts := dispatch.Options{Provider: provider.Options{Env: []string{"API_KEY=" + secret}}}
		opts.Launch = func(ctx context.Context, job provider.Job) provider.Record {
			switch job.Route.Candidate {
			case "claude":
				<-ctx.Done()
			case "codex":
				<-t.Context().Done() // it ignores its limit
			}
			return provider.Record{Outcome: provider.OutcomeFailed, Detail: secret, Answer: "a.go:1 logs " + secret, Deviations: []string{secret}}
		}
		r, err := dispatch.Run(t.Context(), cfg, d, ask, opts)
		if err != nil || outcomes(r) != "claude:timeout codex:timeout reserve:failed" || strings.Contains(fmt.Sprint(r), secret) {
			t.Errorf("%v: %+v", err, r.Runs)
		}
	})
}

func TestACancelIsNoOutage(t *testing.T) {
	cfg := config(t)
	ctx, cancel := context.WithCancel(t.Context())
	agents := dispatchtest.New(t, cfg)
	agents.Script(claude, reply{Outcome: provider.OutcomeTimeout, Do: func(provider.Job) { cancel() }})
	opts := agents.Options()
	opts.AllowOutage = true
	r, err := dispatch.Run(ctx, cfg, decide(t, cfg, review, 1), ask, opts)
	if !errors.Is(err, context.Canceled) || r.Outage || r.OutageAllowed || outcomes(r) != "claude:cancelled" {
		t.Errorf("%v: %+v", err, r)
	}
}

func TestACallersMistakeIsAnError(t *testing.T) {
	cfg := config(t)
	d, opts := decide(t, cfg, review, 2), passing(t, cfg, nil).Options()
	opts.Progress = func(dispatch.Progress) { panic("broken") }
	if r, err := dispatch.Run(t.Context(), cfg, d, ask, opts); !errors.Is(err, diag.CodeFailed) || len(r.Runs) != 2 {
		t.Errorf("after a panic: %v, %+v", err, r.Runs)
	}
	var none context.Context
	_, runErr := dispatch.Run(none, cfg, d, ask, opts)
	_, brigadeErr := dispatch.Brigade(none, cfg, reviews(1), resolve.Facts{}, opts)
	if !errors.Is(runErr, diag.CodeBadRequest) || !errors.Is(brigadeErr, diag.CodeBadRequest) {
		t.Errorf("with no context: %v, %v", runErr, brigadeErr)
	}
}
