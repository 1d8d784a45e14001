// Package stack gathers parsed layers, from the disk, from bytes, from settings and from
// the environment, and merges them. Loading, editing and reviewing all stand on it.
package stack

import (
	"cmp"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// Stack is the layers of one host in one project. A copy may be added to, and the original stays as it was.
type Stack struct {
	At  layout.Location
	Env layout.Env
	// Layers is in the order of adding, in which the first of a rank wins.
	Layers []Layer
	// OverrideOwn gives a program's own keys their values, as text, above every layer.
	OverrideOwn map[string]string
	// Elsewhere holds files that are no layers here, but may define adapters.
	Elsewhere []layout.File
	// Docs, if it is not nil, keeps all that is parsed, so that nothing is parsed twice.
	Docs Docs
}

// Docs holds the syntax of files, by their path and content.
type Docs map[text]*yamlsrc.Doc

type text struct{ path, data string }

// Layer is one source of values. One that cannot be read has only diagnostics.
type Layer struct {
	Rank, Path string
	Untrusted  bool
	IsFile     bool // it was looked for, or given as bytes
	Found      bool
	*overlay.File
}

// Given is a layer of the calling program's, as the public type has it. Settings is nil if it sets nothing.
type Given struct {
	Rank, Path string
	Data       []byte
	Settings   *yamlsrc.Node
	Untrusted  bool
}

func (s *Stack) add(layer Layer) { s.Layers = append(slices.Clip(s.Layers), layer) }

func (s *Stack) report(problems ...diag.Diagnostic) {
	s.add(Layer{File: &overlay.File{Diags: problems}})
}

// AddGiven adds a layer of the calling program's.
func (s *Stack) AddGiven(g Given) {
	layer := Layer{Rank: cmp.Or(g.Rank, contract.RankProgram), Path: g.Path, Untrusted: g.Untrusted}
	notForCodex := func() bool { return s.At.Host != contract.Codex && contract.PerHost(g.Rank) }
	ranks := contract.Ranks[:len(contract.Ranks)-1] // the defaults are ours alone
	switch {
	case !slices.Contains(ranks, layer.Rank):
		problem := diag.Errorf(diag.CodeBadRequest, "a layer cannot have the rank %q", g.Rank)
		s.report(problem.At(g.Path, 0).WithRemedy(suggest.Remedy(g.Rank, ranks)))
	case g.Settings != nil && len(g.Data) > 0:
		s.report(fault.BadRequest("a layer holds both Data and Settings", "pass them as two layers").At(g.Path, 0))
	case g.Settings != nil:
		layer.File = overlay.DecodeValue(g.Path, g.Settings, overlay.Place{InProject: contract.InProject(g.Rank), NotForCodex: notForCodex})
		s.add(layer)
	case g.Data != nil:
		layer.IsFile, layer.Found = true, true
		layer.File = s.decode(layer, g.Data, notForCodex)
		s.add(layer)
	}
}

// decode reads the bytes of a layer. notForCodex is as in [overlay.Place].
func (s *Stack) decode(layer Layer, data []byte, notForCodex func() bool) *overlay.File {
	if layer.Rank == contract.RankSquad {
		return parseSquad(layer.Path, data)
	}
	return overlay.Decode(s.Parse(layer.Path, data), overlay.Place{InProject: contract.InProject(layer.Rank), NotForCodex: notForCodex})
}

// Parse returns the syntax of a policy file.
func (s *Stack) Parse(path string, data []byte) *yamlsrc.Doc {
	if s.Docs == nil {
		return yamlsrc.Parse(path, data, overlay.MapDepth)
	}
	key := text{path, string(data)}
	if s.Docs[key] == nil {
		s.Docs[key] = yamlsrc.Parse(path, data, overlay.MapDepth)
	}
	return s.Docs[key]
}

// Adapters returns the names that the layers, and the files that are elsewhere, define under adapters.
func (s Stack) Adapters() []string {
	for _, f := range s.Elsewhere {
		s.AddFiles(Read(f))
	}
	var names []string
	for _, layer := range s.Layers {
		names = append(names, overlay.AdaptersIn(layer.Leaves)...)
	}
	return names
}

// Check returns the diagnostics of all the layers. elsewhere is as for [overlay.WithNearMisses].
func (s *Stack) Check(elsewhere func() []string) diag.List {
	var diags diag.List
	files := make([]*overlay.File, len(s.Layers))
	for i, layer := range s.Layers {
		files[i] = layer.File
		diags = append(diags, layer.Diags...)
	}
	for i, d := range diags {
		// A legacy file is never rewritten, so once it has a successor this warning would come back on every read.
		isSuccessor := func(l Layer) bool { return l.Found && l.Path == d.Path+".yaml" }
		if d.Code == diag.CodeShippedOrder && slices.ContainsFunc(s.Layers, isSuccessor) {
			diags[i].Severity = diag.SeverityNote
		}
	}
	return overlay.WithNearMisses(diags, elsewhere, files...)
}

// RankIndex returns a rank's place in the order of precedence, the highest first.
func RankIndex(rank string) int { return slices.Index(contract.Ranks, rank) }
