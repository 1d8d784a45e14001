package ledger

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/jsonl"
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

// tally follows a ledger event by event.
type tally struct {
	dir      string
	accepted string

	seen    map[digest]fate       // every run
	running map[digest]Obligation // the unfinished runs
	ended   map[digest]Obligation // the ended runs that keep the item open
	refused map[digest]refusal    // by their own id, the events that could not close what they name

	// By subject, the runs that a gate, or a PASS, may close.
	awaitGate, awaitPass map[digest][]waiter
	queued               map[digest][]digest // by agent, the runs that were launched
}

// fate is what is remembered of every run.
type fate uint8

const (
	unseen fate = iota
	recorded
	objected   // it keeps the item open, or once did
	closedByID // an event has closed it through closesRunIds
)

// waiter is a run that keeps the item open, and what it takes to close it.
type waiter struct {
	run digest
	// The rest is set only if its event has a coverage.
	coverage *Coverage
	at       time.Time
	panel    digest // of its prompt's file, which its gate shares
	planned  bool
}

func newWaiter(e Event) waiter {
	w := waiter{run: runKey(e.RunID)}
	if coverage, ok := e.Coverage(); ok {
		w.coverage = &Coverage{Opinions: coverage.Opinions, Digest: brief(coverage.Digest)}
		w.at, w.panel, w.planned = e.UpdatedAt, panelKey(e), e.Status == StatePlanned
	}
	return w
}

func panelKey(e Event) digest { return sha256.Sum256([]byte(e.PromptFile)) }

// coveredBy reports whether a gate's run, which had the given coverage, takes the place of w's.
func (w waiter) coveredBy(gate Event, coverage Coverage) bool {
	return w.coverage == nil || !gate.StartedAt.Before(w.at) && (w.planned || coverage.includes(*w.coverage))
}

func newTally(dir string) *tally {
	return &tally{
		dir: dir, seen: map[digest]fate{}, running: map[digest]Obligation{}, ended: map[digest]Obligation{},
		awaitGate: map[digest][]waiter{}, awaitPass: map[digest][]waiter{}, queued: map[digest][]digest{},
		refused: map[digest]refusal{},
	}
}

// add takes in a well-formed event and its text. An event with faults closes no gate.
// It returns the faults, except those that it keeps in t.refused.
func (t *tally) add(e Event, line jsonl.Line) diag.List {
	run := runKey(e.RunID)
	_, launched := t.running[run]
	if t.seen[run] != unseen && !launched {
		return diag.List{spent(e.RunID)}
	}
	found := append(e.unproven(t.dir), t.badLinks(e)...)
	t.seen[run] = recorded
	if e.EventKind == eventInvalidation {
		found = append(found, t.invalidate(e)...)
	}
	// Such a line may be withdrawn, so it must not even end a run.
	_, repeated := t.refused[digestOf(e.RunID)]
	if len(found) > 0 && e.closesByID() && e.Status == StateCompleted && !repeated {
		t.refuse(e, line.Number, line.Text, found)
		return nil
	}
	if e.Status.unfinished() {
		t.begin(e, line.Number, launched)
		return found
	}
	delete(t.running, run)
	if e.LaunchRunID != "" {
		delete(t.running, runKey(e.LaunchRunID))
	} else if !launched && e.SchemaVersion == 1 {
		t.endOldest(agentKey(e))
	}

	subject := subjectKey(e)
	opinion := launched && e.Provider != "" && e.SchemaVersion == 1
	if !opinion && len(found) == 0 && !e.onlyInforms() {
		t.settle(e, subject)
	}
	switch {
	case opinion && !e.opinionObjects():
		t.keepOpen(e, line.Number, ReasonNoGate)
		t.awaitGate[subject] = append(t.awaitGate[subject], newWaiter(e))
	case e.objects():
		t.keepOpen(e, line.Number, ReasonObjection)
		if !e.closesByName() {
			t.awaitPass[subject] = append(t.awaitPass[subject], newWaiter(e))
		}
	}
	return found
}

// keepOpen notes an ended run that keeps the item open.
func (t *tally) keepOpen(e Event, line int, reason Reason) {
	o := obligation(e, line, reason)
	o.terms = termsOf(e)
	t.ended[runKey(e.RunID)] = o
	t.seen[runKey(e.RunID)] = objected
}

