package dispatch

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// savedRuns is the folder of a work item that takes prompts and answers.
const savedRuns = "agent-runs"

const promptSuffix = ".prompt.md"

const (
	itemPrefix = "item "     // starts the scope that names a brigade's item
	notRunNote = "not run: " // starts the notes of an item that never started
)

// journal turns one decision's events into a work item's ledger and files. With no folder it does nothing.
type journal struct {
	dir      string
	ledger   *ledger.Follower
	name     string // of the files that are the whole decision's
	work     provider.Work
	base     ledger.Event // the gate's event, and the pattern of the others
	coverage ledger.Coverage
	stamp    *stamp        // nil outside a brigade
	reused   *ledger.Event // the earlier pass that stands for this run, if any

	mu      sync.Mutex           // guards the rest
	started map[string]time.Time // by the attempt's ID
	held    *holding             // nil if answers are saved at once
	err     error
}

// executionRoles gives the ledger's name for each of a decision's. Work that stays with the host has none.
var executionRoles = map[resolve.ExecutionRole]ledger.ExecutionRole{
	resolve.ExecutionConsultant:       ledger.ExecutionConsultant,
	resolve.ExecutionExternalWorker:   ledger.ExecutionExternalWorker,
	resolve.ExecutionExternalReviewer: ledger.ExecutionExternalReviewer,
}

func (r *runner) newJournal(d resolve.Decision, item Item) *journal {
	// The ID and the subject keep one task's PASS from settling another's REVISE.
	scope := []string{cmp.Or(string(d.Lane), d.Role)}
	if item.ID != "" {
		scope = append(scope, itemPrefix+item.ID)
	}
	if subject := strings.TrimSpace(item.Subject); subject != "" {
		scope = append(scope, "subject "+subject)
	}
	execution := cmp.Or(executionRoles[d.ExecutionRole], ledger.ExecutionExternalBrigade)
	id := ledger.NewRunID()
	return &journal{
		dir: r.opts.WorkItem, ledger: r.ledger, name: id, started: map[string]time.Time{},
		work: provider.Work{RunID: id, Lane: d.Lane, Role: d.Role, Item: item.ID},
		base: ledger.Event{RunID: id, Role: cmp.Or(d.Role, string(execution)), AssignedRole: d.Role, ExecutionRole: execution, Scope: scope},
	}
}

// history returns the ledger's events for the journal's item or, outside a brigade, its lane.
// It reads on each time, since anyone may have objected meanwhile.
func (j *journal) history(ctx context.Context) ([]ledger.Event, []ledger.Obligation, error) {
	scope := j.base.Scope[0]
	if j.work.Item != "" {
		scope = itemPrefix + j.work.Item
	}
	return j.ledger.Events(context.WithoutCancel(ctx), scope)
}

// now is as exact as the times that the ledger fills in, with which it is compared.
func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// begin comes before the diff is taken, since a PASS closes only what had ended by then.
func (j *journal) begin(d resolve.Decision) {
	j.base.StartedAt = now()
	// A count that no outage explains can never be met, so no later PASS is held to it.
	if d.Status == resolve.StatusExternal || blockedByOutage(d) {
		j.coverage.Opinions = max(d.Opinions, 1)
	}
}

// hasGate reports whether a decision is recorded. Work that stays with the host, or is skipped, is not.
func hasGate(d resolve.Decision) bool {
	return d.Status == resolve.StatusExternal || d.Status == resolve.StatusBlocked
}

// plan records an item of a brigade before any has started. Its gate ends this event.
func (j *journal) plan(ctx context.Context) error {
	e := j.base
	e.Status = ledger.StatePlanned
	return j.add(ctx, e)
}

// record writes what an event calls for. It fills in the Artifact of an attempt that has ended.
func (j *journal) record(ctx context.Context, e Event) error {
	if j.dir == "" || e.Type == EventActivity {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case e.Type == EventStarted:
		return j.start(ctx, e)
	case e.Type == EventEnded:
		return j.end(ctx, e)
	case e.Result.Reason == ReasonNotStarted || e.Result.Reason == ReasonDependency:
		return j.notRun(ctx)
	case j.reused != nil:
		return j.repeat(ctx)
	default:
		return j.gate(ctx, *e.Result)
	}
}

// write does one write, and remembers the first that fails.
func (j *journal) write(do func() error) error {
	if j.dir == "" {
		return nil
	}
	err := do()
	if j.err == nil {
		j.err = err
	}
	return err
}

// save returns the file's path from the work item's folder, or "" if it was not written.
func (j *journal) save(name, text string) (saved string) {
	_ = j.write(func() error {
		file := filepath.Join(j.dir, savedRuns, name)
		err := os.MkdirAll(filepath.Dir(file), 0o777)
		if err == nil {
			err = os.WriteFile(file, []byte(strings.TrimSuffix(text, "\n")+"\n"), 0o666)
		}
		if err != nil {
			return unwritable(j.dir, err)
		}
		saved = path.Join(savedRuns, name)
		return nil
	})
	return saved
}

func unwritable(workItem string, err error) error {
	return diag.Errorf(diag.CodeUnwritable, "cannot write to the work item: %v", err).At(workItem, 0).
		WithRemedy("name a folder that you can write to")
}

