package loop

import (
	"context"
	"maps"
	"os"
	"path/filepath"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/phrase"
)

// checkProject returns an error if a turn has taken away the folder of a project that lies below the repository's top.
func (l *loop) checkProject(saved change.Saved) error {
	info, err := os.Stat(l.tree.Dir)
	if l.folder.Prefix() == "" || err == nil && info.IsDir() {
		return nil
	}
	restore := phrase.Command("git", "-C", filepath.Dir(l.tree.Dir), "restore", "--source="+saved.Ref, "--", ":/")
	return diag.Errorf(diag.CodeUnsafe, "the agent has deleted or moved the project's folder, so nobody has checked what else it did").
		At(l.tree.Dir, 0).WithRemedy("to have all the repository's files back as they were before that turn, run `" + restore + "`")
}

// unseenTurn returns the error of a snapshot that could not be taken after a turn.
func (l *loop) unseenTurn(ctx context.Context, saved change.Saved, err error) error {
	commit := l.tellOfCutOff(ctx, saved.Ref)
	problem := diag.From(err)[0]
	problem.Message = "cannot look at what the agent has done: " + problem.Message
	if saved.Ref != "" && commit == "" && problem.Code != diag.CodeUnsafe {
		problem.Remedy = "your saved work cannot be found either. If the agent has deleted or replaced .git, restore that " +
			"from a backup or a fresh clone; nobody has reviewed the commits of a new one"
	}
	return problem
}

// afterTurn returns what a later run must check if this one is cut off in the gate or the review. That is nil if the person has no files at stake.
func (l *loop) afterTurn(saved change.Saved) *cutOff {
	if len(l.theirs) == 0 {
		return nil
	}
	return &cutOff{Folder: l.folder.Prefix(), Saved: saved.Ref, Head: l.now.Head, Branch: l.now.Branch, Theirs: l.theirs}
}

// warnOfLossSince is [loop.warnOfLoss] for a step whose end nobody has seen.
func (l *loop) warnOfLossSince(ctx context.Context, cut *cutOff) error {
	commit := l.tellOfCutOff(ctx, cut.Saved)
	if commit == "" {
		return l.warnOfLostStashes(ctx, cut.Stashes)
	}
	then := change.Snapshot{Head: cut.Head, HeadTree: cut.Head, Branch: cut.Branch, Whole: commit}
	saved := change.Saved{Snapshot: then, Ref: cut.Saved, Index: cut.Index, Stashes: cut.Stashes}
	maps.Copy(l.theirs, cut.Theirs)
	defer clear(l.theirs) // the next turn finds them anew
	told := len(l.result.Warnings)
	err := l.warnOfLoss(ctx, saved)
	if err != nil || len(l.result.Warnings) == told {
		return err
	}
	now, err := l.folder.Save(ctx, l.now)
	for i := told; i < len(l.result.Warnings) && err == nil; i++ {
		l.result.Warnings[i].Remedy += ". If that replaces later edits or commits of yours, " + now.Ref + " keeps them"
	}
	return err
}

// tellOfCutOff returns the commit that the ref has saved, or "" if that is gone.
func (l *loop) tellOfCutOff(ctx context.Context, ref string) (commit string) {
	if ref != "" {
		commit, _ = l.folder.Repo.Resolve(ctx, ref) // the worker may have deleted the repository
	}
	if commit != "" {
		note := diag.Notef(diag.CodeUnsafe, "an earlier run was cut off, so its changes cannot be told from any that you have made since")
		l.warn(note.WithRemedy("`" + l.git("diff", ref) + "` shows them all, and `git restore --source=" + ref + " FILE` undoes those of one file"))
	}
	return commit
}
