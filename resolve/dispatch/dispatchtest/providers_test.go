package dispatchtest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

type (
	match = dispatchtest.Match
	reply = dispatchtest.Reply
)

var (
	anyJob, codex, reserve = match{}, match{Candidate: "codex"}, match{Candidate: "reserve"}

	review = resolve.Request{Role: "security-reviewer", Task: "Look."}
	work   = resolve.Request{Role: "backend-engineer", Task: "Mend it."}
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func config(t testing.TB, lines ...string) *agentsmode.Config {
	t.Helper()
	cfg, err := agentsmode.Load(agentsmodetest.Project(t, agentsmode.HostClaude, agentsmodetest.Global(lines...)))
	must(t, err)
	return cfg
}

func do(t testing.TB, cfg *agentsmode.Config, req resolve.Request, opts dispatch.Options) dispatch.Result {
	t.Helper()
	result, err := dispatch.Do(t.Context(), cfg, req, dispatch.Task{}, opts)
	must(t, err)
	return result
}

// story returns each attempt's candidate and outcome, and then the gate.
func story(r dispatch.Result) string {
	var text strings.Builder
	for _, a := range r.Runs {
		fmt.Fprintf(&text, "%s:%s ", a.Candidate, a.Outcome)
	}
	return text.String() + string(r.Gate)
}

func TestRepliesComeInTurnAndAreRead(t *testing.T) {
	t.Parallel()
	cfg := config(t)
	agents := dispatchtest.New(t, cfg)
	costly := dispatchtest.Revise("A leak.")
	costly.Tokens = provider.Tokens{Input: 900, Output: 40}
	costly.CostUSD = 0.25
	agents.Script(codex, reply{Answer: "Hm."}, costly)
	agents.Always(anyJob, dispatchtest.Pass())
	opts := agents.Options()
	opts.WorkItem = t.TempDir()

	first := do(t, cfg, review, opts)
	equal(t, "the first review", "codex:no-verdict codex:ok REVISE", story(first))
	equal(t, "tokens", costly.Tokens, first.Runs[1].Tokens)
	equal(t, "cost", 0.25, first.Runs[1].CostUSD)
	for range 2 {
		equal(t, "a later review", "codex:ok PASS", story(do(t, cfg, review, opts)))
	}
	jobs := agents.Jobs()
	equal(t, "jobs", 4, len(jobs))
	equal(t, "the second question quotes the first answer", true, strings.Contains(jobs[1].Prompt, "Hm."))
	report, err := ledger.Check(opts.WorkItem)
	must(t, err)
	equal(t, "the ledger closes", true, report.OK)
}

func TestEachFieldOfAMatchCounts(t *testing.T) {
	t.Parallel()
	cfg := config(t)
	agents := dispatchtest.New(t, cfg)
	want := map[string]string{}
	var items []dispatch.Item
	for _, c := range []struct {
		id    string
		match match
		req   resolve.Request
	}{
		{"both", match{Candidate: "claude", Lane: "review.pre-pr"},
			resolve.Request{Lane: "review.pre-pr", Provider: "claude"}},
		{"item", match{Item: "item"}, review},
		{"lane", match{Lane: "review.pre-pr"}, resolve.Request{Lane: "review.pre-pr"}},
		{"model", match{Model: "small"}, resolve.Request{Lane: "review.security", Model: "small"}},
		{"candidate", match{Candidate: "claude"}, resolve.Request{Lane: "review.security", Provider: "claude"}},
		{"any", anyJob, review},
	} {
		reply := dispatchtest.Revise(c.id)
		agents.Always(c.match, reply)
		want[c.id] = reply.Answer
		items = append(items, dispatch.Item{ID: c.id, Request: c.req, Prompt: "Look."})
	}
	result, err := dispatch.Brigade(t.Context(), cfg, items, resolve.Facts{}, agents.Options())
	must(t, err)
	got := map[string]string{}
	for _, item := range result.Items {
		got[item.ID] = item.Runs[0].Answer
	}
	equal(t, "answers", want, got)
}

func TestAUsageLimitLastsUntilItsReset(t *testing.T) {
	for resetsIn, lasts := range map[time.Duration]time.Duration{
		0:                     5 * time.Minute,
		time.Millisecond:      time.Second,
		90 * time.Second:      90 * time.Second,
		5*time.Hour + 1:       5*time.Hour + time.Second,
		32 * 24 * time.Hour:   32 * 24 * time.Hour,
		32*24*time.Hour + 1e9: 5 * time.Minute,
	} {
		t.Run(resetsIn.String(), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				cfg := config(t)
				agents := dispatchtest.New(t, cfg)
				agents.Script(codex, dispatchtest.UsageLimit(resetsIn))
				agents.Always(anyJob, dispatchtest.Pass())
				opts := agents.Options()
				equal(t, "at first", "codex:rate-limited reserve:ok PASS", story(do(t, cfg, review, opts)))
				time.Sleep(lasts - time.Millisecond)
				equal(t, "just before the reset", "reserve:ok PASS", story(do(t, cfg, review, opts)))
				time.Sleep(time.Millisecond)
				equal(t, "at the reset", "codex:ok PASS", story(do(t, cfg, review, opts)))
			})
		})
	}
}

