package provider

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// setup is a provider as one config and one environment define it.
type setup struct {
	adapter
	name         agentsmode.Provider
	at           agentsmode.Location
	executable   string // "" if it was not found
	setByProject bool
	ownLists     [][]string // the lists of arguments that the user set
	// ownReadOnlyArgs and ownWriteArgs say that the user set that list.
	ownReadOnlyArgs, ownWriteArgs bool
}

// newSetup finds a provider. wrapper is the command of [agentsmode.ProviderWrapper].
func newSetup(cfg *agentsmode.Config, name agentsmode.Provider, wrapper string, env layout.Env) (setup, error) {
	s := setup{adapter: builtins[name], name: name, at: cfg.Location()}
	if s.read == nil {
		s.adapter = adapter{read: readText, install: "install it, or mend its path and make it executable", signIn: "give it valid credentials"}
	}
	own, key := cfg.Settings().Adapters[name], contract.KeyAdapters+"."+string(name)
	if name == agentsmode.ProviderWrapper && wrapper != "" {
		own, key = agentsmode.Adapter{Command: []string{wrapper}}, contract.KeyReserve
	}
	if s.override(own); len(s.Command) == 0 {
		return s, diag.Errorf(diag.CodeInvalidValue, "no command is known for the adapter %q", name).
			WithRemedy(suggest.DidYouMean(string(name), contract.AdapterNames) + "set " + key + ".command, or use one of: " + strings.Join(contract.AdapterNames, ", "))
	}
	s.ownLists = [][]string{own.Command, own.ModelArgs, own.EffortArgs, own.ReadOnlyArgs, own.WriteArgs}
	s.ownReadOnlyArgs = own.ReadOnlyArgs != nil
	s.ownWriteArgs = own.WriteArgs != nil
	s.setByProject = slices.ContainsFunc(cfg.Leaves(key), func(l agentsmode.Leaf) bool { return l.Rank.InProject() })
	if bin := env.Get(s.binVariable); s.binVariable != "" && bin != "" && (!s.replaced || s.Command[0] == builtins[name].Command[0]) {
		s.Command = append([]string{bin}, s.Command[1:]...)
	}
	found := false
	if s.executable, found = proc.LookPath(s.Command[0], s.at.Project, env); !found && wrapper == contract.WrapperCommand(contract.ReserveWrapper) {
		s.executable, _ = proc.LookPath(wrapper, s.at.Home, env)
	}
	return s, nil
}

// override replaces each list that the user set.
func (a *adapter) override(own agentsmode.Adapter) {
	for builtin, list := range map[*[]string][]string{
		&a.Command: own.Command, &a.ModelArgs: own.ModelArgs, &a.EffortArgs: own.EffortArgs,
		&a.ReadOnlyArgs: own.ReadOnlyArgs, &a.WriteArgs: own.WriteArgs,
	} {
		if list != nil {
			*builtin = list
		}
	}
	a.replaced = own.Command != nil
	a.unproven = a.unproven || a.replaced || own.ReadOnlyArgs != nil
}

// allSetups returns the built-in providers, the user's own, and the wrapper if there is one.
func allSetups(cfg *agentsmode.Config, env layout.Env) []setup {
	var setups []setup
	for _, name := range cfg.Providers() {
		s, _ := newSetup(cfg, name, "", env) // each has a command
		setups = append(setups, s)
	}
	if r := cfg.Settings().ReserveResolver; r != agentsmode.ReserveDisabled && r != agentsmode.ReserveClaudeSonnet {
		s, _ := newSetup(cfg, agentsmode.ProviderWrapper, contract.WrapperCommand(string(r)), env) // it has a command
		setups = append(setups, s)
	}
	return setups
}

func (s setup) notFound() string {
	if strings.ContainsAny(s.Command[0], `/\`) {
		return s.Command[0] + " is missing, or is not executable"
	}
	return s.Command[0] + " is not on PATH"
}

// projectFiles returns the project's files that the command runs or may run:
// its executable, and any argument that names one, such as an interpreter's script.
func (s setup) projectFiles() []string {
	var files []string
	if s.inProject(s.executable) {
		files = append(files, s.executable)
	}
	args := slices.Concat(s.ownLists...)
	if s.replaced {
		args = args[1:]
	}
	for _, arg := range args {
		_, value, _ := strings.Cut(arg, "=")
		path := strings.ReplaceAll(cmp.Or(value, arg), "{project}", s.at.Project)
		if !filepath.IsAbs(path) {
			path = filepath.Join(s.at.Project, path)
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && s.inProject(path) {
			files = append(files, path)
		}
	}
	return files
}

// inProject reports whether a file lies in the project, by its name or behind
// a link. A folder above the home folder is no cloned repository.
func (s setup) inProject(path string) bool {
	project := s.at.Project
	if path == "" || project == "" || filepath.Dir(project) == project || layout.Within(project, s.at.Home) && layout.Within(s.at.Home, path) {
		return false
	}
	return layout.Within(project, path) || layout.Within(layout.RealPath(project), layout.RealPath(path))
}

func (s setup) fromProject() bool { return s.setByProject || len(s.projectFiles()) > 0 }