// add appends an event with the coverage.
func (j *journal) add(ctx context.Context, e ledger.Event) error {
	e.Evidence = append(e.Evidence, j.coverage.Evidence()...)
	return j.append(ctx, e)
}

// append outlasts a cancel, which is to be recorded too.
func (j *journal) append(ctx context.Context, e ledger.Event) error {
	return j.write(func() error {
		_, err := j.ledger.Append(context.WithoutCancel(ctx), e)
		return err
	})
}

func (j *journal) savePrompt(prompt string) error {
	j.base.PromptFile = j.save(j.name+promptSuffix, prompt)
	return j.err
}

// attemptEvent returns the ledger's event for the start or the end of an attempt.
func (j *journal) attemptEvent(of Event, started time.Time) ledger.Event {
	e := j.base
	e.RunID, e.StartedAt, e.UpdatedAt = of.AttemptID, started, of.Time
	e.Provider, e.Model = string(of.Route.Provider), of.Route.Model
	return e
}

func (j *journal) start(ctx context.Context, started Event) error {
	e := j.attemptEvent(started, started.Time)
	e.Status = ledger.StateRunning
	if err := j.add(ctx, e); err != nil {
		return err
	}
	j.started[e.RunID] = started.Time
	return nil
}

// saveAnswer returns the path at which the answer is, or will be once the panel has ended.
func (j *journal) saveAnswer(name, answer string) string {
	if j.held != nil {
		answer = j.held.keep(name, answer)
	}
	return j.save(name, answer)
}

// releaseAnswers puts the answers that were held back in their place.
func (j *journal) releaseAnswers() {
	if j.held == nil {
		return
	}
	for name, answer := range j.held.answers {
		j.save(name, answer)
	}
	j.held.close(j.err == nil)
}

func (j *journal) end(ctx context.Context, ended Event) error {
	started, recorded := j.started[ended.AttemptID]
	if !recorded {
		return j.err
	}
	e, a := j.attemptEvent(ended, started), ended.Attempt
	if a.Answer != "" || a.Outcome == provider.OutcomeOK {
		a.Artifact = j.saveAnswer(e.RunID+".answer.md", cmp.Or(a.Answer, a.account()))
	}
	e.Model = cmp.Or(a.ActualModel, e.Model)
	e.Artifact, e.Notes = a.Artifact, strings.Join(append([]string{a.account()}, a.Deviations...), "; ")
	e.Evidence = []ledger.Evidence{{Kind: ledger.EvidenceCommand, Ref: cmp.Or(a.Executable, string(a.Provider)), Result: string(a.Outcome)}}
	switch {
	case a.Outcome == provider.OutcomeCancelled:
		e.Status = ledger.StateCancelled
	case a.Outcome != provider.OutcomeOK || a.Artifact == "":
		e.Status = ledger.StateBlocked
	case e.ExecutionRole == ledger.ExecutionConsultant:
		e.Status, e.Gate = standing(resolve.VerdictAdvisory)
	default:
		e.Status, e.Gate = standing(a.Verdict)
	}
	return j.add(ctx, e)
}

func standing(verdict resolve.Verdict) (ledger.State, ledger.Gate) {
	switch verdict {
	case resolve.VerdictPass:
		return ledger.StateCompleted, ledger.GatePass
	case resolve.VerdictAdvisory:
		return ledger.StateCompleted, ledger.GateAdvisory
	case resolve.VerdictRevise:
		return ledger.StateRevise, ledger.GateRevise
	default:
		return ledger.StateBlocked, ledger.GateBlockedPrerequisite
	}
}

// gate records the lane's gate, unless the record has a gap, which must not read as settled.
func (j *journal) gate(ctx context.Context, r Result) error {
	if j.err != nil || !hasGate(r.Decision) {
		return j.err
	}
	e := j.base
	e.Status, e.Gate = standing(r.Gate)
	if r.Outage {
		e.Gate = ledger.GateBlockedDependency
	}
	e.Notes = r.account()
	e.Artifact = j.save(j.name+".gate.md", r.Markdown())
	for _, a := range r.Runs {
		if a.Artifact != "" {
			e.Evidence = append(e.Evidence, ledger.Evidence{Kind: ledger.EvidenceReview, Ref: a.Artifact, Result: a.account()})
		}
	}
	if j.stamp != nil && r.Gate.Clears() {
		e.Evidence = append(e.Evidence, j.stamp.evidence(r))
	}
	return j.add(ctx, e)
}

// repeat ends an item's plan with its earlier pass. That keeps its start and its
// coverage, so it closes no objection that a run has made since.
func (j *journal) repeat(ctx context.Context) error {
	e := *j.reused
	e.RunID, e.UpdatedAt = j.base.RunID, now()
	e.Notes = "not run again, since it passed before"
	return j.append(ctx, e)
}

// notRun records an item of a brigade that never started. It looked at nothing, so it has no coverage.
func (j *journal) notRun(ctx context.Context) error {
	e := j.base
	e.Status, e.Gate = ledger.StateBlocked, ledger.GateBlockedDependency
	return j.append(ctx, e)
}
