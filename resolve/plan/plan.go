// Package plan keeps a queue of Markdown plans under .harness, hands each plan
// to a worker in a git worktree of its own, and merges only what passes a gate.
//
// Start with [Open]. Nothing here destroys uncommitted, untracked or unmerged
// work, and ignored files go only under [IntegrateOptions.Prune]. A spawn or an
// integration that was killed is repaired by calling it again.
//
// Workers need git 2.38 or later.
package plan

import (
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// Phase is what a plan's own status line says.
type Phase string

// The phases.
const (
	PhasePlanning   Phase = "planning" // also that of a plan with no status line
	PhaseInProgress Phase = "in-progress"
	PhaseDone       Phase = "done"
)

// Plan is the content of a plan file.
type Plan struct {
	Slug     string    `json:"slug"` // "" for PLAN.md, and from [Parse]
	Path     string    `json:"path"`
	Title    string    `json:"title"`
	Phase    Phase     `json:"phase"`
	Tasks    []Task    `json:"tasks"`
	Warnings diag.List `json:"warnings"`
}

// Task is one step of a plan.
type Task struct {
	Number int    `json:"number"` // as written; in a plain checklist, its position
	Title  string `json:"title"`
	Done   bool   `json:"done"`
	Line   int    `json:"line"`   // of its box
	Detail string `json:"detail"` // the Markdown under its heading, less the status line
	// ForPerson marks a box that lies outside the "Task N" headings of a plan that has its boxes under such.
	ForPerson bool `json:"forPerson,omitzero"`
}

// Next returns the first open task, and false if there is none.
func (p Plan) Next() (Task, bool) {
	if i := slices.IndexFunc(p.Tasks, func(t Task) bool { return !t.Done }); i >= 0 {
		return p.Tasks[i], true
	}
	return Task{}, false
}

func (p Plan) nextForAgent() (Task, bool) {
	p.Tasks = slices.DeleteFunc(slices.Clone(p.Tasks), func(t Task) bool { return t.ForPerson })
	return p.Next()
}

// Ticked returns how many tasks are done.
func (p Plan) Ticked() int {
	n := 0
	for _, t := range p.Tasks {
		if t.Done {
			n++
		}
	}
	return n
}
