package dispatch_test

import (
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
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

type (
	reply   = dispatchtest.Reply
	replies = map[dispatchtest.Match]reply
)

var (
	anyJob  = dispatchtest.Match{}
	claude  = dispatchtest.Match{Candidate: "claude"}
	codex   = dispatchtest.Match{Candidate: "codex"}
	reserve = dispatchtest.Match{Candidate: "reserve"}

	pass, revise = dispatchtest.Pass(), dispatchtest.Revise("A bug.")
)

func says(answer string) reply { return reply{Answer: answer} }

func fails(outcome provider.Outcome) reply { return reply{Outcome: outcome} }

// passing returns providers that pass every job, but for some exceptions, which must not overlap.
func passing(t *testing.T, cfg *agentsmode.Config, exceptions replies) *dispatchtest.Providers {
	agents := dispatchtest.New(t, cfg)
	for match, reply := range exceptions {
		agents.Always(match, reply)
	}
	agents.Always(anyJob, pass)
	return agents
}

// recordedIn returns the options of some providers, with a work item.
func recordedIn(dir string, agents *dispatchtest.Providers) dispatch.Options {
	opts := agents.Options()
	opts.WorkItem = dir
	return opts
}

func outcomes(r dispatch.Result) string {
	var list []string
	for _, a := range r.Runs {
		list = append(list, strings.TrimSuffix(string(a.Candidate)+":"+string(a.Outcome)+"<"+string(a.Replaces), "<"))
	}
	return strings.Join(list, " ")
}

// events returns a ledger's events, and fails unless every run that began has ended, and none draws a warning.
func events(t *testing.T, dir string) (all []ledger.Event) {
	t.Helper()
	open := map[string]bool{}
	for e, err := range ledger.Read(dir) {
		must(t, err)
		if warnings := ledger.Lint(dir, e); len(warnings) > 0 {
			t.Errorf("%s: %v", e.RunID, warnings)
		}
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
