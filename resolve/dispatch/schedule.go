package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/waves"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// Schedule is how a brigade would run.
type Schedule struct {
	// Waves holds the IDs of the items that may run together, in order.
	Waves [][]string `json:"waves"`
	// Decisions holds each item's, by its ID.
	Decisions map[string]resolve.Decision `json:"decisions"`
}

// PlanBrigade checks and decides every item, and orders them into waves. It runs nothing.
func PlanBrigade(ctx context.Context, cfg *agentsmode.Config, items []Item, facts resolve.Facts, opts Options) (Schedule, error) {
	switch {
	case len(items) == 0:
		return Schedule{}, fault.BadRequest("the brigade has no items", "give it one or more")
	case opts.Concurrency < 0:
		return Schedule{}, fault.BadRequest("the concurrency is negative", "ask for 1 or more")
	case opts.Resume && opts.WorkItem == "":
		return Schedule{}, fault.BadRequest("there is no work item to resume from", "name the folder of the earlier run")
	}
	facts = withFuncs(facts, opts.Provider.Funcs)
	problems := checkIDs(ctx, items)
	s := Schedule{Decisions: make(map[string]resolve.Decision, len(items))}
	for _, item := range items {
		d, err := item.decide(cfg, facts)
		if err == nil {
			err = item.check(cfg, d, opts)
		}
		if err == nil {
			_, err = findSubject(ctx, cfg, item, opts)
		}
		if ctx.Err() != nil {
			return Schedule{}, ctx.Err()
		}
		for _, problem := range diag.From(err) {
			problems = append(problems, item.blame(fieldAtFault[problem.Code], problem))
		}
		s.Decisions[item.ID] = d
	}
	if err := problems.Err(); err != nil {
		return Schedule{}, err
	}
	scoped := s.writeScopes(items, provider.Inspect(cfg, opts.Provider))
	var err error
	s.Waves, err = waves.Plan(ctx, scoped, mayRunTogether(s.Decisions[items[0].ID], opts))
	switch {
	case ctx.Err() != nil:
		return Schedule{}, ctx.Err()
	case err != nil:
		return Schedule{}, diag.From(err)[0].At(items[0].path, 0)
	default:
		return s, nil
	}
}

// mayRunTogether takes any item's decision, since all have the same modes.
func mayRunTogether(d resolve.Decision, opts Options) bool {
	return resolve.Standing(d.Modes.Parallel, resolve.Situation{Asked: opts.Concurrency > 1}) != resolve.StanceForbidden
}

func (item Item) decide(cfg *agentsmode.Config, facts resolve.Facts) (resolve.Decision, error) {
	item.Task = cmp.Or(item.Task, item.Prompt)
	d, err := Assign(cfg, item.Request, facts)
	d.Warnings = append(slices.Clip(d.Warnings), item.warnings...)
	return d, err
}

var fieldAtFault = map[diag.Code]string{diag.CodeUnknownLane: "lane", diag.CodeUnknownRole: "role", diag.CodeInvalidValue: "provider"}

// blame names the item in a problem, and places that at a field if the item came from a file.
func (item Item) blame(field string, d diag.Diagnostic) diag.Diagnostic {
	if item.ID != "" {
		d.Message = fmt.Sprintf("item %q: %s", item.ID, d.Message)
	}
	return d.At(item.path, cmp.Or(item.lines[field], item.lines[""]))
}

func checkIDs(ctx context.Context, items []Item) (problems diag.List) {
	var ids []string
	known := map[string]bool{}
	for i, item := range items {
		if strings.TrimSpace(item.ID) == "" {
			problems = append(problems, item.blame("id", fault.BadRequest(fmt.Sprintf("item %d has no id", i+1), "give each item an id of its own")))
		} else if known[item.ID] {
			problems = append(problems, item.blame("id", fault.BadRequest("an earlier item has this id", "give each item an id of its own")))
		}
		ids, known[item.ID] = append(ids, item.ID), true
	}
	for _, item := range items {
		for _, id := range item.DependsOn {
			if !known[id] && ctx.Err() == nil { // each suggestion looks at every id
				problems = append(problems, item.blame("dependsOn", fault.BadRequest(fmt.Sprintf("dependsOn names the unknown item %q", id),
					suggest.DidYouMean(id, ids)+"add that item, or drop the dependency")))
			}
		}
	}
	return problems
}

// writeScopes returns the items with what each must have to itself.
func (s Schedule) writeScopes(items []Item, statuses []provider.Status) []waves.Item {
	isAudited := func(r resolve.Route) bool {
		return r.ReadOnly && slices.ContainsFunc(statuses, func(s provider.Status) bool { return s.Provider == r.Provider && s.Audited })
	}
	anyWrites := slices.ContainsFunc(items, func(item Item) bool { return writes(s.Decisions[item.ID]) })
	scoped := make([]waves.Item, len(items))
	for i, item := range items {
		d := s.Decisions[item.ID]
		scoped[i] = waves.Item{ID: item.ID, DependsOn: item.DependsOn}
		// A writer beside it would spoil a diff of the working tree, and void an opinion that is checked by comparing the tree.
		needsStillTree := item.Base != "" || slices.ContainsFunc(slices.Concat(d.Routes, d.Standby), isAudited)
		switch {
		case writes(d) && len(item.Scope) == 0, needsStillTree && anyWrites:
			scoped[i].Scope = []string{"."}
		case writes(d):
			scoped[i].Scope = item.Scope
		}
	}
	return scoped
}
