package dispatch

import (
	"context"
	"slices"

	"github.com/agentsmode/agents-mode/internal/waves"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// turn is an item's place in the queue, which has the order of the waves.
type turn struct {
	member *member
	place  int
	after  waves.Set // the places of those that must have ended first
}

// lineUp returns the queue.
func (b *brigade) lineUp(ctx context.Context, s Schedule) ([]turn, error) {
	ordered := make([]Item, 0, len(b.members))
	for _, id := range slices.Concat(s.Waves...) {
		ordered = append(ordered, b.byID[id].item)
	}
	conflicts, err := waves.Conflicts(ctx, s.writeScopes(ordered, provider.Inspect(b.cfg, b.opts.Provider)))
	if err != nil {
		return nil, err
	}
	queue := make([]turn, len(ordered))
	placeOf := make(map[string]int, len(ordered))
	var writing waves.Set
	for place, item := range ordered {
		t := turn{member: b.byID[item.ID], place: place, after: conflicts[place]}
		if writes(t.member.planned) {
			writing.Add(place)
		} else {
			t.after = t.after.Common(writing) // two that need a still tree do not disturb each other
		}
		for _, id := range item.DependsOn {
			t.after.Add(placeOf[id])
		}
		placeOf[item.ID] = place
		queue[place] = t
	}
	return queue, nil
}

// flow gives each free slot to the first item in the queue that is ready, until all have ended.
func (b *brigade) flow(ctx context.Context, queue []turn) {
	slots := concurrency(b.opts)
	if !mayRunTogether(queue[0].member.planned, b.opts) {
		slots = 1
	}
	var ended waves.Set
	endings := make(chan int)
	for running := 0; running > 0 || len(queue) > 0; {
		next := slices.IndexFunc(queue, func(t turn) bool { return t.after.Within(ended) })
		if next < 0 || running == slots {
			ended.Add(<-endings)
			running--
			continue
		}
		t := queue[next]
		queue = slices.Delete(queue, next, next+1)
		running++
		go func() {
			defer func() { endings <- t.place }()
			b.take(ctx, t.member)
		}()
	}
}
