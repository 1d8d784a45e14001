package loop

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/ledger"
)

// record is the loop's own entry in a work item's ledger. Without it, a worker's PASS
// would let the item close, although the gate was red or the review never ran.
type record struct {
	dir   string
	event ledger.Event
}

// newRecord names the task and its checks in the scope, so that only a later loop with the same settles it.
func newRecord(workItem string, worker resolve.Decision, prompt string, hasGate, hasReview bool) record {
	scope := []string{string(worker.Lane), "task " + statefile.Hash(prompt)[:12]}
	if hasGate {
		scope = append(scope, string(StepGate))
	}
	if hasReview {
		scope = append(scope, string(StepReview))
	}
	return record{workItem, ledger.Event{
		RunID: ledger.NewRunID(), Role: "loop", ExecutionRole: ledger.ExecutionExternalBrigade,
		Scope: scope, Evidence: ledger.Coverage{Opinions: 1}.Evidence(),
	}}
}

func (r record) begin(ctx context.Context) error {
	r.event.Status = ledger.StatePlanned
	return r.append(ctx)
}

func (r record) end(ctx context.Context, result Result) error {
	r.event.Notes = cmp.Or(result.Detail, fmt.Sprintf("it passed after %d of the agent's turns", result.RoundsUsed))
	switch result.Gate {
	case resolve.VerdictPass:
		r.event.Status, r.event.Gate, r.event.Artifact = ledger.StateCompleted, ledger.GatePass, lastAnswer(result)
		r.event.Artifact = cmp.Or(r.event.Artifact, ledger.FileName)
	case resolve.VerdictRevise:
		r.event.Status, r.event.Gate = ledger.StateRevise, ledger.GateRevise
	default:
		r.event.Status, r.event.Gate = ledger.StateBlocked, ledger.GateBlockedDependency
	}
	return r.append(context.WithoutCancel(ctx))
}

// lastAnswer returns the path of the worker's last saved answer, or "".
func lastAnswer(result Result) string {
	for _, round := range slices.Backward(result.Rounds) {
		if round.Work != nil && len(round.Work.Runs) > 0 {
			return round.Work.Runs[len(round.Work.Runs)-1].Artifact
		}
	}
	return ""
}

func (r record) append(ctx context.Context) error {
	if r.dir == "" {
		return nil
	}
	_, err := ledger.Append(ctx, r.dir, r.event)
	return err
}
