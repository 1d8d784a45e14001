package dispatch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

const halfDoneNotice = "An earlier run of this task was cut off, or did not pass. " +
	"You may find your own half-done work in the project. " +
	"Look at what is there first, and finish or mend it rather than do it twice."

// past is what a ledger says of one item.
type past struct {
	// pass is its latest gate, if that cleared, nothing was tried or said since, and no objection stands.
	pass *ledger.Event
	// unfinished says that an attempt began, and no gate has cleared since.
	unfinished bool
}

// readPast is for the item's turn, and no earlier.
func readPast(ctx context.Context, log *journal) past {
	events, obligations, err := log.history(ctx)
	sound := err == nil
	open := map[string]bool{}
	for _, o := range obligations {
		open[o.RunID] = o.Reason != ledger.ReasonUnfinished
	}
	var p past
	for _, e := range events {
		if saysNothing(e) {
			continue
		}
		if open[e.RunID] && e.Role == log.base.Role && sameScope(e.Scope, log.base.Scope) {
			sound = false
		}
		p.pass = nil
		if _, passed := passIn(e); passed {
			p = past{pass: &e}
		} else if e.Status == ledger.StateRunning {
			p.unfinished = true
		}
	}
	if !sound {
		p.pass = nil
	}
	return p
}

func sameScope(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// saysNothing reports whether an event only notes that an item was planned, that it never started,
// or that a run was found dead.
func saysNothing(e ledger.Event) bool {
	settled := e.Status == ledger.StateCancelled && e.Gate == ledger.GateNone && e.Provider == ""
	notRun := e.Gate == ledger.GateBlockedDependency && e.PromptFile == "" && strings.HasPrefix(e.Notes, notRunNote)
	return e.Status == ledger.StatePlanned || settled || notRun
}

// reuse gives an item its earlier pass, if there is evidence that this still holds. It reports whether it did.
func (b *brigade) reuse(ctx context.Context, m *member, d resolve.Decision, p past) bool {
	if p.pass == nil {
		return false
	}
	pass, _ := passIn(*p.pass)
	if pass.Item != m.log.stamp.item {
		return false
	}
	// A provider that is out today has still given its opinion.
	if !pass.satisfies(d, p.pass.Gate) {
		facts := b.facts
		facts.Unavailable, facts.Cooldowns = nil, nil
		allUp, err := m.item.decide(b.cfg, facts)
		if err != nil || !pass.satisfies(allUp, p.pass.Gate) {
			return false
		}
		d = allUp
	}
	result := Result{Gate: resolve.Verdict(p.pass.Gate), Decision: d, Unseen: []Unseen{}, Warnings: diag.List{}}
	var err error
	result.Runs, err = pass.attempts(m.log.dir, p.pass.Artifact)
	if err != nil {
		return false
	}
	if d.ExecutionRole == resolve.ExecutionExternalWorker && m.item.Base != "" {
		// A worker's own work changes the digest, so only the base can be compared.
		spec, err := findSubject(ctx, b.cfg, m.item, b.opts)
		if err != nil || spec.Base != pass.Base {
			return false
		}
	} else {
		now, err := readSubject(ctx, b.cfg, m.item, b.opts)
		if err != nil || now.Digest != pass.Digest {
			return false
		}
		result.Change, result.Unseen = describe(now), unseenOf(now)
	}
	m.log.reused = p.pass
	m.result = ItemResult{ID: m.item.ID, Result: result, Reused: true}
	m.outOfScope = b.writers.outside(m.item, pass.OutOfScope)
	m.err = b.emit(ctx, m.log, Event{Type: EventGate, Result: &result})
	return true
}

// satisfies reports whether a decision would make the same gate of the saved opinions.
// One counts only if its candidate may still serve, on the same provider and vendor.
func (pass savedPass) satisfies(d resolve.Decision, gate ledger.Gate) bool {
	var opinions []resolve.Opinion
	for _, o := range pass.Opinions {
		route, serves := routeOf(d, o.Candidate)
		counts := serves && route.Provider == o.Provider && route.Vendor() == o.Vendor
		opinions = append(opinions, resolve.Opinion{Candidate: o.Candidate, Verdict: o.Verdict, Failed: !counts})
	}
	return string(d.Gate(opinions).Verdict) == string(gate)
}

// attempts returns the saved opinions with their answers. It fails if one of them, or the gate's report, is gone.
func (pass savedPass) attempts(dir, report string) ([]Attempt, error) {
	if _, err := readSaved(dir, report); err != nil {
		return nil, err
	}
	var attempts []Attempt
	for _, o := range pass.Opinions {
		answer, err := readSaved(dir, o.Artifact)
		if err != nil {
			return nil, err
		}
		attempts = append(attempts, Attempt{Artifact: o.Artifact, Record: provider.Record{
			Candidate: o.Candidate, Provider: o.Provider, Model: o.Model, Outcome: provider.OutcomeOK,
			Verdict: o.Verdict, Answer: answer, Deviations: []string{},
		}})
	}
	return attempts, nil
}

// readSaved returns a file that the journal saved. A ledger's text cannot lead it out of the work item.
func readSaved(dir, name string) (string, error) {
	if !filepath.IsLocal(name) {
		return "", os.ErrNotExist
	}
	data, _, err := textfile.Read(filepath.Join(dir, name), 8*maxPrompt)
	return strings.TrimSuffix(string(data), "\n"), err
}