// begin notes an unfinished run. What a brigade planned is also settled by a later brigade's gate.
func (t *tally) begin(e Event, line int, launched bool) {
	w := newWaiter(e)
	t.running[w.run] = obligation(e, line, ReasonUnfinished)
	switch {
	case w.planned:
		t.awaitGate[subjectKey(e)] = append(t.awaitGate[subjectKey(e)], w)
	case !launched:
		t.queued[agentKey(e)] = append(t.queued[agentKey(e)], w.run)
	}
}

// objects reports whether an event is a no, by its gate or its status. A PASS with such a status is a fault instead.
func (e Event) objects() bool {
	return e.Gate.objects() || e.Gate != GatePass && (e.Status == StateRevise || e.Status == StateBlocked)
}

// opinionObjects reports whether an opinion stands by itself, whatever its gate says. A consultant only
// advises, and a blocked opinion may be a failure that standby made up for. One with a coverage is not.
func (e Event) opinionObjects() bool {
	_, exact := e.Coverage()
	said := e.Gate == GateRevise || e.Gate.returns() || e.Status == StateRevise || exact && e.Gate.objects()
	return said && e.ExecutionRole != ExecutionConsultant
}

// closesByName reports whether only closesRunIds can close an objection.
func (e Event) closesByName() bool {
	return e.SchemaVersion == 2 && e.Gate.objects() && !e.Gate.returns()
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
	coverage, _ := e.Coverage()
	if e.Gate != GateNone {
		t.awaitGate[subject] = slices.DeleteFunc(t.awaitGate[subject], func(w waiter) bool {
			ownGate := e.PromptFile != "" && w.panel == panelKey(e)
			return t.closeIf(w, ownGate || w.coveredBy(e, coverage))
		})
	}
	// A consultant never passes, so its advice is what ends an earlier failure to get it.
	if e.Gate == GatePass || e.Gate == GateAdvisory && e.ExecutionRole == ExecutionConsultant {
		t.awaitPass[subject] = slices.DeleteFunc(t.awaitPass[subject], func(w waiter) bool {
			return t.closeIf(w, w.coveredBy(e, coverage))
		})
	}
	if e.Gate == GatePass {
		t.accepted = e.Artifact
	}
	if e.closesByID() {
		for _, id := range e.ClosesRunIDs {
			delete(t.ended, runKey(id))
			t.seen[runKey(id)] = closedByID
		}
	}
}

// closeIf closes w's run if it is settled, and returns settled.
func (t *tally) closeIf(w waiter, settled bool) bool {
	plan, unfinished := t.running[w.run]
	switch {
	case !settled:
	case !w.planned:
		delete(t.ended, w.run)
	case unfinished: // it stays among the running, since its brigade may be alive and end it yet
		plan.superseded = true
		t.running[w.run] = plan
	}
	return settled
}

// badLinks reports the first run that e names and no earlier line has, or else that it may not close.
func (t *tally) badLinks(e Event) diag.List {
	for _, id := range append([]string{e.LaunchRunID}, e.ClosesRunIDs...) {
		if id != "" && t.seen[runKey(id)] == unseen {
			return diag.List{diag.Errorf(diag.CodeNotFound, "no earlier event has the runId %q", brief(id)).
				WithRemedy("correct it in launchRunId or closesRunIds")}
		}
	}
	return t.unauthorized(e)
}

func (t *tally) open() []Obligation {
	all := slices.AppendSeq(slices.AppendSeq([]Obligation{}, maps.Values(t.running)), maps.Values(t.ended))
	all = slices.DeleteFunc(all, func(o Obligation) bool { return o.superseded })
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
	coverage, exact := e.Coverage()
	return Obligation{
		Reason: reason, Line: line, RunID: brief(e.RunID), Role: brief(e.Role), Scope: scope,
		Status: e.Status, Gate: Gate(brief(e.Gate)), byName: e.closesByName(),
		launch: e.EventKind == EventLaunch,
		exact:  exact, opinions: coverage.Opinions, onDiff: coverage.Digest != "",
	}
}
