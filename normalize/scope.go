package normalize

import (
	"cmp"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// Scope names the file that an edit changes.
type Scope string

// The scopes.
const (
	ScopeLocal   Scope = "local"   // this host, this project
	ScopeProject Scope = "project" // every host, this project
	ScopeGlobal  Scope = "global"  // this host, every project
	ScopeShared  Scope = "shared"  // every host, every project
)

var scopeRanks = map[Scope]string{
	ScopeLocal: contract.RankLocal, ScopeProject: contract.RankSharedProject,
	ScopeGlobal: contract.RankGlobal, ScopeShared: contract.RankSharedGlobal,
}

// EditOptions says which file to edit.
type EditOptions struct {
	agentsmode.Options
	// Scope is ScopeLocal if empty.
	Scope Scope
}

func (o EditOptions) open() (*workspace, target, error) {
	w, err := open(o.Options)
	if err != nil {
		return nil, target{}, err
	}
	t, err := w.scoped(o.Scope)
	return w, t, err
}

func (w *workspace) scoped(typed Scope) (target, error) {
	names := []string{string(ScopeLocal), string(ScopeProject), string(ScopeGlobal), string(ScopeShared)}
	name, ok := suggest.Match(string(cmp.Or(typed, ScopeLocal)), names)
	if !ok {
		return target{}, diag.Errorf(diag.CodeInvalidValue, "unknown scope %q", typed).WithRemedy(suggest.Remedy(string(typed), names))
	}
	rank, layers := scopeRanks[Scope(name)], w.layers()
	switch i := slices.IndexFunc(layers, func(t target) bool { return t.rank == rank }); {
	case i >= 0:
		return layers[i], nil
	case contract.InProject(rank):
		return target{}, diag.Errorf(diag.CodeBadRequest, "the scope %s needs a project, and the home folder is never one", name).
			WithRemedy("change to a project, or use the scope global or shared")
	default:
		return target{}, diag.Errorf(diag.CodeBadRequest, "the scope %s needs a home folder", name).WithRemedy("set HOME, or name the home folder")
	}
}
