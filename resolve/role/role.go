// Package role says what kind of work each agent role does, and which lanes it may take.
package role

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// Family groups the roles that follow the same rules.
type Family string

// The families.
const (
	FamilyOwner      Family = "owner"      // leads the work, and never runs externally
	FamilyConsultant Family = "consultant" // advises, and approves nothing
	FamilyWorker     Family = "worker"     // produces something
	FamilyReviewer   Family = "reviewer"   // judges something
)

var families = []string{string(FamilyOwner), string(FamilyConsultant), string(FamilyWorker), string(FamilyReviewer)}

// Role is a kind of agent.
type Role struct {
	Name   string `json:"name"`
	Family Family `json:"family"`
	// Lane is the usual lane. An owner has none.
	Lane agentsmode.Lane `json:"lane"`
	// ReadOnly keeps every route for the role from writing, whatever its lane.
	ReadOnly bool `json:"readOnly"`
}

// Builtin returns the roles that need no definition.
func Builtin() []Role {
	var roles []Role
	for _, group := range contract.Roles {
		for _, name := range group.Names {
			roles = append(roles, builtin(group, name))
		}
	}
	return roles
}

func builtin(group contract.RoleGroup, name string) Role {
	return Role{Name: name, Family: Family(group.Family), Lane: agentsmode.Lane(group.Lane)}
}

// Find returns the role with a name, which may have a leading "$" and any
// letter case. One of own replaces the built-in role of the same name.
func Find(name string, own ...Role) (Role, error) {
	name = bare(name)
	ownNames := namesOf(own)
	if match, ok := suggest.Match(name, ownNames); ok {
		r := own[slices.Index(ownNames, match)]
		return r, r.Validate()
	}
	for _, group := range contract.Roles {
		if slices.Contains(group.Names, name) { // spares the usual case the slower match
			return builtin(group, name), nil
		}
	}
	for _, group := range contract.Roles {
		if match, ok := suggest.Match(name, group.Names); ok {
			return builtin(group, match), nil
		}
	}
	remedy := suggest.Remedy(name, append(ownNames, namesOf(Builtin())...))
	return Role{}, diag.Errorf(diag.CodeUnknownRole, "unknown role %q", name).WithRemedy(remedy)
}

func bare(name string) string { return strings.TrimPrefix(strings.TrimSpace(name), "$") }

func namesOf(roles []Role) []string {
	names := make([]string, len(roles))
	for i, r := range roles {
		names[i] = bare(r.Name)
	}
	return names
}

// Validate reports what is wrong with a role of one's own.
func (r Role) Validate() error {
	switch {
	case strings.TrimSpace(r.Name) == "":
		return diag.Errorf(diag.CodeInvalidValue, "a role has no name").WithRemedy("give it one")
	case !slices.Contains(families, string(r.Family)):
		return diag.Errorf(diag.CodeInvalidValue, "role %s has the unknown family %q", r.Name, r.Family).
			WithRemedy(suggest.Remedy(string(r.Family), families))
	case r.Lane != "" && !r.Takes(r.Lane):
		return diag.Errorf(diag.CodeInvalidValue, "role %s is a %s, and cannot have the lane %s", r.Name, r.Family, r.Lane).
			WithRemedy("change its family or its lane")
	default:
		return nil
	}
}

// Takes reports whether the role may work on a lane. A consultant takes advisory
// lanes only, a worker any but a review lane, and a reviewer any but a worker,
// design or advisory lane. An owner may do anything itself.
func (r Role) Takes(lane agentsmode.Lane) bool {
	switch r.Family {
	case FamilyConsultant:
		return lane.Family() == contract.Advisory
	case FamilyWorker:
		return lane.Family() != contract.Review
	case FamilyReviewer:
		return !contract.Writes(string(lane)) && lane.Family() != contract.Advisory
	default:
		return r.Family == FamilyOwner
	}
}
