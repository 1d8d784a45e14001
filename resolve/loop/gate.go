package loop

import (
	"context"
	"maps"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/gate"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/resolve"
)

// mostChecks is how often files may change under a check before the loop stops.
const mostChecks = 3

func (l *loop) hasGate() bool { return len(l.opts.Gate) > 0 || l.opts.Steps.Gate != nil }

// gate runs the command again if files changed meanwhile, since it may not have seen them as they are.
func (l *loop) gate(ctx context.Context) (bool, error) {
	if !l.hasGate() {
		return true, nil
	}
	var earlier, moved []string
	for run := 1; run <= mostChecks; run++ {
		l.begin(l.result.RoundsUsed, StepGate)
		before := l.now
		check, err := l.runGate(ctx)
		if err != nil {
			return false, err
		}
		l.current().Gate = &check
		earlier = moved
		moved, err = l.look(ctx, l.folder.Retake)
		if err == nil {
			mayBeOutput := func(name string) bool { return l.now.Untracked[name] }
			err = l.warnOfLostFiles(ctx, "check command", slices.DeleteFunc(slices.Clone(moved), mayBeOutput), true)
		}
		if err != nil {
			return false, err
		}
		if !check.Passed {
			l.fail("the check fails", redGate(l.opts.Gate, check))
			return false, nil
		}
		l.findOutput(before, earlier, moved, run == mostChecks)
		if len(l.withoutOutput(moved)) == 0 {
			return true, nil
		}
	}
	l.stop(resolve.VerdictBlocked, ReasonMoved, "files changed each time that the check command ran, last "+phrase.Few(l.withoutOutput(moved))+
		"; run it again once nothing else edits them, or untrack and ignore them if they are the check command's output")
	return false, nil
}

func (l *loop) runGate(ctx context.Context) (check GateResult, err error) {
	if l.opts.Steps.Gate != nil {
		check, err = l.opts.Steps.Gate(ctx, l.tree.Dir)
	} else {
		var ran gate.Result
		ran, err = gate.Run(ctx, l.opts.Gate, l.opts.GateTimeout, l.tree)
		check = GateResult(ran)
	}
	check.Output = l.redacted(check.Output)
	return check, err
}

// redacted is for text that goes to a model next.
func (l *loop) redacted(text string) string {
	return proc.Redactor(proc.Environ(l.tree.Env, nil)).Replace(text)
}

// findOutput takes for the gate's own each untracked file, not the worker's, that has changed in two runs
// in a row. In the last run, so it does a new one, if the run before also made some.
func (l *loop) findOutput(before change.Snapshot, earlier, moved []string, isLast bool) {
	isLoose := func(name string) bool { return (before.Untracked[name] || l.now.Untracked[name]) && !l.made[name] }
	makesNewOnes := isLast && slices.ContainsFunc(earlier, isLoose)
	var found []string
	for _, name := range l.withoutOutput(moved) {
		if isLoose(name) && (slices.Contains(earlier, name) || makesNewOnes) {
			found, l.output[name] = append(found, name), true
		}
	}
	if len(found) > 0 {
		warning := diag.Warningf(diag.CodeRiskyValue, "each run of the check command changes %s, so that is taken for its output, and for no part of the work", phrase.Few(found))
		remedy := "have git ignore it"
		if ref := l.theirs[found[0]].Ref; ref != "" {
			remedy += ". If it was a file of yours, " + ref + " has it as it was"
		}
		l.warn(warning.WithRemedy(remedy))
	}
}

func (l *loop) withoutOutput(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return l.output[name] })
}

// commit hands the snapshot that passed to the caller's step. isAgain says that this has changed files, which are not checked yet.
func (l *loop) commit(ctx context.Context) (isDone, isAgain bool, err error) {
	if l.opts.Steps.Commit == nil {
		return true, false, nil
	}
	tree, err := l.folder.TreeWithout(ctx, l.now.Tree, slices.Collect(maps.Keys(l.output)))
	if err != nil {
		return false, false, err
	}
	result, err := l.opts.Steps.Commit(ctx, tree)
	if err != nil || result.Passed {
		return err == nil, false, err
	}
	moved, err := l.look(ctx, l.folder.Take)
	if err != nil || len(l.withoutOutput(moved)) > 0 {
		return false, err == nil, err
	}
	result.Output = l.redacted(result.Output)
	l.current().Commit = &result
	l.fail("the commit was refused", refusedCommit(result))
	return false, false, nil
}
