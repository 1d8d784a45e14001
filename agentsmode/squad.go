package agentsmode

import (
	"slices"

	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/squad"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// parseSquad reads the two effort keys of Squad's config.json. The file is
// another tool's, so nothing in it is an error.
func parseSquad(path string, data []byte) *overlay.File {
	layer := &overlay.File{Doc: &yamlsrc.Doc{Path: path}}
	file, err := squad.Parse(path, data)
	if err != nil {
		layer.Diags = squad.PassOver(err)
		return layer
	}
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

// setsAnything reports whether a layer of a rank has a leaf, in force or shadowed.
func (c *Config) setsAnything(rank Rank) bool {
	return slices.ContainsFunc(c.entries, func(e *entry) bool {
		for e != nil && Rank(e.Rank) != rank {
			e = e.Shadows
		}
		return e != nil
	})
}
