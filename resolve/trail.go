package resolve

import (
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/policy"
)

// trail collects the steps and the warnings of a decision. Deciding adds to it, and never reads it.
type trail struct {
	steps    []Step
	warnings diag.List
}

// startTrail returns a trail that holds what asking the question found.
func (q *question) startTrail() trail {
	t := trail{steps: make([]Step, 0, q.usualSteps())}
	if q.inside != "" {
		t.warn(agentsmode.Source{}, diag.Notef(diag.CodeUnknownHost,
			"this runs inside %s, which is not a host: the files of %s apply, and %[1]s serves only when named",
			q.inside, q.cfg.Host()).WithRemedy("if the request does not come from it, say so with --standalone"))
	}
	if q.role.Name != "" {
		t.note(StepRole, "", string(q.role.Family))
	}
	if q.required != nil {
		for _, e := range q.required.Entries() {
			t.read(StepRequirement, "", e)
		}
	}
	t.warnings = append(t.warnings, q.effortWarnings...)
	if e := q.effort; e != nil {
		t.steps = append(t.steps, Step{Code: StepEffort, Key: e.Key, Value: string(e.Requested), Origin: e.Origin})
	}
	return t
}

// usualSteps returns how many steps a shipped order takes. They are most of a decision's memory.
func (q *question) usualSteps() int {
	const forPool, forProvider, forReserve, forRole = 4, 3, 1, 2
	steps := forPool + forProvider + forReserve
	if !slices.Contains(contract.ShippedCandidates, string(q.self)) {
		steps += forProvider // neither of the two is skipped as the host
	}
	if q.role.Name != "" {
		steps += forRole
	}
	return steps
}

// read returns an entry, and records that it was read if it is set. Going through
// it is what keeps the explanation from disagreeing with the decision.
func (t *trail) read(code StepCode, candidate agentsmode.Candidate, e *policy.Entry) *policy.Entry {
	if e != nil {
		s := t.add(code, candidate)
		s.Key = e.Leaf.Key
		s.Value = e.Leaf.Value
		s.Origin.Rank = agentsmode.Rank(e.Rank)
		s.Origin.Path = e.Path
		s.Origin.Line = e.Line
	}
	return e
}

func originOf(e *policy.Entry) agentsmode.Source {
	return agentsmode.Source{Rank: agentsmode.Rank(e.Rank), Path: e.Path, Line: e.Line}
}

// note records a value that did not come from the config.
func (t *trail) note(code StepCode, candidate agentsmode.Candidate, value string) {
	t.add(code, candidate).Value = value
}

// add returns a new step to fill in. That costs far less than to copy a whole one into the list.
func (t *trail) add(code StepCode, candidate agentsmode.Candidate) *Step {
	n := len(t.steps)
	t.steps = slices.Grow(t.steps, 1)[:n+1]
	s := &t.steps[n]
	s.Code = code
	s.Candidate = candidate
	return s
}

func (t *trail) warn(at agentsmode.Source, warning diag.Diagnostic) {
	t.warnings = append(t.warnings, warning.At(at.Path, at.Line))
}
