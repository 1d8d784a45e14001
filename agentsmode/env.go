package agentsmode

import (
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

const routingPrefix = "ROUTING__"

// addEnv adds a layer for each ROUTING__<TIER>__<FIELD>, named after the variable.
func (b *builder) addEnv(env layout.Env) {
	first := len(b.layers)
	for _, name := range env.Names(routingPrefix) {
		value := env.Get(name)
		if strings.TrimSpace(value) == "" {
			continue
		}
		leaf, err := routingLeaf(name, value)
		for _, other := range b.layers[first:] {
			if err == nil && other.Leaves[0].Key == leaf.Key && other.Leaves[0].Value != leaf.Value {
				err = diag.Errorf(diag.CodeDuplicateKey, "%s sets %s too, to another value", other.Doc.Path, leaf.Key).WithRemedy("unset one of the two")
			}
		}
		for _, problem := range diag.From(err) {
			b.diags = append(b.diags, problem.At(name, 0))
		}
		if err == nil {
			file := &overlay.File{Doc: &yamlsrc.Doc{Path: name}, Leaves: []overlay.Leaf{leaf}}
			b.addDecoded(decodedLayer{rank: RankEnv, File: file})
		}
	}
}

func routingLeaf(name, value string) (overlay.Leaf, error) {
	tier, field, ok := strings.Cut(name[len(routingPrefix):], "__")
	if !ok {
		return overlay.Leaf{}, diag.Errorf(diag.CodeUnknownKey, "the variable does not name a tier and a field").
			WithRemedy("name it ROUTING__<TIER>__<FIELD>, with two underscores each time, as in ROUTING__COMPLEX__MODEL")
	}
	return overlay.Assign(contract.KeyRouting+"."+tier+"."+field, value)
}
