package provider

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/truepath"
)

// setup is a provider as one config and one set of options define it.
type setup struct {
	adapter.Descriptor
	name       agentsmode.Provider
	at         agentsmode.Location
	answer     Func   // set if the calling program serves it, and then there is no command
	executable string // "" if it was not found

	own       agentsmode.Adapter // what the user set
	replaced  bool               // that includes the command
	untrusted *policy.Entry      // a part of it that someone else set, or nil
	checkout  string             // the folder of the job, if it names one
}

// newSetup finds a provider. wrapper is the command of [agentsmode.ProviderWrapper].
func newSetup(cfg *agentsmode.Config, name agentsmode.Provider, wrapper string, opts Options) (setup, error) {
	s := setup{Descriptor: adapter.Own, name: name, at: cfg.Location(), answer: opts.Funcs[name]}
	if s.answer == nil {
		s.answer = opts.Funcs[Others]
	}
	s.own = cfg.Adapter(name)
	if s.answer != nil {
		s.own = agentsmode.Adapter{MaxPromptBytes: s.own.MaxPromptBytes} // the rest shapes a command
		return s, nil
	}
	isWrapper := name == agentsmode.ProviderWrapper && wrapper != ""
	if isWrapper {
		s.own = agentsmode.Adapter{Command: []string{wrapper}}
	}
	s.replaced = s.own.Command != nil
	builtIn := adapter.Behind(string(name), s.replaced)
	s.Descriptor = *builtIn
	s.override()
	if len(s.Command) == 0 {
		key := contract.KeyAdapters + "." + string(name)
		return s, diag.Errorf(diag.CodeInvalidValue, "no command is known for the adapter %q", name).
			WithRemedy(suggest.DidYouMean(string(name), adapter.Names()) + "set " + key + ".command, or use one of: " + strings.Join(adapter.Names(), ", "))
	}
	s.untrusted = policy.Of(cfg).UntrustedCommand(string(name), isWrapper)

	env := layout.Env(opts.Env)
	if bin := env.Get(s.BinVariable); s.BinVariable != "" && bin != "" && s.Command[0] == builtIn.Command[0] {
		s.Command = append([]string{bin}, s.Command[1:]...)
	}
	s.executable, _ = proc.LookPath(s.Command[0], s.at.Project, env)
	if s.executable == "" && s.at.MainCheckout != "" {
		s.executable, _ = proc.LookPath(s.Command[0], s.at.MainCheckout, env)
	}
	if s.executable == "" && s.Command[0] == contract.WrapperCommand(contract.ReserveWrapper) {
		s.executable, _ = proc.LookPath(s.Command[0], s.at.Home, env)
	}
	return s, nil
}

// setupFor finds the provider of a job.
func setupFor(cfg *agentsmode.Config, job Job, opts Options) (setup, error) {
	// A route may have been written by hand, or decided under another policy.
	route := job.Route
	if e := policy.Of(cfg).Denial(string(route.Candidate), string(route.Provider), route.Command); e != nil {
		return setup{}, diag.Errorf(diag.CodeDenied, "%s is denied by %s", route.Provider, contract.KeyDenied).
			At(e.Path, e.Line).WithRemedy("use another provider")
	}
	s, err := newSetup(cfg, job.Route.Provider, job.Route.Command, opts)
	s.checkout = job.Project
	return s, err
}

// ownLists returns the lists of arguments that the user set, or nil for each that they did not.
func (s setup) ownLists() [][]string {
	return [][]string{s.own.Command, s.own.ModelArgs, s.own.EffortArgs, s.own.ReadOnlyArgs, s.own.WriteArgs}
}

// override replaces each list that the user set.
func (s *setup) override() {
	builtIn := []*[]string{&s.Command, &s.ModelArgs, &s.EffortArgs, &s.ReadOnlyArgs, &s.WriteArgs}
	for i, list := range s.ownLists() {
		if list != nil {
			*builtIn[i] = list
		}
	}
	s.Proven = s.Proven && !s.replaced && s.own.ReadOnlyArgs == nil
}

// allSetups returns the built-in providers, the user's own, the program's, and the wrapper if there is one.
func allSetups(cfg *agentsmode.Config, opts Options) []setup {
	names := cfg.Providers()
	for _, name := range slices.Sorted(maps.Keys(opts.Funcs)) {
		if name != Others && name != agentsmode.ProviderWrapper && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	wrapper := ""
	if reserve, _ := cfg.Lookup(contract.KeyReserve); reserve.Value != contract.Disabled && reserve.Value != contract.ReserveSonnet {
		wrapper = contract.WrapperCommand(reserve.Value)
		names = append(names, agentsmode.ProviderWrapper)
	}
	var setups []setup
	for _, name := range names {
		if s, err := newSetup(cfg, name, wrapper, opts); err == nil {
			setups = append(setups, s)
		}
	}
	return setups
}

// isInstalled reports whether there is anything to run.
func (s setup) isInstalled() bool { return s.answer != nil || s.executable != "" }

// projectFiles returns the project's files that the command runs or may run:
// its executable, and any argument that names one, such as an interpreter's script.
func (s setup) projectFiles() []string {
	var files []string
	if s.inProject(s.executable) {
		files = append(files, s.executable)
	}
	args := slices.Concat(s.ownLists()...)
	if s.replaced {
		args = args[1:]
	}
	for _, arg := range args {
		_, value, _ := strings.Cut(arg, "=")
		if file := s.fileNamed(cmp.Or(value, arg), value == "" && isScriptName(arg)); file != "" {
			files = append(files, file)
		}
	}
	return files
}

// isScriptName reports whether an argument is a path that is made absolute before the command starts.
func isScriptName(arg string) bool { return strings.ContainsAny(arg, `/\.`) }

// fileNamed returns the project's file that a path leads to, or "".
// A script is looked for in each checkout. Any other path starts from the folder that is worked on.
func (s setup) fileNamed(name string, isScript bool) string {
	workedOn := cmp.Or(s.checkout, s.at.Project)
	name = strings.ReplaceAll(name, "{project}", workedOn)
	folders := []string{workedOn}
	if isScript {
		folders = s.checkouts()
	}
	for _, folder := range folders {
		path := name
		if !filepath.IsAbs(path) {
			path = filepath.Join(folder, path)
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && s.inProject(path) {
			return path
		}
	}
	return ""
}

// checkouts returns the folders whose files count as the project's, in the order in which a script is looked for.
func (s setup) checkouts() []string {
	folders := []string{s.at.Project, s.at.MainCheckout, s.checkout}
	return slices.DeleteFunc(folders, func(folder string) bool { return folder == "" })
}

// inProject reports whether a file lies in a checkout of the project, by its name or behind
// a link. A folder above the home folder is no cloned repository.
func (s setup) inProject(path string) bool {
	return path != "" && slices.ContainsFunc(s.checkouts(), func(project string) bool {
		if filepath.Dir(project) == project || layout.Within(project, s.at.Home) && layout.Within(s.at.Home, path) {
			return false
		}
		return layout.Within(project, path) || layout.Within(truepath.Of(project), truepath.Of(path))
	})
}

func (s setup) fromProject() bool { return s.untrusted != nil || len(s.projectFiles()) > 0 }
