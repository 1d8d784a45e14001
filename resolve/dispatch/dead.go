package dispatch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/resolve/ledger"
)

// aliveSuffix ends the name of an empty folder among the saved runs. A brigade holds it while it lives.
const aliveSuffix = ".running"

// enter shows that a brigade is at work in the work item, until leave is called.
// A resume is refused while another is, since it would take that one's runs for dead.
func (r *runner) enter(ctx context.Context) (leave func(), err error) {
	if r.opts.WorkItem == "" {
		return func() {}, nil
	}
	const patience = 500 * time.Millisecond
	state := r.cfg.Location().State
	saved := filepath.Join(realPath(r.opts.WorkItem), savedRuns)
	if err := os.MkdirAll(saved, 0o777); err != nil {
		return nil, unwritable(r.opts.WorkItem, err)
	}
	saved = realPath(saved)
	own := filepath.Join(saved, ledger.NewRunID()+aliveSuffix)
	leave, err = safefile.TryHold(ctx, own, state, 10*patience)
	if err != nil || !r.opts.Resume {
		return leave, err
	}
	entries, _ := os.ReadDir(saved) // we have just written there
	for _, entry := range entries {
		other := filepath.Join(saved, entry.Name())
		if !entry.IsDir() || !strings.HasSuffix(other, aliveSuffix) || other == own {
			continue
		}
		release, err := safefile.TryHold(ctx, other, state, patience)
		if errors.Is(err, diag.CodeLocked) {
			err = diag.Errorf(diag.CodeLocked, "another brigade is still running in this work item").
				At(r.opts.WorkItem, 0).WithRemedy("wait for it to end, or stop it, and then resume")
		}
		if err != nil {
			leave()
			return nil, err
		}
		release() // which removes what a dead brigade left
	}
	return leave, nil
}

// deadRuns returns, for a resume, the events of this brigade's items that were left planned or running.
// It refuses a ledger with a line that cannot be read, since that may have been an objection.
func (b *brigade) deadRuns() ([]ledger.Event, error) {
	if !b.opts.Resume {
		return nil, nil
	}
	var begun []ledger.Event
	ended := map[string]bool{}
	for e, err := range ledger.Read(b.opts.WorkItem) {
		if errors.Is(err, diag.CodeNotFound) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		if e.Status != ledger.StatePlanned && e.Status != ledger.StateRunning {
			run, _, _ := strings.Cut(e.RunID, "~")
			ended[run] = true
			ended[e.LaunchRunID] = true
		} else if _, ours := e.Coverage(); ours && slices.ContainsFunc(e.Scope, b.namesItem) {
			begun = append(begun, e)
		}
	}
	return slices.DeleteFunc(begun, func(e ledger.Event) bool { return ended[e.RunID] }), nil
}

func (b *brigade) namesItem(scope string) bool {
	id, isItem := strings.CutPrefix(scope, itemPrefix)
	return isItem && b.byID[id] != nil
}

// settle ends dead runs as cancelled. They gave no opinion, so the events name no provider.
func (b *brigade) settle(ctx context.Context, dead []ledger.Event) error {
	for _, e := range dead {
		e.Status, e.UpdatedAt = ledger.StateCancelled, now()
		e.Provider, e.Model, e.Evidence = "", "", nil
		e.Notes = "its brigade died, and was resumed"
		if _, err := b.ledger.Append(context.WithoutCancel(ctx), e); err != nil {
			return err
		}
	}
	return nil
}
