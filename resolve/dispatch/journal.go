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

// ownFiles returns what dispatch writes in a work item's folder.
func ownFiles(dir string) []string {
	return []string{filepath.Join(dir, ledger.FileName), filepath.Join(dir, savedRuns)}
}

// journal records one decision's runs in a work item. With no folder it does nothing.
type journal struct {
	dir  string
	base ledger.Event // the gate's event, and the pattern of the others

	mu  sync.Mutex // guards err
	err error
}

func newJournal(opts Options, d resolve.Decision, item Item) *journal {
	// The ID keeps one item's PASS from settling another's REVISE.
	scope := []string{cmp.Or(string(d.Lane), d.Role)}
	if item.ID != "" {
		scope = append(scope, "item "+item.ID)
	}
	execution := cmp.Or(ledger.ExecutionRole(d.ExecutionRole), ledger.ExecutionExternalBrigade)
	return &journal{dir: opts.WorkItem, base: ledger.Event{
		RunID: ledger.NewRunID(), Role: cmp.Or(d.Role, string(execution)), AssignedRole: d.Role,
		ExecutionRole: execution, Scope: scope, StartedAt: time.Now().UTC().Truncate(time.Second),
	}}
}

// write does one write, and remembers the first that fails.
func (j *journal) write(do func() error) error {
	if j.dir == "" {
		return nil
	}
	err := do()
	j.mu.Lock()
	defer j.mu.Unlock()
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
			return diag.Errorf(diag.CodeUnwritable, "cannot write to the work item: %v", err).At(j.dir, 0).WithRemedy("name a folder that you can write to")
		}
		saved = path.Join(savedRuns, name)
		return nil
	})
	return saved
}

// add outlasts a cancel, which is to be recorded too.
func (j *journal) add(ctx context.Context, e ledger.Event) error {
	return j.write(func() error {
		_, err := ledger.Append(context.WithoutCancel(ctx), j.dir, e)
		return err
	})
}

func (j *journal) savePrompt(prompt string) error {
	j.base.PromptFile = j.save(j.base.RunID+".prompt.md", prompt)
	return j.err
}

// start opens a run, and returns its event. That has no ID if it could not be written.
func (j *journal) start(ctx context.Context, route resolve.Route) ledger.Event {
	e := j.base
	e.RunID, e.Status, e.StartedAt = ledger.NewRunID(), ledger.StateRunning, time.Now().UTC().Truncate(time.Second)
	e.Provider, e.Model = string(route.Provider), route.Model
	if j.add(ctx, e) != nil {
		return ledger.Event{}
	}
	return e
}

// end closes the run that e opened, and returns the attempt with its answer saved.
func (j *journal) end(ctx context.Context, e ledger.Event, a Attempt) Attempt {
	if e.RunID == "" {
		return a
	}
	if a.Answer != "" {
		a.Artifact = j.save(e.RunID+".answer.md", a.Answer)
	}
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
	_ = j.add(ctx, e)
	return a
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

// gate records the lane's gate. Work that stays with the host, or is skipped, has none.
// Nor has work whose record has a gap, which must not read as settled.
func (j *journal) gate(ctx context.Context, r Result) {
	if j.err != nil || r.Decision.Status != resolve.StatusExternal && r.Decision.Status != resolve.StatusBlocked {
		return
	}
	e := j.base
	if e.Status, e.Gate = standing(r.Gate); r.Outage {
		e.Gate = ledger.GateBlockedDependency
	}
	e.Notes = r.account()
	e.Artifact = j.save(e.RunID+".gate.md", r.Markdown())
	for _, a := range r.Runs {
		if a.Artifact != "" {
			e.Evidence = append(e.Evidence, ledger.Evidence{Kind: ledger.EvidenceReview, Ref: a.Artifact, Result: a.account()})
		}
	}
	_ = j.add(ctx, e)
}

// notRun records an item of a brigade that never started.
func (j *journal) notRun(ctx context.Context, why string) {
	e := j.base
	e.Status, e.Gate, e.Notes = ledger.StateBlocked, ledger.GateBlockedDependency, "not run: "+why
	_ = j.add(ctx, e)
}
