// Package parts lets package review hand dispatch a change that it has read and split, and adds to the API of neither.
package parts

import (
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// Review is one lane's review of a change.
type Review struct {
	Spec   change.Spec
	Change change.Change
	// Texts holds what follows the task's prompt in each part. The prompt has its brief already.
	Texts []string
	// Slots holds a value for each part that is running, on any lane.
	Slots chan struct{}
	// Recall returns the record of a job that is done already.
	Recall func(provider.Job) (provider.Record, bool)
}

// Holder is embedded in dispatch's options.
type Holder struct{ review *Review }

func (h *Holder) place() **Review { return &h.review }

type options interface{ place() **Review }

// Attach makes a run with the options carry out a review.
func Attach(to options, r *Review) { *to.place() = r }

// Of returns the review that is attached to the options, or nil.
func Of(from options) *Review { return *from.place() }
