package resolve

import (
	"context"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/waves"
)

// Item is one piece of work among several.
type Item struct {
	ID        string   `json:"id"`
	DependsOn []string `json:"dependsOn,omitzero"`
	// Scope lists the paths and globs that it may write, from the project's
	// root. A folder covers all below it. With none, it writes nothing.
	Scope []string `json:"scope,omitzero"`
}

// Waves returns the IDs of the items in batches that may run together. An item
// comes after all that it depends on, and two whose scopes may overlap never
// share a batch. Where [Standing] does not let work run in parallel, each batch
// holds one item. A cycle, a repeated ID or an unknown dependency is an error.
func Waves(items []Item, parallel agentsmode.Mode, s Situation) ([][]string, error) {
	plain := make([]waves.Item, len(items))
	for i, item := range items {
		plain[i] = waves.Item(item)
	}
	stance := Standing(parallel, s)
	together := (stance == StanceAllowed || stance == StanceRequired) && !s.Unavailable
	return waves.Plan(context.Background(), plain, together)
}
