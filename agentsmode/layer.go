package agentsmode

import (
	"cmp"
	"strconv"

	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/stack"
	"github.com/agentsmode/agents-mode/internal/typed"
)

// Rank is a layer's place in the order of precedence.
type Rank string

// The ranks, the highest first.
const (
	RankOverride      Rank = "override"       // the calling program's, or -c; never stored
	RankEnv           Rank = "env"            // the ROUTING__… variables
	RankLocal         Rank = "local"          // .agents-mode.yaml in the host's project folder
	RankLocalLegacy   Rank = "local-legacy"   // .agents-mode there
	RankSharedProject Rank = "shared-project" // .agents-mode.yaml in the project's root, for every host
	RankSquad         Rank = "squad"          // .squad/config.json, for the two effort keys
	RankGlobal        Rank = "global"         // .agents-mode.yaml in the host's home folder
	RankGlobalLegacy  Rank = "global-legacy"  // .agents-mode there
	RankSharedGlobal  Rank = "shared-global"  // ~/.agents-mode.yaml, for every host
	RankProgram       Rank = "program"        // the calling program's own defaults
	RankDefaults      Rank = "defaults"       // built in
)

// InProject reports whether layers of this rank come with the project, and so
// may have been written by whoever wrote the repository.
func (r Rank) InProject() bool { return contract.InProject(string(r)) }

// Layer is one source of values: a file's bytes, or typed settings.
type Layer struct {
	Rank     Rank     // RankProgram if empty
	Path     string   // names the layer in origins and diagnostics; it is not opened
	Data     []byte   // the content of a file; at RankSquad, of Squad's JSON file
	Settings Settings // instead of Data
	// Untrusted marks a layer as someone else's, such as a tenant's. Its commands
	// then need trust, as a project's do at any rank that is [Rank.InProject].
	// Trust is kept by project in [Options.State], so give each tenant its own state folder.
	Untrusted bool
}

// Source is where a value was set. Path and Line are zero where there is no file.
// At [RankEnv], Path is the name of the variable.
type Source struct {
	Rank Rank   `json:"rank"`
	Path string `json:"path,omitzero"`
	Line int    `json:"line,omitzero"`
}

// Place returns "path:line", or as much of it as there is, or else the rank.
func (s Source) Place() string {
	name := cmp.Or(s.Path, string(s.Rank))
	if s.Line == 0 {
		return name
	}
	return name + ":" + strconv.Itoa(s.Line)
}

// New merges layers over the built-in defaults, without touching the disk or
// the environment. Layers may come in any order; of two with one rank, the first wins.
//
// The config has no project and no state folder. To run work with it, give the
// layers to [Load] instead, with [Options.NoFiles].
func New(host Host, layers ...Layer) (*Config, error) {
	host, err := ParseHost(string(host))
	if err != nil {
		return nil, err
	}
	s := stack.Stack{At: Location{Host: host, HostChoice: HostGiven}.plain()}
	addGiven(&s, layers...)
	return merge(s)
}

func addGiven(s *stack.Stack, layers ...Layer) {
	for _, l := range layers {
		s.AddGiven(stack.Given{Rank: string(l.Rank), Path: l.Path, Data: l.Data, Settings: typed.Node(&l.Settings), Untrusted: l.Untrusted})
	}
}

func merge(s stack.Stack) (*Config, error) {
	cfg := new(Config)
	if err := s.Merge(cfg.table()); err != nil {
		return nil, err
	}
	return cfg, nil
}
