package typed

import (
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// plainMap is what YAML libraries encode as a map.
type plainMap = map[yamlsrc.Text]any

// Plain returns leaves as the nested maps, lists and scalars that a YAML library encodes.
func Plain(leaves []overlay.Leaf) map[yamlsrc.Text]any {
	root := plainMap{}
	for _, leaf := range leaves {
		parent, names := root, leaf.Parts()
		for _, name := range names[:len(names)-1] {
			child, ok := parent[yamlsrc.Text(name)].(plainMap)
			if !ok {
				child = plainMap{}
				parent[yamlsrc.Text(name)] = child
			}
			parent = child
		}
		parent[yamlsrc.Text(names[len(names)-1])] = plainValue(leaf)
	}
	return root
}

func plainValue(leaf overlay.Leaf) any {
	switch {
	case leaf.IsMap():
		return plainMap{}
	case leaf.Shape.IsList():
		items := make([]yamlsrc.Text, len(leaf.List))
		for i, item := range leaf.List {
			items[i] = yamlsrc.Text(item)
		}
		return items
	case leaf.Shape.Kind == contract.Bool:
		return leaf.Value == "true"
	case leaf.Shape.Kind == contract.Count:
		return leaf.Count()
	default:
		return yamlsrc.Text(leaf.Value)
	}
}
