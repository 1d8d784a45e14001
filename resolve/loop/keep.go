package loop

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/phrase"
)

// keepsake is an uncommitted file of the person's, as in [change.File], and the ref that has it.
type keepsake struct {
	Before string `json:"before,omitzero"`
	After  string `json:"after,omitzero"`
	Ref    string `json:"ref"`
	// IsRecord marks a plan or a ledger, in which others may tick and append.
	IsRecord bool `json:"isRecord,omitzero"`
}

// save keeps the checkout as it is before a turn. Each uncommitted file that is not as the worker left it is the person's.
func (l *loop) save(ctx context.Context) (change.Saved, error) {
	_, err := l.look(ctx, l.folder.Retake)
	if err != nil {
		return change.Saved{}, err
	}
	saved, err := l.folder.Save(ctx, l.now)
	if err != nil || saved.Ref == "" {
		return saved, err
	}
	uncommitted, err := l.folder.DiffAll(ctx, saved.HeadTree, saved.Whole)
	for name, file := range uncommitted {
		if !l.left[name] && !l.output[name] {
			l.theirs[name] = keepsake{file.Before, file.After, saved.Ref, !file.IsWork()}
		}
	}
	return saved, err
}

// warnOfLoss says what of the person's a turn has taken away, and how to bring it back.
func (l *loop) warnOfLoss(ctx context.Context, saved change.Saved) error {
	if saved.Ref == "" {
		return nil
	}
	var changed []string
	if len(l.theirs) > 0 || saved.Head != l.now.Head {
		files, err := l.folder.DiffAll(ctx, saved.Whole, l.now.Whole)
		if err != nil {
			return err
		}
		changed = slices.Sorted(maps.Keys(files))
	}
	l.warnOfLostBranch(ctx, saved)
	return errors.Join(
		l.warnOfLostCommits(ctx, saved, changed), l.warnOfLostFiles(ctx, "agent", changed, l.task.Start == StepReview),
		l.warnOfLostStaging(ctx, saved), l.warnOfLostStashes(ctx, saved.Stashes),
	)
}

func (l *loop) warnOfLostFiles(ctx context.Context, who string, changed []string, mayEdit bool) error {
	lost := map[string][]string{} // by ref
	for _, name := range changed {
		kept, isTheirs := l.theirs[name]
		if !isTheirs {
			continue
		}
		isLost, err := l.isLost(ctx, name, kept, mayEdit || kept.IsRecord)
		if err != nil {
			return err
		}
		if isLost {
			lost[kept.Ref] = append(lost[kept.Ref], name)
			delete(l.theirs, name)
		}
	}
	for _, ref := range slices.Sorted(maps.Keys(lost)) {
		command, err := l.restore(ctx, ref, lost[ref])
		if err != nil {
			return err
		}
		warning := diag.Warningf(diag.CodeUnsafe, "the %s has undone or rewritten uncommitted changes that were there before it: %s", who, phrase.Few(lost[ref]))
		l.warn(warning.WithRemedy("to have those files back as they were, run `" + command + "`"))
	}
	return nil
}

// noteTakenBack names the files whose changes of an earlier turn are wholly undone, since what a person saves in a turn is taken for the worker's.
func (l *loop) noteTakenBack(ctx context.Context, saved change.Saved, files []string) error {
	if len(files) == 0 || saved.Ref == "" {
		return nil
	}
	left, err := l.folder.Diff(ctx, saved.HeadTree, l.now.Whole)
	files = slices.DeleteFunc(files, func(name string) bool { return left[name].Path != "" || saved.Unstored[name] != "" })
	if err != nil || len(files) == 0 {
		return err
	}
	command, err := l.restore(ctx, saved.Ref, files)
	note := diag.Notef(diag.CodeUnsafe, "the agent has undone the changes to %s from the time of its earlier turns", phrase.Few(files))
	l.warn(note.WithRemedy("if some of those were yours, run `" + command + "`"))
	return err
}

// warnOfLostBranch looks at the branch that the worker has left.
func (l *loop) warnOfLostBranch(ctx context.Context, saved change.Saved) {
	if saved.Head == "" || saved.Branch == l.now.Branch {
		return
	}
	command := l.git("switch", "--detach", saved.Head)
	if saved.Branch != "" {
		isKept, _ := l.folder.Repo.Contains(ctx, saved.Branch, saved.Head) // it fails if the branch is gone
		if isKept {
			return
		}
		command = l.git("branch", "--force", git.ShortName(saved.Branch), saved.Head)
	}
	warning := diag.Warningf(diag.CodeUnsafe, "the agent has left the commit %.12s behind", saved.Head)
	l.warn(warning.WithRemedy("to have it back, run `" + command + "`"))
}

