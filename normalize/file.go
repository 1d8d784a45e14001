package normalize

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/stack"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// file is one policy file among the layers around it.
type file struct {
	layout.File             // its Rank is "" in no known place, and override for bytes that are in no file
	stack       stack.Stack // the layers that are no files
	data        []byte      // those bytes
	// unwritten holds what a dry run has made of the lower files, by path, so that it sees what a real one would.
	unwritten map[string][]byte
}

// hostFiles returns the host's own files, the lowest first.
func hostFiles(s stack.Stack, opts agentsmode.Options) []file {
	var files []file
	for _, f := range slices.Backward(layout.Files(s.At.Host, s.At.Project, s.At.Home)) {
		if f.Rank != contract.RankSquad && !opts.NoFiles {
			files = append(files, file{File: f, stack: s})
		}
	}
	return files
}

func (f file) inMemory() bool { return f.Rank == contract.RankOverride }

func (f file) isLegacy() bool {
	return f.Rank == contract.RankLocalLegacy || f.Rank == contract.RankGlobalLegacy
}

// successor returns the file that a legacy file is carried forward into.
func (f file) successor() file {
	f.Path = filepath.Join(filepath.Dir(f.Path), contract.FileName)
	if f.Rank == contract.RankLocalLegacy {
		f.Rank = contract.RankLocal
	} else {
		f.Rank = contract.RankGlobal
	}
	return f
}

// read returns the file's bytes, or else those of the legacy file that stands in for it, and where they came from.
// They are nil if there is neither.
func (f file) read() (source string, data []byte, err error) {
	if f.inMemory() {
		return f.Path, f.data, nil
	}
	paths := []string{f.Path}
	if f.Rank == contract.RankLocal || f.Rank == contract.RankGlobal {
		paths = append(paths, filepath.Join(filepath.Dir(f.Path), contract.LegacyFileName))
	}
	for _, path := range paths {
		data, _, err := textfile.Read(path, yamlsrc.MaxBytes)
		if !textfile.Missing(err) {
			return path, data, err
		}
	}
	return f.Path, nil, nil
}

// parse reads some bytes as if they were the file's. The adapters in defining count as defined.
func (f file) parse(source string, data []byte, defining ...string) *overlay.File {
	place := overlay.Place{InProject: contract.InProject(f.Rank), NotForCodex: f.notForCodex}
	parsed := overlay.Decode(f.stack.Parse(source, data), place)
	others := func() []string { return append(f.otherAdapters(), defining...) }
	parsed.Diags = overlay.WithNearMisses(parsed.Diags, others, parsed)
	return parsed
}

func (f file) notForCodex() bool {
	if f.inMemory() {
		return f.stack.At.Host != contract.Codex
	}
	return f.stack.At.NotForCodex(f.Path)
}

// otherAdapters returns the names that the layers above and below the file define under adapters.
func (f file) otherAdapters() []string {
	s := f.stack
	spot, _ := layout.Identify(f.Path, s.At.Home)
	files, _ := s.At.Stack(cmp.Or(spot.Host, s.At.Host)) // loading reports the error
	s.Elsewhere = slices.DeleteFunc(files, func(other layout.File) bool { return other.LeadsTo(f.Path) })
	return s.Adapters()
}

// config returns what the file and the layers around it come to now.
func (f file) config() (*agentsmode.Config, error) {
	s := f.stack
	if f.inMemory() {
		s.Layers = nil
		s.AddGiven(stack.Given{Rank: f.Rank, Path: f.Path, Data: f.data})
		s.Layers = append(s.Layers, f.stack.Layers...)
	}
	return merge(s, stack.ReadAll(s.At))
}
