package loop

import (
	"context"
	"maps"
	"slices"

	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/gate"
)

// checkInherited holds the work of an earlier run to the rules of a turn, also if that run was cut off in one.
func (l *loop) checkInherited(ctx context.Context) (bool, error) {
	for _, name := range nestedIn(l.now) {
		if !slices.Contains(l.memory.Nested, name) {
			l.made[name] = true
		}
	}
	cut := l.memory.CutOff
	if len(l.made) == 0 && cut == nil && l.memory.GateEdit == nil {
		return true, nil
	}
	uncommitted, err := l.folder.Diff(ctx, l.now.Head, l.now.Whole)
	if err != nil {
		return false, err
	}
	watch := gate.NewWatch(l.opts.Gate, l.tree.Dir)
	changes := map[string]gate.Kind{}
	if cut != nil {
		clear(l.left) // some of what is taken for the worker's may be the person's
		err = l.warnOfLossSince(ctx, cut)
		changes = l.gateChangesSince(ctx, cut, watch)
	}
	for name, file := range watch {
		_, isUncommitted := uncommitted[name]
		if isUncommitted && l.made[name] {
			changes[name] = file.Kind
		}
	}
	maps.Copy(changes, l.unacceptedGateEdits(ctx, watch, uncommitted))
	keptGate := l.checkGateFiles(ctx, changes, watch)
	l.remember(ctx, nil)
	return err == nil && keptGate && l.checkRepositories(), err
}

// gateChangesSince returns the files of this run's gate that a cut-off turn has changed. It notes those of another gate for later runs.
func (l *loop) gateChangesSince(ctx context.Context, cut *cutOff, watch gate.Watch) map[string]gate.Kind {
	l.keepGateEditOpen(ctx, cut.Head)
	ofOtherGate := cut.Watch.Edited(l.tree.Dir)
	maps.DeleteFunc(ofOtherGate, func(name string, _ gate.File) bool { return watch[name].Hash != "" })
	if len(ofOtherGate) > 0 {
		l.noteGateEdit(ctx, ofOtherGate)
	}
	changes := cut.Watch.Changes(watch)
	maps.DeleteFunc(changes, func(name string, _ gate.Kind) bool { return cut.Watch[name].Hash == "" || watch[name].Hash == "" })
	return changes
}

// unacceptedGateEdits forgets the noted edits that a person has accepted, and returns those of this run's gate that are still there.
func (l *loop) unacceptedGateEdits(ctx context.Context, watch gate.Watch, uncommitted map[string]change.File) map[string]gate.Kind {
	edit := l.memory.GateEdit
	if edit == nil || !l.folder.IsRepository { // with no repository, no commit could accept one
		return nil
	}
	if edit.Subject == "" || l.hasCommit(ctx, edit.Subject) {
		maps.DeleteFunc(edit.Files, func(name string, _ gate.File) bool { return uncommitted[name].Path == "" })
	}
	unaccepted := map[string]gate.Kind{}
	for name, file := range watch {
		if edit.Files[name].Hash == file.Hash {
			unaccepted[name] = file.Kind
		}
	}
	return unaccepted
}

// hasCommit reports whether one of the last few has a subject.
func (l *loop) hasCommit(ctx context.Context, subject string) bool {
	subjects, _ := l.tree.Lines(ctx, "rev-list", "--max-count=50", "--no-commit-header", "--format=%s", "HEAD", "--") // there may be none yet
	return slices.Contains(subjects, subject)
}
