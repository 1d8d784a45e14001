package loop

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/gate"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/internal/truepath"
	"github.com/agentsmode/agents-mode/resolve"
)

// memory is what the next run in a checkout must know of one that has not passed.
type memory struct {
	Version int `json:"version"`
	taskMemory
	// Earlier holds other tasks whose work has not passed, the latest first.
	Earlier []taskMemory `json:"earlier,omitempty"`
	// CutOff is set from a worker's turn on, until the run has seen what came of it.
	CutOff *cutOff `json:"cutOff,omitzero"`
	// GateEdit is set once a worker's edit of the gate has stopped a run. It outlasts the task.
	GateEdit *gateEdit `json:"gateEdit,omitzero"`
	// Untold holds the warnings of loss until a run ends, and so can report them.
	Untold diag.List `json:"untold,omitempty"`
}

// taskMemory is where a task began.
type taskMemory struct {
	// Task is a hash of the task.
	Task string `json:"task,omitzero"`
	// Its first run began with the tree Start, the commit Head, this branch and these nested repositories.
	Start  string   `json:"start,omitzero"`
	Head   string   `json:"head,omitzero"`
	Branch string   `json:"branch,omitzero"`
	Nested []string `json:"nested,omitempty"`
	// Base is the commit that its review is pinned to, and BaseName what that was called.
	Base     string `json:"base,omitzero"`
	BaseName string `json:"baseName,omitzero"`
	// Named is the base as the caller gave it, if they did.
	Named string `json:"named,omitzero"`
}

// turnTo makes another task the current one, or takes it up again if it is an earlier one.
func (m *memory) turnTo(next taskMemory, keepsCurrent bool) {
	const mostEarlier = 20
	var others []taskMemory
	if keepsCurrent {
		others = append(others, m.taskMemory)
	}
	for _, earlier := range m.Earlier {
		switch {
		case earlier.Task == next.Task:
			next = earlier
		case len(others) < mostEarlier:
			others = append(others, earlier)
		}
	}
	m.taskMemory, m.Earlier = next, others
}

// gateEdit is the gate's files as a worker left them.
type gateEdit struct {
	Files gate.Watch `json:"files"`
	// Subject is that of the commit which accepts them. It is "" if they are uncommitted, so that committing them does.
	Subject string `json:"subject,omitzero"`
}

// cutOff is how things stood as a turn began.
type cutOff struct {
	Watch gate.Watch `json:"watch"`
	// Folder is the project's path from the top of its repository.
	Folder string `json:"folder,omitzero"`
	// Saved, Head, Branch, Index and Stashes are as in [change.Saved].
	Saved   string   `json:"saved,omitzero"`
	Head    string   `json:"head,omitzero"`
	Branch  string   `json:"branch,omitzero"`
	Index   string   `json:"index,omitzero"`
	Stashes []string `json:"stashes,omitempty"`
	// Theirs has the person's uncommitted files.
	Theirs map[string]keepsake `json:"theirs,omitempty"`
}

func (l *loop) memoryFile() statefile.File[memory] {
	name := statefile.Hash(truepath.Of(l.tree.Dir))
	return statefile.File[memory]{State: l.cfg.Location().State, Kind: "loops", Name: name}
}

// recall reads the memory, and turns it to this task.
func (l *loop) recall(ctx context.Context) (err error) {
	l.memory, err = l.memoryFile().Read()
	if err != nil {
		return err
	}
	if cut := l.memory.CutOff; cut != nil && cut.Folder != "" && l.folder.Prefix() == "" {
		problem := change.OwnRepository(l.tree.Dir)
		return problem.WithRemedy(problem.Remedy + " or, if it is meant to stay, delete " + l.memoryFile().Path())
	}
	l.warn(l.memory.Untold...)
	task := statefile.Hash(cmp.Or(l.task.Prompt, l.start.Branch)) // mending a branch's findings needs no prompt
	mendsIt := l.task.Start == StepReview && l.memory.Base != "" && l.memory.Branch == l.start.Branch
	if l.memory.Task != task && !mendsIt {
		if l.memory.Task != "" && l.hasChangedSinceStart(ctx) {
			l.unfinished = l.memory.taskMemory
		}
		next := taskMemory{Task: task, Start: l.start.Whole, Head: l.start.Head, Branch: l.start.Branch, Nested: nestedIn(l.start)}
		l.memory.turnTo(next, l.unfinished.Task != "")
	}
	l.inheritsWork = len(l.task.Changed) > 0 || l.hasChangedSinceStart(ctx)
	return nil
}

// hasChangedSinceStart reports whether any file is otherwise than when the remembered task began.
func (l *loop) hasChangedSinceStart(ctx context.Context) bool {
	changed, _ := l.folder.Diff(ctx, l.memory.Start, l.start.Whole) // it fails if git has pruned that
	return len(changed) > 0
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
	isOver := l.result.Gate == resolve.VerdictPass && (l.reviewing != nil || l.memory.Base == "") && !l.leavesWorkBehind(ctx)
	switch {
	case isOver && (len(l.memory.Earlier) > 0 || l.memory.GateEdit != nil):
		l.memory = memory{Version: statefile.Version, Earlier: l.memory.Earlier, GateEdit: l.memory.GateEdit}
		l.store(ctx)
	case isOver && file.State != "":
		_ = os.Remove(file.Path()) // there may be none
	case len(l.memory.Untold) > 0 || l.memory.CutOff != nil:
		l.memory.Untold = nil
		if ctx.Err() == nil && !l.hasUnseenTurn {
			l.memory.CutOff = nil
		}
		l.store(ctx)
	}
}

// leavesWorkBehind reports whether the task began on another branch, which has commits that this one lacks.
func (l *loop) leavesWorkBehind(ctx context.Context) bool {
	if l.memory.Branch == "" || l.memory.Branch == l.start.Branch {
		return false
	}
	hasAll, err := l.tree.Contains(ctx, "HEAD", l.memory.Branch) // it fails if that branch is gone
	return err == nil && !hasAll
}
