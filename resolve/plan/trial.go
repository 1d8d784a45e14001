package plan

import (
	"context"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/phrase"
)

// gate returns the caller's gate or the default one. Under NoGate it has no Argv.
func (o IntegrateOptions) gate() Gate {
	gate := o.Gate
	if !o.NoGate && len(gate.Argv) == 0 {
		gate.Argv = defaultGateArgv
	}
	return gate
}

// gate returns the gate to run, and refuses a default one that neither side has.
func (in *integration) gate(ctx context.Context, m *merge) (Gate, error) {
	gate := in.opts.gate()
	if in.opts.NoGate || len(in.opts.Gate.Argv) > 0 || layout.Exists(in.inWorker(defaultGate)) {
		return gate, nil
	}
	if script, err := in.main.Resolve(ctx, m.Base+":"+defaultGate); err != nil || script != "" {
		return gate, err
	}
	return gate, noGate(in.path(defaultGate))
}

// try runs the gate on the merge in the worker's worktree, where its dependencies are installed.
func (in *integration) try(ctx context.Context, gate Gate) error {
	err := in.switchWorker(ctx, "--detach", in.Merge.Trial)
	if err != nil {
		in.stop(OutcomeBlocked, "the merge cannot be checked out in the worker: "+gitSaid(err), "move what is in the way, and integrate again")
		return nil
	}
	if in.result.Gate, err = gate.run(ctx, in.tree); err != nil {
		return err
	}
	if !in.result.Gate.Passed {
		in.stop(OutcomeGateFailed, "the check command did not pass: "+in.result.Gate.Failure, "in the worker, run `git merge "+in.Merge.targetName()+"`, mend it and commit; then integrate again")
		return nil
	}
	files, err := in.inventory(ctx)
	if err != nil {
		return err
	}
	hidden, err := in.unwatched(ctx, files)
	if changed := append(pick(files, func(_, code string) bool { return !isLoose(code) }), hidden...); len(changed) > 0 {
		in.stop(OutcomeBlocked, "the check command did not check the merge as it is, since the worker's files changed meanwhile: "+phrase.Few(changed), "commit or undo the changes, and integrate again")
	}
	return err
}

// switchWorker checks out a revision in the worker. how is --detach for a commit, and --no-guess for a branch.
func (in *integration) switchWorker(ctx context.Context, how, revision string) error {
	if err := refuseOverwrite(context.WithoutCancel(ctx), in.tree, revision); err != nil {
		return err
	}
	return in.tree.Change(ctx, "switch", "--quiet", "--no-overwrite-ignore", "--no-recurse-submodules", how, revision)
}

// leaveTrial puts the worker back on its branch, with whatever was saved meanwhile.
func (in *integration) leaveTrial(ctx context.Context) error {
	head, ref, err := in.tree.Head(ctx)
	if err != nil || ref != "" {
		return err
	}
	back := "`git switch " + branchName(in.slug) + "`"
	if head != in.Merge.Trial {
		return diag.Errorf(diag.CodeUnsafe, "the worker is off its branch, at %.12s, which is not the merge that the check command was given", head).At(in.tree.Dir, 0).
			WithRemedy("to keep what was committed, run " + back + " and `git merge " + head + "` there")
	}
	if err := in.switchWorker(ctx, "--no-guess", branchName(in.slug)); err != nil {
		if _, ref, _ := in.tree.Head(ctx); ref == "" { // else only a hook failed
			return diag.Errorf(diag.CodeUnsafe, "the worker cannot go back to its branch: %s", gitSaid(err)).At(in.tree.Dir, 0).
				WithRemedy("there, set those files aside with `git stash` or by moving them, run " + back + ", and bring them back")
		}
	}
	return nil
}
