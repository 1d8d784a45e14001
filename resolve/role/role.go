// Package role says what kind of work each agent role does, which lanes it may take, and which tools it may use.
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
	// [Find] sets it too for a role that has no tool to write with.
	ReadOnly    bool   `json:"readOnly"`
	Description string `json:"description,omitzero"`
	// Tools lists what the role may use. Nil is every tool, and an empty list none.
	Tools []Tool `json:"tools,omitzero"`
	// DisallowedTools is taken away from Tools.
	DisallowedTools []Tool `json:"disallowedTools,omitzero"`
	// Model is the one that the host runs the role on. It never reaches a route.
	Model string `json:"model,omitzero"`
	// Effort applies when nothing else sets one, not even a charter.
	Effort agentsmode.Effort `json:"effort,omitzero"`
	// EffortOrigin is where Effort was set, if that is a file.
	EffortOrigin agentsmode.Source `json:"effortOrigin,omitzero"`
	// Err is what is wrong with the role's definition. Such a role keeps its
	// name, so that asking for it fails and no built-in role stands in.
	Err error `json:"-"`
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
	r := Role{Name: name, Family: Family(group.Family), Lane: agentsmode.Lane(group.Lane)}
	for _, c := range contract.Coordinators {
		if c.Name == name {
			r.Description, r.Tools = c.Description, asTools(c.Tools)
		}
	}
	r.ReadOnly = !r.Writes()
	return r
}

// Find returns the role with a name, which may have a leading "$" and any
// letter case. One of own replaces the built-in role of the same name.
func Find(name string, own ...Role) (Role, error) {
	name = bare(name)
	if i := index(own, name); i >= 0 {
		r := own[i]
		err := r.Validate()
		r.ReadOnly = !r.Writes()
		return r, err
	}
	for _, group := range contract.Roles {
		for _, known := range group.Names {
			if suggest.Same(known, name) {
				return builtin(group, known), nil
			}
		}
	}
	remedy := suggest.Remedy(name, namesOf(slices.Concat(own, Builtin())))
	return Role{}, diag.Errorf(diag.CodeUnknownRole, "unknown role %q", name).WithRemedy(remedy)
}

// index returns the place of the role with a bare name, or -1.
func index(roles []Role, name string) int {
	if i := slices.IndexFunc(roles, func(r Role) bool { return bare(r.Name) == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(roles, func(r Role) bool { return r.Is(name) })
}

// Is reports whether name is the role's, apart from a leading "$", letter case,
// and which of "-", "_", "." and spaces stand between its words.
func (r Role) Is(name string) bool { return suggest.Same(bare(r.Name), bare(name)) }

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
	switch writer := r.listedWriter(); {
	case r.Err != nil:
		return r.Err
	case strings.TrimSpace(r.Name) == "":
		return diag.Errorf(diag.CodeInvalidValue, "a role has no name").WithRemedy("give it one")
	case !slices.Contains(families, string(r.Family)):
		return diag.Errorf(diag.CodeInvalidValue, "role %s has the unknown family %q", r.Name, r.Family).
			WithRemedy(suggest.Remedy(string(r.Family), families))
	case r.Lane != "" && !r.Takes(r.Lane):
		return diag.Errorf(diag.CodeInvalidValue, "role %s is a %s, and cannot have the lane %s", r.Name, r.Family, r.Lane).
			WithRemedy("change its family or its lane")
	case r.ReadOnly && writer != "":
		return diag.Errorf(diag.CodeInvalidValue, "role %s is read-only, but lists %s, which writes", r.Name, writer).
			WithRemedy("take the tool out, or set readOnly to false")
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
