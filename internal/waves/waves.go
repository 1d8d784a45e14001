// Package waves orders pieces of work by their dependencies, and by the paths that they write.
package waves

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// Item is one piece of work. With no scope, it writes nothing.
type Item struct {
	ID        string
	DependsOn []string
	Scope     []string
}

// Plan puts each item into the first wave that follows its dependencies, and in which
// no scope may overlap its own. Unless they may run together, each has a wave to itself.
func Plan(ctx context.Context, items []Item, together bool) ([][]string, error) {
	order, err := dependenciesFirst(items)
	if err != nil {
		return nil, err
	}
	written, err := newIndex(ctx, order)
	if err != nil {
		return nil, err
	}
	waves := [][]string{}
	waveOf := make(map[string]int, len(order))
	for i, item := range order {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		wave := len(waves)
		if together {
			earliest := 0
			for _, id := range item.DependsOn {
				earliest = max(earliest, waveOf[id]+1)
			}
			wave = written.overlapping(i).firstAbsent(earliest)
			written.mark(i, wave)
		}
		if wave == len(waves) {
			waves = append(waves, nil)
		}
		waves[wave] = append(waves[wave], item.ID)
		waveOf[item.ID] = wave
	}
	return waves, nil
}

// Conflicts returns, for each item, the places of the earlier items whose scopes may overlap its own.
func Conflicts(ctx context.Context, items []Item) ([]Set, error) {
	written, err := newIndex(ctx, items)
	if err != nil {
		return nil, err
	}
	conflicts := make([]Set, len(items))
	for i := range items {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		conflicts[i] = written.overlapping(i)
		written.mark(i, i)
	}
	return conflicts, nil
}

// dependenciesFirst keeps the items in order, but for moving dependencies up.
func dependenciesFirst(items []Item) ([]Item, error) {
	byID := make(map[string]Item, len(items))
	ids := make([]string, len(items))
	for i, item := range items {
		if _, taken := byID[item.ID]; taken || item.ID == "" {
			const remedy = "give each item an id of its own"
			return nil, fault.BadRequest(fmt.Sprintf("item %d has the empty or repeated id %q", i+1, item.ID), remedy)
		}
		byID[item.ID] = item
		ids[i] = item.ID
	}
	var (
		order = make([]Item, 0, len(items))
		trail []string
		done  = make(map[string]bool, len(items)) // false while on the trail
		visit func(Item) error
	)
	visit = func(item Item) error {
		finished, seen := done[item.ID]
		if finished {
			return nil
		}
		if seen {
			cycle := slices.Concat(trail[slices.Index(trail, item.ID):], []string{item.ID})
			return fault.BadRequest(fmt.Sprintf("the dependencies form a cycle: %s", strings.Join(cycle, " -> ")), "remove one of them")
		}
		trail = append(trail, item.ID)
		done[item.ID] = false
		for _, id := range item.DependsOn {
			dependency, ok := byID[id]
			if !ok {
				remedy := suggest.DidYouMean(id, ids) + "add that item, or drop the dependency"
				return fault.BadRequest(fmt.Sprintf("item %q depends on the unknown item %q", item.ID, id), remedy)
			}
			if err := visit(dependency); err != nil {
				return err
			}
		}
		trail = trail[:len(trail)-1]
		done[item.ID] = true
		order = append(order, item)
		return nil
	}
	for _, item := range items {
		if err := visit(item); err != nil {
			return nil, err
		}
	}
	return order, nil
}
