package resolve

import (
	"fmt"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// place decides whether the work leaves the host at all, and in what capacity it is done.
func (q *question) place(t *trail) (ExecutionRole, outcome, error) {
	if q.role.Name == "" {
		return q.externalRole(), outcome{status: StatusExternal}, nil
	}
	var (
		atHome     ExecutionRole
		consultant agentsmode.ConsultantMode
	)
	if q.role.Family == role.FamilyConsultant {
		atHome = ExecutionConsultant
		consultant = agentsmode.ConsultantMode(t.read(StepConsultant, "", q.policy.Top(contract.KeyConsultant)).Value())
	}
	if consultant == agentsmode.ConsultantDisabled {
		const remedy = "go on without it, or set " + contract.KeyConsultant + " to internal or external"
		return atHome, outcome{status: StatusSkipped, reason: ReasonConsultantDisabled, remedy: remedy}, nil
	}
	if !q.role.Takes(q.lane) {
		message := fmt.Sprintf("%s is a %s, and cannot take the lane %s", q.role.Name, q.role.Family, q.lane)
		return "", outcome{}, fault.BadRequest(message, "name a role that can, or leave the lane out")
	}

	asked := q.req.Placement
	if q.req.Provider != "" {
		asked = PlacementExternal
	}
	var external bool
	switch {
	case asked != "":
		t.note(StepPlacement, "", string(asked))
		external = asked == PlacementExternal
	case q.role.Family == role.FamilyConsultant:
		external = consultant == agentsmode.ConsultantExternal
	case q.role.Family == role.FamilyReviewer && q.required != nil:
		external = true
	case q.role.Family != role.FamilyOwner:
		external = q.prefersExternal(t) || q.spills(t)
	}

	switch {
	case !external && q.required != nil:
		remedy := demand(q.required.Entries()[0]) + ", so send it out, with a reviewer's role or none"
		return atHome, outcome{status: StatusBlocked, reason: ReasonRequirementUnmet, remedy: remedy}, nil
	case !external:
		return atHome, outcome{status: StatusInternal}, nil
	case q.role.Family == role.FamilyOwner:
		const remedy = "keep this role with the host, and send out the work that it hands to others"
		return atHome, outcome{status: StatusUnsupported, reason: ReasonOwnerRole, remedy: remedy}, nil
	default:
		return q.externalRole(), outcome{status: StatusExternal}, nil
	}
}

func (q *question) prefersExternal(t *trail) bool {
	key := contract.KeyPreferWorker
	if q.role.Family == role.FamilyReviewer {
		key = contract.KeyPreferReviewer
	}
	return agentsmode.Toggle(t.read(StepPlacement, "", q.policy.Top(key)).Value()) == agentsmode.ToggleOn
}

func (q *question) spills(t *trail) bool {
	if !q.req.SlotsFull {
		return false
	}
	return agentsmode.Mode(t.read(StepSpill, "", q.policy.Top(contract.KeyDelegation)).Value()) != agentsmode.ModeManual
}

func (q *question) externalRole() ExecutionRole {
	switch family := q.role.Family; {
	case family == role.FamilyConsultant || family == "" && q.family == contract.Advisory:
		return ExecutionConsultant
	case family == role.FamilyReviewer || q.family == contract.Review:
		return ExecutionExternalReviewer
	default:
		return ExecutionExternalWorker
	}
}
