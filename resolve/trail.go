package resolve

import (
	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/policy"
)

// trail collects the steps and the warnings of a decision. Deciding adds to it, and never reads it.
type trail struct {
	steps    []Step
	warnings diag.List
}

// usualSteps is about how many steps a shipped order takes.
const usualSteps = 10

// startTrail returns a trail that holds what asking the question found.
func (q *question) startTrail() trail {
	t := trail{steps: make([]Step, 0, usualSteps)}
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

// read returns an entry, and records that it was read if it is set. Going through
// it is what keeps the explanation from disagreeing with the decision.
func (t *trail) read(code StepCode, candidate agentsmode.Candidate, e *policy.Entry) *policy.Entry {
	if e != nil {
		t.steps = append(t.steps, Step{Code: code, Candidate: candidate, Key: e.Leaf.Key, Value: e.Leaf.Value, Origin: originOf(e)})
	}
	return e
}

func originOf(e *policy.Entry) agentsmode.Source {
	return agentsmode.Source{Rank: agentsmode.Rank(e.Rank), Path: e.Path, Line: e.Line}
}

// note records a value that did not come from the config.
func (t *trail) note(code StepCode, candidate agentsmode.Candidate, value string) {
	t.steps = append(t.steps, Step{Code: code, Candidate: candidate, Value: value})
}

func (t *trail) warn(at agentsmode.Source, warning diag.Diagnostic) {
	t.warnings = append(t.warnings, warning.At(at.Path, at.Line))
}
