package stack

import (
	"io/fs"
	"os"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/squad"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// Reading is one layer's file at one moment.
type Reading struct {
	layout.File
	Data    []byte          // nil if there is no such file
	Failure diag.Diagnostic // zero if the file was read, or is absent
}

// Read reads each file. One that is linked in twice counts at its highest rank.
func Read(files ...layout.File) []Reading {
	readings := make([]Reading, len(files))
	var seen []fs.FileInfo
	for i, f := range files {
		readings[i].File = f
		data, info, err := textfile.Read(f.Path, yamlsrc.MaxBytes)
		again := info != nil && slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) })
		if info != nil {
			seen = append(seen, info)
		}
		switch {
		case textfile.Missing(err) || again:
		case err != nil:
			readings[i].Failure = diag.From(err)[0]
		default:
			readings[i].Data = data
		}
	}
	return readings
}

// ReadAll reads the files of a location's host.
func ReadAll(at layout.Location) []Reading {
	files, err := at.Stack(at.Host)
	if err != nil {
		return []Reading{{Failure: diag.From(err)[0]}}
	}
	return Read(files...)
}

// AddFiles adds a layer for each reading.
func (s *Stack) AddFiles(readings []Reading) {
	layers := slices.Grow(slices.Clip(s.Layers), len(readings))
	for _, r := range readings {
		layer := Layer{Rank: r.Rank, Path: r.Path, IsFile: true, Found: r.Data != nil, File: new(overlay.File)}
		switch {
		case layer.Found:
			layer.File = s.decode(layer, r.Data, func() bool { return s.At.Host != contract.Codex && s.At.NotForCodex(r.Path) })
		case r.Failure.Code != "" && r.Rank == contract.RankSquad:
			layer.Diags = squad.PassOver(r.Failure)
		case r.Failure.Code != "":
			layer.Diags = diag.List{r.Failure}
		}
		layers = append(layers, layer)
	}
	s.Layers = layers
}

// parseSquad reads the two effort keys of Squad's config.json. The file is
// another tool's, so nothing in it is an error.
func parseSquad(path string, data []byte) *overlay.File {
	file, err := squad.Parse(path, data)
	if err != nil {
		return &overlay.File{Diags: squad.PassOver(err)}
	}
	layer := new(overlay.File)
	layer.Diags = file.Each(squad.Effort, func(v squad.Value) error {
		leaf, err := overlay.Assign(squad.Effort.Key(v.Agent), v.Text)
		if err == nil {
			leaf.At = &yamlsrc.Node{Line: v.Line}
			layer.Leaves = append(layer.Leaves, leaf)
		}
		return err
	})
	return layer
}
