package dispatch_test

import (
	"context"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func TestAFunctionServesTheWrapperOrAllOthers(t *testing.T) {
	t.Parallel()
	answers := func(answer string) provider.Func {
		return func(context.Context, provider.Job) provider.Record {
			return provider.Record{Outcome: provider.OutcomeOK, Answer: answer}
		}
	}
	for _, key := range []agentsmode.Provider{agentsmode.ProviderWrapper, provider.Others} {
		cfg := config(t, "reserveResolver: wrapper:tools/missing")
		funcs := map[agentsmode.Provider]provider.Func{"codex": answers("GATE: PASS"), key: answers("GATE: REVISE")}
		opts := dispatch.Options{Provider: provider.Options{Env: []string{}, Funcs: funcs}}
		r, err := dispatch.Do(t.Context(), cfg, resolve.Request{Lane: review, Opinions: 2}, ask, opts)
		must(t, err)
		if outcomes(r) != "codex:ok reserve:ok" || r.Runs[0].Verdict != "PASS" || r.Runs[1].Verdict != "REVISE" {
			t.Errorf("under the key %s:\n%s", key, r.Markdown())
		}
		if got, want := len(provider.Inspect(cfg, opts.Provider)), len(cfg.Providers())+1; got != want {
			t.Errorf("under the key %s there are %d providers, want %d", key, got, want)
		}
	}
}
