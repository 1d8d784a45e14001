package plan

import (
	"context"
	"fmt"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/gate"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// warnOfGateChanges says which of the gate's files the merge changes: a worker may have written its own pass.
func (in *integration) warnOfGateChanges(ctx context.Context, m *merge) error {
	out, err := in.main.Run(ctx, "diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", m.Base, m.Commit)
	if err != nil {
		return err
	}
	for _, name := range gate.Named(in.opts.gate().Argv, in.tree.Dir, git.Fields(out)) {
		warning := diag.Warningf(diag.CodeRiskyValue, "the worker changed %s, which the check command uses", name).
			At(in.path(name), 0)
		remedy := fmt.Sprintf("see that the check still tests what it should: `git diff %.12s %.12s` shows the change",
			m.Base, m.Commit)
		in.result.Warnings = append(in.result.Warnings, warning.WithRemedy(remedy))
	}
	// A worktree that is gone has no such setting.
	if sparse, _ := in.tree.Run(ctx, "config", "--type=bool", "core.sparseCheckout"); sparse == "true" && !in.opts.NoGate {
		warning := diag.Warningf(diag.CodeRiskyValue, "the worker's checkout is sparse, so the check command sees only part of the merge")
		remedy := "run the check command on main too, or first run `git sparse-checkout disable` in the worker"
		in.result.Warnings = append(in.result.Warnings, warning.At(in.tree.Dir, 0).WithRemedy(remedy))
	}
	return nil
}

// warnOfMissingReviews names each required lane that the worker's commits have not passed.
func (in *integration) warnOfMissingReviews(ctx context.Context, m *merge) {
	if in.opts.Config == nil {
		return
	}
	opts := review.Options{Dir: in.main.Dir, Base: m.Base, Head: branchRef(in.slug), OnlyRequired: true}
	opts.Dispatch.Provider.Env = in.main.Env
	checked, err := review.Check(ctx, in.opts.Config, opts)
	in.result.Warnings = append(in.result.Warnings, fault.AsWarnings(err)...)
	command := phrase.Command("agentsmode", "review", "--base", m.Base[:12], "--head", m.Tip[:12], "--project", in.main.Dir)
	for _, l := range checked.Lanes {
		if !l.Gate.Clears() {
			warning := diag.Warningf(diag.CodeStillOpen, "the merge needs %s, since %s: %s", l.Lane, l.Why, l.Detail)
			in.result.Warnings = append(in.result.Warnings, warning.WithRemedy("before you push, run `"+command+"`"))
		}
	}
}

// warnOfCutOffRun says that the worker may hold ticks and commits that no runner has checked.
func (in *integration) warnOfCutOffRun() {
	record, _ := readRun(ownGitDir(in.tree.Dir)) // a worker that is gone has none
	if record.State == stateInTurn || record.State == stateCommitting {
		warning := diag.Warningf(diag.CodeStillOpen, "the run was cut off in task %d, so its last ticks and commits may be unchecked", record.Number)
		remedy := fmt.Sprintf("check that those tasks are done, and that the agent has dropped nothing of yours: "+
			"the branch was at %.12s, and `git for-each-ref refs/agentsmode-saved` lists what was saved before each turn", record.Head)
		in.result.Warnings = append(in.result.Warnings, warning.WithRemedy(remedy))
	}
}

// warnOfOpenTasks reads main's plan if the ticks have come back, and otherwise the worker's.
func (in *integration) warnOfOpenTasks() {
	path := in.inWorker(planFile(in.slug))
	if in.result.Outcome == OutcomeMerged || !layout.Exists(path) {
		path = in.path(planFile(in.slug))
	}
	data, there, err := readIfThere(path)
	var p Plan
	if there {
		p, err = Parse(path, data)
	}
	for _, problem := range diag.From(err) {
		problem.Severity = diag.SeverityWarning
		problem.Message = "cannot tell whether the plan has open tasks: " + problem.Message
		in.result.Warnings = append(in.result.Warnings, problem)
	}
	next, open := p.Next()
	if !open {
		return
	}
	title := textfile.Shorten(strings.TrimSpace(next.Title), 80)
	warning := diag.Warningf(diag.CodeStillOpen, "the plan has open tasks: %d of %d, the first being %d. %s",
		len(p.Tasks)-p.Ticked(), len(p.Tasks), next.Number, title).At(path, next.Line)
	in.result.Warnings = append(in.result.Warnings, warning.WithRemedy("finish them, or tick those that are done"))
}
