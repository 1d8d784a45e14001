package dispatch_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// config loads a new project whose policy is in the home folder.
func config(t testing.TB, lines ...string) *agentsmode.Config {
	t.Helper()
	cfg, err := agentsmode.Load(agentsmodetest.Project(t, agentsmode.HostClaude, agentsmodetest.Global(lines...)))
	must(t, err)
	return cfg
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// decide is standalone, so a review's order is claude, codex, reserve.
func decide(t testing.TB, cfg *agentsmode.Config, lane agentsmode.Lane, opinions int) resolve.Decision {
	t.Helper()
	d, err := dispatch.Assign(cfg, resolve.Request{Lane: lane, Opinions: opinions, Standalone: true}, resolve.Facts{})
	must(t, err)
	return d
}

func says(answer string) provider.Record {
	return provider.Record{Outcome: provider.OutcomeOK, Answer: answer}
}

func fails(outcome provider.Outcome) provider.Record { return provider.Record{Outcome: outcome} }

var pass, revise = says("Fine.\nGATE: PASS"), says("A bug.\nGATE: REVISE")

// fake answers by model, or else by candidate, or else with a pass.
type fake struct {
	records map[string]provider.Record
	mu      sync.Mutex
	jobs    []provider.Job
}

func (f *fake) launch(_ context.Context, job provider.Job) provider.Record {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.jobs = append(f.jobs, job)
	for _, key := range []string{job.Route.Model, string(job.Route.Candidate)} {
		if record, ok := f.records[key]; ok {
			return record
		}
	}
	return pass
}

func outcomes(r dispatch.Result) string {
	var list []string
	for _, a := range r.Runs {
		list = append(list, strings.TrimSuffix(string(a.Candidate)+":"+string(a.Outcome)+"<"+string(a.Replaces), "<"))
	}
	return strings.Join(list, " ")
}

// events returns a ledger's events, and fails unless every run that began has ended.
func events(t *testing.T, dir string) (all []ledger.Event) {
	t.Helper()
	open := map[string]bool{}
	for e, err := range ledger.Read(dir) {
		must(t, err)
		id, _, _ := strings.Cut(e.RunID, "~")
		if all, open[id] = append(all, e), true; e.Status != ledger.StateRunning && e.Status != ledger.StatePlanned {
			delete(open, id)
		}
	}
	if len(open) > 0 {
		t.Errorf("unfinished runs: %v", open)
	}
	return all
}

type repo struct {
	git.Repo
	t *testing.T
}

// newRepo makes the project a repository on a branch that has left main.
func newRepo(t *testing.T, cfg *agentsmode.Config) repo {
	r := repo{git.Repo{Dir: cfg.Location().Project, Env: []string{"HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}}, t}
	r.git("init", "-b", "main")
	r.commit("a.txt", "one\n")
	r.git("checkout", "-b", "topic")
	return r
}

func (r repo) git(args ...string) string {
	r.t.Helper()
	out, err := r.Run(r.t.Context(), append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	must(r.t, err)
	return out
}

func (r repo) write(name, text string) {
	must(r.t, os.MkdirAll(filepath.Dir(filepath.Join(r.Dir, name)), 0o777))
	must(r.t, os.WriteFile(filepath.Join(r.Dir, name), []byte(text), 0o666))
}

func (r repo) commit(name, text string) {
	r.write(name, text)
	r.git("add", name)
	r.git("commit", "-m", name)
}
