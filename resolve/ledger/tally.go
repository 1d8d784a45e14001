package ledger

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// digest stands in for text of any length, so that what is kept of a line has a fixed size.
type digest [sha256.Size]byte

func runKey(id string) digest { return sha256.Sum256([]byte(runOf(id))) }

// subjectKey is the same for events with the same role and the same set of scopes.
func subjectKey(e Event) digest {
	return sha256.Sum256(fmt.Appendf(nil, "%q%q", e.Role, slices.Compact(slices.Sorted(slices.Values(e.Scope)))))
}

// agentKey is the same for events with the same subject and provider.
func agentKey(e Event) digest {
	return sha256.Sum256(fmt.Appendf(nil, "%x%s", subjectKey(e), e.Provider))
}

// tally follows a ledger event by event, each in amortized constant time.
type tally struct {
	dir      string
	accepted string

	seen    map[digest]bool       // every run
	running map[digest]Obligation // the unfinished runs
	ended   map[digest]Obligation // the ended runs that keep the item open

	// By subject, the runs in ended that the next gate, or the next PASS, closes.
	awaitGate, awaitPass map[digest][]digest
	queued               map[digest][]digest // by agent, the runs that were launched
}

func newTally(dir string) *tally {
	return &tally{
		dir: dir, seen: map[digest]bool{}, running: map[digest]Obligation{}, ended: map[digest]Obligation{},
		awaitGate: map[digest][]digest{}, awaitPass: map[digest][]digest{}, queued: map[digest][]digest{},
	}
}

// add takes in a well-formed event, and returns its faults. An event with faults closes no gate.
func (t *tally) add(e Event, line int) diag.List {
	run := runKey(e.RunID)
	_, launched := t.running[run]
	if t.seen[run] && !launched {
		return diag.List{spent(e.RunID)}
	}
	found := append(e.unproven(t.dir), t.dangling(e)...)
	t.seen[run] = true
	if e.Status.unfinished() {
		if t.running[run] = obligation(e, line, ReasonUnfinished); !launched {
			t.queued[agentKey(e)] = append(t.queued[agentKey(e)], run)
		}
		return found
	}
	delete(t.running, run)
	if e.LaunchRunID != "" {
		delete(t.running, runKey(e.LaunchRunID))
	} else if !launched && e.SchemaVersion == 1 {
		t.endOldest(agentKey(e))
	}

	subject, opinion := subjectKey(e), launched && e.Provider != "" && e.SchemaVersion == 1
	if !opinion && len(found) == 0 {
		t.settle(e, subject)
	}
	switch {
	// A consultant only advises, and a blocked opinion may be a failure that standby made up for.
	case opinion && (e.Gate != GateRevise || e.ExecutionRole == ExecutionConsultant):
		t.ended[run] = obligation(e, line, ReasonNoGate)
		t.awaitGate[subject] = append(t.awaitGate[subject], run)
	case e.Gate.objects():
		t.ended[run] = obligation(e, line, ReasonObjection)
		if e.SchemaVersion == 1 {
			t.awaitPass[subject] = append(t.awaitPass[subject], run)
		}
	}
	return found
}

// endOldest ends an agent's oldest unfinished run, for writers that give each event an unrelated id.
func (t *tally) endOldest(agent digest) {
	for len(t.queued[agent]) > 0 {
		run := t.queued[agent][0]
		t.queued[agent] = t.queued[agent][1:]
		if _, unfinished := t.running[run]; unfinished {
			delete(t.running, run)
			return
		}
	}
}

// settle closes what the gate of e closes.
func (t *tally) settle(e Event, subject digest) {
	release := func(waiting map[digest][]digest) {
		for _, run := range waiting[subject] {
			delete(t.ended, run)
		}
		delete(waiting, subject)
	}
	if e.Gate != GateNone {
		release(t.awaitGate)
	}
	// A consultant never passes, so its advice is what ends an earlier failure to get it.
	if e.Gate == GatePass || e.Gate == GateAdvisory && e.ExecutionRole == ExecutionConsultant {
		release(t.awaitPass)
	}
	if e.Gate == GatePass {
		t.accepted = e.Artifact
	}
	if e.Gate == GatePass || e.Gate.waives() {
		for _, id := range e.ClosesRunIDs {
			delete(t.ended, runKey(id))
		}
	}
}

// dangling reports the first run that e names and no earlier line has.
func (t *tally) dangling(e Event) diag.List {
	for _, id := range append([]string{e.LaunchRunID}, e.ClosesRunIDs...) {
		if id != "" && !t.seen[runKey(id)] {
			return diag.List{diag.Errorf(diag.CodeNotFound, "no earlier event has the runId %q", brief(id)).
				WithRemedy("correct it in launchRunId or closesRunIds")}
		}
	}
	return nil
}

func (t *tally) open() []Obligation {
	all := slices.AppendSeq(slices.AppendSeq([]Obligation{}, maps.Values(t.running)), maps.Values(t.ended))
	slices.SortFunc(all, func(a, b Obligation) int { return a.Line - b.Line })
	return all
}

func obligation(e Event, line int, reason Reason) Obligation {
	const mostScopes = 16
	scope := []string{}
	for i, s := range e.Scope {
		if i == mostScopes {
			scope = append(scope, "…")
			break
		}
		scope = append(scope, brief(s))
	}
	return Obligation{
		Reason: reason, Line: line, RunID: brief(e.RunID), Role: brief(e.Role), Scope: scope,
		Status: e.Status, Gate: Gate(brief(e.Gate)), byName: e.SchemaVersion == 2,
	}
}
