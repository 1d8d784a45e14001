package contracttest_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contracttest"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// usage returns what a record holds after some requests to the mock.
func usage(requests int) provider.Tokens {
	return provider.Tokens{
		Input:  requests * contracttest.InputTokens,
		Cached: requests * contracttest.CachedTokens,
		Output: requests * contracttest.OutputTokens,
	}
}

func TestFourCLIsGiveFourOpinionsWithTheirUsage(t *testing.T) {
	t.Parallel()
	const policy = `externalPriorityProfile: four
externalPriorityProfiles:
  four:
    review.pre-pr: [codex, claude, opencode, copilot]
externalOpinionCounts:
  review.pre-pr: 4
`
	answer := func(api contracttest.API) string { return "Seen at " + string(api) + ".\n\nGATE: PASS" }
	w := contracttest.New(t, func(req contracttest.Request) contracttest.Reply {
		return contracttest.Reply{Text: answer(req.API)}
	})
	w.Commit(t, ".agents-mode.yaml", policy)
	w.Git(t, "switch", "--create", "topic")
	w.Commit(t, "mean.py", "mean = statistics.mean\n")

	out, exit := w.Run(t, contracttest.Build(t), "run", "review.pre-pr", "--base", "main", "--json")
	var result dispatch.Result
	err := json.Unmarshal([]byte(out), &result)
	if err != nil || exit != 0 || result.Gate != "PASS" || len(result.Runs) != 4 {
		t.Fatalf("want four runs that pass, got exit %d (%v):\n%s", exit, err, out)
	}
	for i, want := range []struct {
		provider agentsmode.Provider
		model    string // its start, if the CLI names the one that answered
		priced   bool
	}{{codex, "", false}, {claude, "claude-", true}, {openCode, "", true}, {copilot, "model", false}} {
		got, api := result.Runs[i], apis[want.provider]
		if got.Provider != want.provider || got.Answer != answer(api) {
			t.Fatalf("want %s and its own answer: %+v", want.provider, got)
		}
		request := w.Last(t, api)
		wantAll(t, request.Text, "+mean = statistics.mean")
		if tokens := usage(1); got.Tokens != tokens {
			t.Errorf("%s: tokens %+v, want %+v", got.Provider, got.Tokens, tokens)
		}
		named := got.ActualModel == request.Model
		if named != (want.model != "") || !strings.HasPrefix(got.ActualModel, want.model) {
			t.Errorf("%s: the record names %q, and %q answered", got.Provider, got.ActualModel, request.Model)
		}
		if priced := got.CostUSD > 0; priced != want.priced {
			t.Errorf("%s: cost %v", got.Provider, got.CostUSD)
		}
	}
	// The world sets OpenCode's prices.
	if got, want := result.Runs[2].CostUSD, (3*1+10_000*0.1+7*2)/1e6; math.Abs(got-want) > 1e-9 {
		t.Errorf("OpenCode cost %v, want %v", got, want)
	}
}
