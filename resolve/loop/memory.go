package loop

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/gate"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/internal/truepath"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// memory is what the next run in a checkout must know of one that has not passed.
type memory struct {
	Version int `json:"version"`
	// Task is a hash of the task, and Start and Branch are the tree and the branch that its first run began with.
	Task   string `json:"task,omitzero"`
	Start  string `json:"start,omitzero"`
	Branch string `json:"branch,omitzero"`
	// Base is the commit that its review is pinned to, and BaseName what that was called.
	Base     string `json:"base,omitzero"`
	BaseName string `json:"baseName,omitzero"`
	// CutOff is set during a worker's turn.
	CutOff *cutOff `json:"cutOff,omitzero"`
	// GateEdit is set once a worker's edit of the gate has stopped a run. It outlasts the task.
	GateEdit *gateEdit `json:"gateEdit,omitzero"`
	// Untold holds the warnings of loss until a run ends, and so can report them.
	Untold diag.List `json:"untold,omitempty"`
}

// gateEdit is the gate's files as a worker left them.
type gateEdit struct {
	Files gate.Watch `json:"files"`
	// Subject is that of the commit which accepts them. It is "" if they are uncommitted, so that committing them does.
	Subject string `json:"subject,omitzero"`
}

type cutOff struct {
	Watch   gate.Watch `json:"watch"`
	Saved   string     `json:"saved,omitzero"`
	Stashes []string   `json:"stashes,omitempty"`
}

func (l *loop) memoryFile() statefile.File[memory] {
	name := statefile.Hash(truepath.Of(l.tree.Dir))
	return statefile.File[memory]{State: l.cfg.Location().State, Kind: "loops", Name: name}
}

// recall reads the memory. Of another task's, it keeps only what is about the checkout.
func (l *loop) recall(ctx context.Context) (err error) {
	l.memory, err = l.memoryFile().Read()
	if err != nil {
		return err
	}
	task := statefile.Hash(l.task.Prompt)
	l.warn(l.memory.Untold...)
	mendsIt := l.task.Start == StepReview && l.memory.Base != "" && l.memory.Branch == l.start.Branch // it has no task of its own
	if l.memory.Task != task && !mendsIt {
		l.memory = memory{Task: task, Start: l.start.Whole, Branch: l.start.Branch, CutOff: l.memory.CutOff, GateEdit: l.memory.GateEdit}
	}
	done, _ := l.folder.Diff(ctx, cmp.Or(l.memory.Start, l.start.Whole), l.start.Whole) // it fails if git has pruned that
	l.inheritsWork = len(done) > 0 || len(l.task.Changed) > 0
	return nil
}

// remember stores the memory, unless there is no state folder.
func (l *loop) remember(ctx context.Context, cut *cutOff) {
	l.memory.Version, l.memory.CutOff = statefile.Version, cut
	l.memory.Untold = slices.DeleteFunc(slices.Clone(l.result.Warnings), func(w diag.Diagnostic) bool { return w.Code != diag.CodeUnsafe })
	l.store(ctx)
}

func (l *loop) store(ctx context.Context) {
	file := l.memoryFile()
	if file.State == "" {
		return
	}
	err := file.Update(context.WithoutCancel(ctx), func() (memory, error) { return l.memory, nil })
	if err != nil {
		warning := fault.AsWarning(err)
		warning.Message = "a later run will not know of this one: " + warning.Message
		l.warn(warning)
	}
}

// forget drops what no later run needs, as this one ends. A pinned base stays until a review has passed.
func (l *loop) forget(ctx context.Context) {
	file := l.memoryFile()
	isOver := l.result.Gate == resolve.VerdictPass && (l.reviewing != nil || l.memory.Base == "")
	switch {
	case isOver && file.State != "":
		_ = os.Remove(file.Path()) // there may be none
	case len(l.memory.Untold) > 0:
		l.memory.Untold = nil
		l.store(ctx)
	}
}

// pinBase turns the review's base into a commit, so that no commit or push of the worker's can move it.
// It stays until the work has passed, the task is another, or a base is named.
func (l *loop) pinBase(ctx context.Context, opts *review.Options) error {
	shared := ""
	if opts.Base == "" && l.memory.Base != "" {
		shared, _ = l.tree.MergeBase(ctx, l.memory.Base, "HEAD") // it fails if git has pruned that
	}
	if shared != "" {
		note := diag.Notef(diag.CodeStillOpen, "an earlier run has not passed its review, so the base stays at %.12s", l.memory.Base)
		l.warn(note.WithRemedy("to review from another, name it with --base"))
	} else {
		name, commit, err := l.findBase(ctx, opts.Base)
		if err != nil {
			return err
		}
		l.memory.BaseName, l.memory.Base = git.ShortName(name), commit
	}
	opts.Base = l.memory.Base
	return nil
}

// findBase takes HEAD where a new task has no usual base.
func (l *loop) findBase(ctx context.Context, named string) (name, commit string, err error) {
	if l.start.Head == "" && l.folder.IsRepository {
		return "", "", diag.Errorf(diag.CodeNotFound, "there is no commit yet to review a change against").At(l.tree.Dir, 0).
			WithRemedy("make a first one; `git commit --allow-empty -m Start` will do")
	}
	name = strings.TrimSpace(named)
	if name == "" {
		name, err = change.UsualBase(ctx, l.tree, "HEAD")
	}
	if err != nil {
		return "", "", err
	}
	commit, err = l.tree.Commit(ctx, cmp.Or(name, "HEAD"))
	if err != nil {
		return "", "", err
	}
	shared, err := l.tree.MergeBase(ctx, commit, "HEAD")
	switch {
	case err != nil || name != "" && shared != "":
		return name, commit, err
	case named != "" || l.task.Start == StepReview:
		return "", "", diag.Errorf(diag.CodeNotFound, "there is no base that HEAD shares a commit with").At(l.tree.Dir, 0).
			WithRemedy("name one with --base or, in a shallow clone, run `git fetch --unshallow`")
	default:
		return l.start.Head, l.start.Head, nil
	}
}
