package plan

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/statefile"
)

// runRecord is what a runner keeps of the task that it is on, in the worktree's own git folder.
type runRecord struct {
	Version int      `json:"version"`
	State   runState `json:"state"`
	Number  int      `json:"number,omitzero"`
	Title   string   `json:"title,omitzero"`
	// Base is the commit that the task began at. Head is the one that the agent's turn began at, or that ours is to follow.
	Base string `json:"base,omitzero"`
	Head string `json:"head,omitzero"`
	// Open holds the titles of the tasks that were open as the agent's turn began.
	Open []string `json:"open,omitzero"`
	// Tree is that of our commit.
	Tree string `json:"tree,omitzero"`

	// Made names the files that the agent has changed. Seen gives the content of each that differed from Base at the last look.
	Made []string          `json:"made,omitzero"`
	Seen map[string]string `json:"seen,omitzero"`
	// HasEnded says that the runner took that look as it ended. After a kill, it cannot tell who has done what since.
	HasEnded bool `json:"hasEnded,omitzero"`

	// Stopped says why the runner stopped by itself.
	Stopped  string     `json:"stopped,omitzero"`
	Question string     `json:"question,omitzero"`
	Answers  []exchange `json:"answers,omitzero"`

	// Untold holds the done tasks' warnings of loss until the run ends, and so can report them.
	Untold diag.List `json:"untold,omitempty"`

	releasedRun
}

type exchange struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

// runState says how far a task has come.
type runState string

const (
	stateIdle       runState = "idle"       // it is on no task
	stateToWork     runState = "to-work"    // the agent's turn is next
	stateInTurn     runState = "in-turn"    // what the agent may not do is yet to be put right
	stateToCheck    runState = "to-check"   // the gate and the review are next
	stateCommitting runState = "committing" // the box may be ticked, and the commit made
)

func (r runRecord) isOn(t Task) bool { return r.Number == t.Number && r.Title == t.Title }

// releasedRun holds the fields from which release 0fd3895 told its state. They are only read.
type releasedRun struct {
	Stage string `json:"stage,omitzero"`
	// Files holds a hash of each uncommitted file, and is nil after a kill. Litter names those that the agent did not make.
	Files  map[string]string `json:"files,omitzero"`
	Litter []string          `json:"litter,omitzero"`
}

func runFile(gitDir string) statefile.File[runRecord] {
	return statefile.File[runRecord]{State: gitDir, Kind: "agentsmode", Name: "run"}
}

// readRun names the state of a record that has none. Where there is no file, that is idle.
func readRun(gitDir string) (runRecord, error) {
	r, err := runFile(gitDir).Read()
	if r.State != "" {
		return r, err
	}
	r.HasEnded = r.Number == 0 || r.Files != nil && r.Stage != "passed"
	switch {
	case r.Number == 0:
		r.State = stateIdle
	case r.Open != nil:
		r.State = stateInTurn
	case r.Stage == "passed":
		r.State = stateCommitting
	case r.Stage == "worked":
		r.State = stateToCheck
	default:
		r.State = stateToWork
	}
	return r, err
}

// upgrade gives a record of that release its base, and what it has seen of the files.
func (r *runner) upgrade(ctx context.Context, now change.Snapshot) error {
	record := &r.record
	record.Base, _ = r.tree.Resolve(ctx, record.Head+"^{commit}") // it may have had no turn yet
	if record.Base == "" {
		record.Base = now.Head
	}
	seen, err := r.sinceBase(ctx, now)
	record.Seen = map[string]string{}
	for name, content := range seen {
		data, _ := os.ReadFile(r.inWorker(name)) // what is deleted, or no file, counted as empty
		if record.Files[name] == fmt.Sprintf("%x", sha256.Sum256(data))[:16] {
			record.Seen[name] = content
		}
		if (record.Files == nil || record.Files[name] != "") && !slices.Contains(record.Litter, name) && record.State != stateIdle {
			record.Made = append(record.Made, name)
		}
	}
	if len(record.Seen) < len(record.Files) && record.State == stateToCheck {
		record.State = stateToWork // some of the work is gone
	}
	record.releasedRun = releasedRun{}
	return err
}

func (r *runner) save(ctx context.Context, state runState) error {
	r.record.Version, r.record.State = statefile.Version, state
	return runFile(r.gitDir).Update(ctx, func() (runRecord, error) { return r.record, nil })
}
