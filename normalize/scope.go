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
	ScopeLocal   Scope = "local"   // yours: this host, this project
	ScopeProject Scope = "project" // the team file: every host, this project
	ScopeGlobal  Scope = "global"  // yours: this host, every project
	ScopeShared  Scope = "shared"  // yours: every host, every project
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

// file returns the file that the scope names.
func (o EditOptions) file() (file, error) {
	s, err := open(o.Options)
	if err != nil {
		return file{}, err
	}
	names := []string{string(ScopeLocal), string(ScopeProject), string(ScopeGlobal), string(ScopeShared)}
	name, ok := suggest.Match(string(cmp.Or(o.Scope, ScopeLocal)), names)
	if !ok {
		return file{}, diag.Errorf(diag.CodeInvalidValue, "unknown scope %q", o.Scope).WithRemedy(suggest.Remedy(string(o.Scope), names))
	}
	rank, files := scopeRanks[Scope(name)], hostFiles(s, o.Options)
	i := slices.IndexFunc(files, func(f file) bool { return f.Rank == rank })
	switch {
	case i >= 0:
		return files[i], nil
	case contract.InProject(rank):
		return file{}, diag.Errorf(diag.CodeBadRequest, "the scope %s needs a project, and the home folder is never one", name).
			WithRemedy("change to a project, or use the scope global or shared")
	default:
		return file{}, diag.Errorf(diag.CodeBadRequest, "the scope %s needs a home folder", name).WithRemedy("set HOME, or name the home folder")
	}
}