func TestTheOverflowRetryTakesTheNextReply(t *testing.T) {
	t.Parallel()
	cfg := config(t, "externalProvider: codex", "externalModelMode: pinned-top-pro",
		"externalOverflowLanes: [worker.default-implementation]")
	agents := dispatchtest.New(t, cfg)
	agents.Script(codex, dispatchtest.UsageLimit(time.Hour), reply{Answer: "Done."})
	equal(t, "story", "codex:rate-limited codex:ok PASS", story(do(t, cfg, work, agents.Options())))
	jobs := agents.Jobs()
	equal(t, "the second model", jobs[0].Route.FallbackModel, jobs[1].Route.Model)
}

func TestADelayMeetsTheTimeLimitAndACancel(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		cfg := config(t)
		agents := dispatchtest.New(t, cfg)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		cancels := reply{Do: func(provider.Job) { cancel() }, Delay: time.Minute}
		agents.Script(codex, reply{Answer: "GATE: PASS", Delay: time.Hour}, cancels)
		agents.Script(reserve, reply{Answer: "GATE: PASS", Delay: time.Minute})
		began := time.Now()
		equal(t, "story", "codex:timeout reserve:ok PASS", story(do(t, cfg, review, agents.Options())))
		result, err := dispatch.Do(ctx, cfg, review, dispatch.Task{}, agents.Options())
		equal(t, "cancelled", true, errors.Is(err, context.Canceled))
		equal(t, "story", "codex:cancelled BLOCKED", story(result))
		equal(t, "time", provider.DefaultTimeout+time.Minute, time.Since(began))
	})
}

func TestAScriptSuppliesAProgramsOwnProvider(t *testing.T) {
	t.Parallel()
	cfg := config(t, "externalPriorityProfile: mine", "externalPriorityProfiles: {mine: {review.security: [local]}}")
	agents := dispatchtest.New(t, cfg)
	agents.Script(match{Candidate: "local"}, dispatchtest.Pass())
	equal(t, "story", "local:ok PASS", story(do(t, cfg, review, agents.Options())))
}

func TestAJobMayComeStraightFromPackageProvider(t *testing.T) {
	t.Parallel()
	cfg, elsewhere := config(t), t.TempDir()
	agents := dispatchtest.New(t, cfg)
	agents.Script(codex, reply{Answer: "Done.", Files: map[string]string{"a.txt": "one"}})
	job := provider.Job{Route: resolve.Route{Provider: "codex"}, Project: elsewhere}
	equal(t, "answer", "Done.", provider.Run(t.Context(), cfg, job, agents.Options().Provider).Answer)
	text, err := os.ReadFile(filepath.Join(elsewhere, "a.txt"))
	must(t, err)
	equal(t, "the file in the job's own project", "one", string(text))
}