func (l *loop) warnOfLostStashes(ctx context.Context, before []string) error {
	if len(before) == 0 {
		return nil
	}
	now, err := l.folder.Stashes(ctx)
	for _, stash := range slices.Backward(before) {
		if !slices.Contains(now, stash) {
			warning := diag.Warningf(diag.CodeUnsafe, "the agent has dropped the stash %.12s", stash)
			l.warn(warning.WithRemedy("to have it back, run `" + l.git("stash", "store", stash) + "`"))
		}
	}
	return err
}

func (l *loop) git(args ...string) string {
	return phrase.Command(append([]string{"git", "-C", l.tree.Dir, "--literal-pathspecs"}, args...)...)
}

// restore returns the command that puts files back as a ref has them. Git would refuse those that neither it nor the index has.
func (l *loop) restore(ctx context.Context, ref string, files []string) (string, error) {
	commit, err := l.folder.Repo.Commit(ctx, ref)
	if err != nil {
		return "", err
	}
	since, err := l.folder.DiffAll(ctx, commit, l.now.Whole)
	var had, lacked, commands []string
	for _, name := range files {
		if f, differs := since[name]; differs && f.Before == "" {
			lacked = append(lacked, filepath.Join(l.tree.Dir, name))
		} else {
			had = append(had, name)
		}
	}
	if len(lacked) > 0 {
		commands = append(commands, phrase.Command(append([]string{"rm", "-f"}, lacked...)...))
	}
	if len(had) > 0 {
		commands = append(commands, l.git(append([]string{"restore", "--source=" + ref, "--"}, had...)...))
	}
	return strings.Join(commands, " && "), err
}

func (l *loop) warnOfLostCommits(ctx context.Context, saved change.Saved, changed []string) error {
	if saved.Head == "" || saved.Head == l.now.Head || saved.Branch != l.now.Branch {
		return nil
	}
	base := ""
	var err error
	if l.now.Head != "" {
		base, err = l.folder.Repo.MergeBase(ctx, saved.Head, l.now.Head)
	}
	if err != nil || base == saved.Head {
		return err
	}
	inCommits, err := l.folder.DiffAll(ctx, base, saved.Head)
	undone := slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return inCommits[name].Path == "" })
	command := l.git("reset", "--quiet", saved.Head)
	if saved.Index != "" {
		command += " && " + l.git("read-tree", saved.Index)
	}
	if len(undone) > 0 && err == nil {
		var restore string
		restore, err = l.restore(ctx, saved.Ref, undone)
		command += " && " + restore
	}
	warning := diag.Warningf(diag.CodeUnsafe, "the agent has rewritten or dropped commits of the branch, which was at %.12s", saved.Head)
	l.warn(warning.WithRemedy("to have them and their files back as they were, and its other files uncommitted, run `" + command + "`"))
	return err
}

// warnOfLostStaging looks at the versions that only the index had.
func (l *loop) warnOfLostStaging(ctx context.Context, saved change.Saved) error {
	if saved.Index == "" {
		return nil
	}
	staged, err := l.folder.Diff(ctx, saved.HeadTree, saved.Index)
	if err != nil {
		return err
	}
	edited, err := l.folder.Diff(ctx, saved.Index, saved.Whole)
	if err != nil {
		return err
	}
	index, err := l.folder.Repo.Index(ctx)
	for _, e := range index {
		if staged[e.Path].After == e.Mode+" "+e.ID {
			delete(staged, e.Path)
		}
	}
	maps.DeleteFunc(staged, func(name string, f change.File) bool { return f.After == "" || edited[name].Path == "" })
	if lost := slices.Sorted(maps.Keys(staged)); len(lost) > 0 && err == nil {
		command := l.git(append([]string{"restore", "--staged", "--source=" + saved.Index, "--"}, lost...)...)
		warning := diag.Warningf(diag.CodeUnsafe, "the agent has replaced versions that were only staged: %s", phrase.Few(lost))
		l.warn(warning.WithRemedy("to stage them again, run `" + command + "`"))
	}
	return err
}
