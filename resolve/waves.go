package resolve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/suggest"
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
	order, err := dependenciesFirst(items)
	if err != nil {
		return nil, err
	}
	stance := Standing(parallel, s)
	together := (stance == StanceAllowed || stance == StanceRequired) && !s.Unavailable
	var (
		waves  = [][]string{}
		scopes [][]scope // what each wave writes
		waveOf = make(map[string]int, len(items))
	)
	for _, item := range order {
		own, wave := parseScopes(item.Scope), 0
		for _, id := range item.DependsOn {
			wave = max(wave, waveOf[id]+1)
		}
		for wave < len(waves) && (!together || anyOverlap(own, scopes[wave])) {
			wave++
		}
		if wave == len(waves) {
			waves, scopes = append(waves, nil), append(scopes, nil)
		}
		waves[wave], scopes[wave], waveOf[item.ID] = append(waves[wave], item.ID), append(scopes[wave], own...), wave
	}
	return waves, nil
}

// dependenciesFirst keeps the items in order, but for moving dependencies up.
func dependenciesFirst(items []Item) ([]Item, error) {
	byID, ids := make(map[string]Item, len(items)), make([]string, len(items))
	for i, item := range items {
		if _, taken := byID[item.ID]; taken || item.ID == "" {
			return nil, badRequest(fmt.Sprintf("item %d has the empty or repeated id %q", i+1, item.ID), "give each item an id of its own")
		}
		byID[item.ID], ids[i] = item, item.ID
	}
	var (
		order []Item
		trail []string
		done  = make(map[string]bool, len(items)) // false while on the trail
		visit func(Item) error
	)
	visit = func(item Item) error {
		if finished, seen := done[item.ID]; finished {
			return nil
		} else if seen {
			cycle := slices.Concat(trail[slices.Index(trail, item.ID):], []string{item.ID})
			return badRequest("the dependencies form a cycle: "+strings.Join(cycle, " -> "), "remove one of them")
		}
		trail, done[item.ID] = append(trail, item.ID), false
		for _, id := range item.DependsOn {
			dependency, ok := byID[id]
			if !ok {
				return badRequest(fmt.Sprintf("item %q depends on the unknown item %q", item.ID, id), suggest.DidYouMean(id, ids)+"add that item, or drop the dependency")
			}
			if err := visit(dependency); err != nil {
				return err
			}
		}
		trail, done[item.ID], order = trail[:len(trail)-1], true, append(order, item)
		return nil
	}
	for _, item := range items {
		if err := visit(item); err != nil {
			return nil, err
		}
	}
	return order, nil
}
