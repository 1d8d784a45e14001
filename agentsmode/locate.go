package agentsmode

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/own"
)

// Options says whose files to load. The zero value detects everything from this process.
type Options struct {
	// Host is detected if empty; see [HostChoice].
	Host Host
	// Project is the project's root. If empty, it is the nearest folder at or
	// above Dir that holds a project file or .git, and failing that Dir.
	Project string
	// Home is the user's home folder. If empty, it is the one that Env names.
	Home string
	// State is the folder for backups, trust and cooldowns. If empty, it is
	// $XDG_STATE_HOME/agentsmode, or else the platform's usual place.
	State string
	// Dir is the working folder, from which relative paths start. If empty, it is this process's.
	Dir string
	// Env is the environment, in the form of [os.Environ]. As in [os/exec.Cmd],
	// nil means this process's; pass an empty slice for none.
	Env []string

	// Override goes above every file, and Program below them all.
	Override, Program Settings
	// OverrideOwn is Override for the calling program's own keys. It gives dotted keys their values
	// as text. Where the layers have a number, a boolean or a list, the text must be one too.
	OverrideOwn map[string]string
	// Layers are merged with the files, each at its rank. Within a rank they lie
	// above the file and Program, and below Override. Of two, the first wins.
	Layers []Layer
	// NoFiles leaves out every policy file on disk. The config still has its
	// project and its state folder, and Env still counts. A review reads the policy
	// at its base all the same, unless ConfigOnly is set in the options of package review.
	NoFiles bool
}

// SetOverride sets one key above every file, as -c does. A key of ours goes into Override as for [Settings.Set],
// but may name an adapter that any layer defines. A program's own goes into OverrideOwn.
func (o *Options) SetOverride(key, value string) error {
	if !own.IsKey(key) {
		if o.Override.Set(key, value) == nil {
			return nil
		}
		// What looks like a typo may be an adapter that a file defines. Only then are the files read.
		return o.Override.set(key, value, o.definedAdapters)
	}
	if o.OverrideOwn == nil {
		o.OverrideOwn = map[string]string{}
	}
	o.OverrideOwn[key] = value
	return nil
}

func (o *Options) definedAdapters() []string {
	cfg, err := Load(*o)
	if err != nil {
		return o.Override.adapterNames() // the next load reports the error
	}
	settings := cfg.Settings()
	return settings.adapterNames()
}

// Location is the host and the folders that a config belongs to.
type Location struct {
	Host       Host       `json:"host"`
	HostChoice HostChoice `json:"hostChoice"`
	// Inside is the provider whose CLI started this process, if that is none of the
	// hosts, as with OpenCode. It is looked for only when the host has to be guessed.
	Inside Provider `json:"inside,omitzero"`
	// Project is empty if there is none: the home folder is never a project.
	Project string `json:"project"`
	// MainCheckout is the project's folder in the main checkout, if Project lies in a
	// linked git worktree. Its untracked policy files and its trust apply here too.
	MainCheckout string `json:"mainCheckout,omitzero"`
	Home         string `json:"home"`
	State        string `json:"state"`
}

// Locate detects the host, the project and the home folder as [Load] does, but reads no policy file.
func Locate(opts Options) (Location, error) {
	env := layout.Env(opts.Env)
	host, choice, err := namedHost(opts.Host, env)
	if err != nil {
		return Location{}, err
	}
	at := Location{Host: host, HostChoice: choice}
	if home := cmp.Or(opts.Home, env.Home()); home != "" {
		if at.Home, err = opts.abs(home); err != nil {
			return Location{}, err
		}
	}
	if state := cmp.Or(opts.State, env.State(at.Home)); state != "" {
		if at.State, err = opts.abs(state); err != nil {
			return Location{}, err
		}
	}
	if at.Project, err = opts.abs(opts.Project); err != nil {
		return Location{}, err
	}
	if opts.Project == "" {
		hosts := []string{string(host)}
		if host == "" {
			hosts = contract.HostNames()
		}
		at.Project = layout.FindProject(at.Project, hosts, at.Home, env.Home())
	} else if info, err := os.Stat(at.Project); err != nil || !info.IsDir() {
		return Location{}, diag.Errorf(diag.CodeUnreadable, "the project is not a folder").At(at.Project, 0).
			WithRemedy("give the path of the project's root")
	}
	if layout.SameFile(at.Project, at.Home) || opts.Project == "" && layout.SameFile(at.Project, env.Home()) {
		at.Project = ""
	}
	at.MainCheckout = layout.MainCheckout(at.Project, at.Home)
	if host == "" {
		at.Inside = enclosingProvider(env)
		at.Host, at.HostChoice = HostClaude, HostDefault
	}
	filesOf := func(host string) []layout.File {
		files, _ := layout.Location{Project: at.Project, MainCheckout: at.MainCheckout}.Stack(host) // loading reports the error
		return files
	}
	if host == "" && !opts.NoFiles {
		if sole := layout.SoleHost(filesOf, layout.Exists); sole != "" {
			at.Host, at.HostChoice = Host(sole), HostFromFile
		}
	}
	return at, nil
}

func (at Location) plain() layout.Location {
	return layout.Location{
		Host: string(at.Host), HostChoice: string(at.HostChoice), Inside: string(at.Inside),
		Project: at.Project, MainCheckout: at.MainCheckout, Home: at.Home, State: at.State,
	}
}

func (o Options) abs(path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(o.Dir, path)
	}
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", diag.Errorf(diag.CodeUnreadable, "cannot find the working folder: %v", err).WithRemedy("change to a folder that exists")
	}
	return abs, nil
}
