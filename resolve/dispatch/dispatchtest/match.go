package dispatchtest

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// Match says which jobs a script is for. A job must have each field that is set, so the zero value matches all.
type Match struct {
	// Candidate is the name in the lane's order. That is reserve whether a model or a wrapper stands behind it.
	Candidate agentsmode.Candidate
	Model     string
	Lane      agentsmode.Lane
	// Item is the ID of a brigade's item.
	Item string
}

// matchOf returns the narrowest match for a job.
func matchOf(job provider.Job) Match {
	candidate := cmp.Or(job.Route.Candidate, agentsmode.Candidate(job.Route.Provider))
	return Match{Candidate: candidate, Model: job.Route.Model, Lane: job.Lane, Item: job.Item}
}

func (m Match) covers(job Match) bool {
	return job == Match{
		Candidate: cmp.Or(m.Candidate, job.Candidate),
		Model:     cmp.Or(m.Model, job.Model),
		Lane:      cmp.Or(m.Lane, job.Lane),
		Item:      cmp.Or(m.Item, job.Item),
	}
}

// String returns the match as it is written in Go.
func (m Match) String() string {
	var fields []string
	add := func(name, value string) {
		if value != "" {
			fields = append(fields, fmt.Sprintf("%s: %q", name, value))
		}
	}
	add("Candidate", string(m.Candidate))
	add("Model", m.Model)
	add("Lane", string(m.Lane))
	add("Item", m.Item)
	return "Match{" + strings.Join(fields, ", ") + "}"
}
