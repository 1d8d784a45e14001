// Package dispatchtest scripts providers and lays out git projects, for the tests of programs that run agents.
//
// Only the providers' answers are made up. Standby, cooldowns, retries, time limits, the reading
// of verdicts and the ledger are the real ones. No agent's CLI is started, and git sees none of
// the user's settings. All of it works in parallel tests, and on the clock of [testing/synctest].
package dispatchtest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// Providers stands in for every provider. A job gets the next reply of the first script that
// matches it and has one left. If there is none, the attempt is refused and the test fails.
// It is safe for concurrent use.
type Providers struct {
	t       testing.TB
	project string

	mu      sync.Mutex
	scripts []*script
	jobs    []provider.Job
	ended   bool // the test is over, and can no longer be failed
}

type script struct {
	match   Match
	replies []Reply // those that are left
	repeats bool
}

// New returns providers that have no script yet. They write their files in the
// task's folder, or else in the config's project.
//
// A usage limit leaves its cooldown in the config's state folder, so take the config from
// [NewProject], or load it from the folders of agentsmodetest.Project.
func New(t testing.TB, cfg *agentsmode.Config) *Providers {
	t.Helper()
	p := &Providers{t: t, project: cfg.Location().Project}
	t.Cleanup(p.end)
	return p
}

// Script gives the replies in turn to the jobs that match. One that is left when the test ends fails it.
func (p *Providers) Script(match Match, replies ...Reply) {
	p.add(&script{match: match, replies: slices.Clone(replies)})
}

// Always gives one reply to any number of jobs that match. Call it after the scripts that it backs up.
func (p *Providers) Always(match Match, reply Reply) {
	p.add(&script{match: match, replies: []Reply{reply}, repeats: true})
}

func (p *Providers) add(s *script) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.scripts = append(p.scripts, s)
}

// Options returns options under which every job comes here, whatever the config says of commands.
// Each provider counts as installed and trusted. A candidate that a script has named by now counts
// as one that the program supplies, so it needs no adapter. The environment holds only git's settings.
func (p *Providers) Options() dispatch.Options {
	p.mu.Lock()
	defer p.mu.Unlock()
	funcs := map[agentsmode.Provider]provider.Func{provider.Others: p.serve}
	for _, s := range p.scripts {
		if name := s.match.Candidate; name != "" && name != agentsmode.CandidateReserve {
			funcs[agentsmode.Provider(name)] = p.serve
		}
	}
	return dispatch.Options{Provider: provider.Options{Env: gitEnv(), Funcs: funcs}}
}

// Jobs returns each job so far, in the order of arrival. That varies among jobs that run side by side.
func (p *Providers) Jobs() []provider.Job {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.jobs)
}

func (p *Providers) serve(ctx context.Context, job provider.Job) provider.Record {
	reply, scripted := p.take(job)
	if !scripted {
		return p.refuse(fmt.Sprintf("no reply is scripted for %s; add one with Script or Always", matchOf(job)))
	}
	record, err := reply.play(ctx, job, cmp.Or(job.Project, p.project))
	if err != nil {
		return p.refuse(fmt.Sprintf("the reply to %s failed: %v", matchOf(job), err))
	}
	return record
}

// take records a job, and returns its reply if it has one.
func (p *Providers) take(job provider.Job) (Reply, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.jobs = append(p.jobs, job)
	for _, s := range p.scripts {
		if len(s.replies) == 0 || !s.match.covers(matchOf(job)) {
			continue
		}
		reply := s.replies[0]
		if !s.repeats {
			s.replies = s.replies[1:]
		}
		return reply, true
	}
	return Reply{}, false
}

// refuse fails the test. A refusal is no outage, so neither a standby nor the program's own retry follows.
func (p *Providers) refuse(problem string) provider.Record {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended {
		p.t.Errorf("dispatchtest: %s", problem) // Fatalf would be wrong on this goroutine
	}
	return provider.Record{Outcome: provider.OutcomeRefused, Detail: problem}
}

func (p *Providers) end() {
	p.t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended = true
	for _, s := range p.scripts {
		if len(s.replies) > 0 && !s.repeats {
			p.t.Errorf("dispatchtest: no job took the last %d of the replies for %s; drop them, or use Always",
				len(s.replies), s.match)
		}
	}
}
