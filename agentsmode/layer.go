package agentsmode

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/suggest"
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
	b := builder{location: Location{Host: host, HostChoice: HostGiven}}
	b.addGiven(layers)
	return b.build()
}

// builder gathers decoded layers for one Config.
type builder struct {
	location Location
	files    []File
	layers   []decodedLayer
	diags    diag.List
	// passedOver holds the layers above the file of [LoadFile]. Only the names of their adapters count.
	passedOver []layout.File
}

type decodedLayer struct {
	rank      Rank
	untrusted bool
	*overlay.File
}

// addGiven adds the calling program's layers.
func (b *builder) addGiven(layers []Layer) {
	for _, layer := range layers {
		b.add(layer, func() bool { return b.location.Host != HostCodex && contract.PerHost(string(layer.Rank)) })
	}
}

func (b *builder) add(layer Layer, notForCodex func() bool) {
	rank := cmp.Or(layer.Rank, RankProgram)
	place := overlay.Place{InProject: rank.InProject(), NotForCodex: notForCodex}
	ranks := contract.Ranks[:len(contract.Ranks)-1] // the defaults are ours alone
	switch hasSettings := !typed.IsZero(&layer.Settings); {
	case !slices.Contains(ranks, string(rank)):
		b.diags = append(b.diags, diag.Errorf(diag.CodeBadRequest, "a layer cannot have the rank %q", rank).
			At(layer.Path, 0).WithRemedy(suggest.Remedy(string(rank), ranks)))
	case hasSettings && len(layer.Data) > 0:
		b.diags = append(b.diags, diag.Errorf(diag.CodeBadRequest, "a layer holds both Data and Settings").
			At(layer.Path, 0).WithRemedy("pass them as two layers"))
	case hasSettings:
		b.addDecoded(decodedLayer{rank, layer.Untrusted, overlay.DecodeValue(layer.Path, typed.Node(&layer.Settings), place)})
	case layer.Data != nil:
		b.files = append(b.files, File{Rank: rank, Path: layer.Path, Found: true})
		if rank == RankSquad {
			b.addDecoded(decodedLayer{rank, layer.Untrusted, parseSquad(layer.Path, layer.Data)})
		} else {
			b.addDecoded(decodedLayer{rank, layer.Untrusted, overlay.Parse(layer.Path, layer.Data, place)})
		}
	}
}

func (b *builder) addDecoded(layer decodedLayer) {
	b.layers = append(b.layers, layer)
	b.diags = append(b.diags, layer.Diags...)
}

// checkAdapterNames reports each near miss of an adapter's name. That takes all
// the layers, since any of them may define a name that another one uses.
func (b *builder) checkAdapterNames() {
	if !slices.ContainsFunc(b.layers, func(l decodedLayer) bool { return l.NamesOwnAdapters() }) {
		return
	}
	defined := overlay.AdaptersInFiles(b.passedOver)
	for _, layer := range b.layers {
		defined = append(defined, overlay.AdaptersIn(layer.Leaves)...)
	}
	for _, layer := range b.layers {
		for _, problem := range layer.NearMisses(defined) {
			// A file's diagnostics stay in the order of their lines.
			isLater := func(d diag.Diagnostic) bool { return d.Path == problem.Path && d.Line > problem.Line }
			i := slices.IndexFunc(b.diags, isLater)
			if i < 0 {
				i = len(b.diags)
			}
			b.diags = slices.Insert(b.diags, i, problem)
		}
	}
}
