package review_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/provider"
	"github.com/agentsmode/agents-mode/resolve/review"
)

func TestOneRepositorysFindingsReachNoOther(t *testing.T) {
	t.Parallel()
	server, first, second := newWorld(t), newWorld(t), newWorld(t)
	server.run(review.Options{Dir: first.Dir}, replies{"": revise}, "REVISE", 1)
	// Its branch has the same name, and even the same change.
	r := server.run(review.Options{Dir: second.Dir}, replies{"": pass}, "PASS", 1)
	equal(t, false, strings.Contains(server.jobs[0].Prompt+r.Markdown(), hole.Title))
}

func TestReplicasShareARecordOfANamedChange(t *testing.T) {
	t.Parallel()
	tenant, store := newWorld(t), &dispatchtest.Store{}
	request := func(repository string, answer reply, gate string, calls int) (*world, review.Result) {
		replica := newWorld(t)
		clone := filepath.Join(t.TempDir(), "clone.git")
		tenant.Git("clone", "--bare", ".", clone)
		opts := review.Options{Dir: clone, Base: "main", Head: tenant.Git("rev-parse", "HEAD"), Repository: repository, ChangeName: "pull/7", Store: store}
		r := must(replica.try(t.Context(), replica.Config, opts, replies{"": answer}))
		equal(t, fmt.Sprint(gate, calls), fmt.Sprint(string(r.Gate), len(replica.jobs)))
		_, err := os.Stat(filepath.Join(replica.Options.State, "reviews"))
		equal(t, true, os.IsNotExist(err))
		return replica, r
	}
	request("acme/shop", revise, "REVISE", 1)
	request("acme/shop", pass, "REVISE", 0)
	tenant.Commit("change.txt", "mended\n")
	replica, r := request("acme/shop", pass, "PASS", 1)
	equal(t, true, strings.Contains(replica.jobs[0].Prompt, hole.Title) && len(r.Gone) == 1)
	replica, _ = request("acme/other", pass, "PASS", 1)
	equal(t, false, strings.Contains(replica.jobs[0].Prompt, hole.Title))
}

func TestWhatIsPostedNamesNothingOfTheServer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, guarded)
	w.Commit("auth/key", "k\n")
	w.Write("dirty.txt", "so that the commit is checked out elsewhere\n")
	opts := review.Options{Head: "HEAD"}
	opts.Dispatch = dispatchtest.New(t, w.Config).Options()
	opts.Dispatch.Provider.Funcs = map[agentsmode.Provider]provider.Func{provider.Others: func(_ context.Context, job provider.Job) provider.Record {
		if job.Lane == "review.security" {
			return provider.Record{Outcome: provider.OutcomeRateLimited, Detail: "org-4711 at llm.internal is out of tokens"}
		}
		file := filepath.Join(job.Project, "auth", "key")
		note := finding.Note{Severity: "low", File: file, Line: 1, Title: "See " + file, Body: "And " + filepath.Join(w.Options.Home, "notes")}
		return provider.Record{Outcome: provider.OutcomeOK, Answer: dispatchtest.Findings("PASS", note).Answer}
	}}
	for range 2 { // the second time they are cooling down
		r := must(review.Run(t.Context(), w.Config, opts))
		equal(t, "[low] auth/key:1: See auth/key", r.Findings[0].String())
		equal(t, true, strings.Contains(r.Markdown(), "auth/key matches auth/\\*\\* (.agents-mode.yaml:1)"))
		for _, posted := range []string{r.Markdown(), r.GitHub(), string(r.SARIF())} {
			if strings.Contains(posted, "org-4711") || strings.Contains(posted, os.TempDir()+"/") || !strings.Contains(posted, "no verdict") {
				t.Error(posted)
			}
		}
	}
}

func TestPartsFitEachRoute(t *testing.T) {
	t.Parallel()
	const limit = 16_000
	w := newWorld(t, fmt.Sprintf("adapters: {codex: {maxPromptBytes: %d}}", limit))
	for i := range 30 {
		w.Commit(fmt.Sprint("file", i), strings.Repeat(fmt.Sprintln("a line of file", i), 60))
	}
	opts := review.Options{Material: strings.Repeat("Much to say. ", 3000)}
	sent := func() map[agentsmode.Candidate]int {
		calls := map[agentsmode.Candidate]int{}
		for _, job := range w.jobs {
			calls[job.Route.Candidate]++
			equal(t, true, job.Route.Candidate != "codex" || len(job.Prompt) <= limit)
		}
		return calls
	}
	// Standby gets parts of its own size, and does not make the first route's small.
	r := must(w.try(t.Context(), w.Config, opts, replies{"codex": pass, "": broken}))
	equal(t, "PASS", r.Gate)
	parts := sent()["codex"]
	equal(t, map[agentsmode.Candidate]int{"claude": 1, "reserve": 1, "codex": parts}, sent())
	equal(t, true, parts > 3)
	w.check(opts, "PASS")

	opts.Again, opts.Request.Opinions = true, 2
	equal(t, parts, len(w.run(opts, replies{"": pass}, "PASS", parts+1).Parts))
	equal(t, 1, sent()["claude"])

	w.Options.Layers = []agentsmode.Layer{{Data: []byte("adapters: {claude: {maxPromptBytes: 3000}}")}}
	_, err := w.try(t.Context(), w.config(), opts, nil)
	equal(t, true, errors.Is(err, diag.CodeLimit) && strings.Contains(err.Error(), "adapters.claude.maxPromptBytes"))
}
