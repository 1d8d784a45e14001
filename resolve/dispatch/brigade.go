package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/resolve"
)

// DefaultConcurrency is how many items run at once, unless [Options.Concurrency] says otherwise.
const DefaultConcurrency = 4

// The reasons for an item's gate that only a brigade gives.
const (
	ReasonDependency resolve.Reason = "dependency"  // an item that it depends on did not pass
	ReasonNotStarted resolve.Reason = "not-started" // the brigade was cancelled, or the item's task was at fault
)

// Item is one piece of a brigade's work. Its request is decided by [Assign].
type Item struct {
	ID string `json:"id"`
	resolve.Request
	// Prompt, Base, Commit and Subject are as in [Task]. The diff is taken when the item's turn comes.
	Prompt  string `json:"prompt,omitzero"`
	Base    string `json:"base,omitzero"`
	Commit  string `json:"commit,omitzero"`
	Subject string `json:"subject,omitzero"`
	// Scope lists the paths and globs that it is told to keep to. An item that
	// may write, and has none, is taken to write everywhere.
	Scope     []string `json:"scope,omitzero"`
	DependsOn []string `json:"dependsOn,omitzero"`
	// Artifact tells the agent what to deliver.
	Artifact string `json:"artifact,omitzero"`
	// Gate tells it the condition for passing. A worker must then give a verdict, as a reviewer does.
	Gate string `json:"gate,omitzero"`

	dir    string              // as in [Task]
	failOn agentsmode.Severity // as in [Task]
	path   string              // of the file that it was read from
	lines  map[string]int      // of each field there, and of the item under ""
	beside []string            // the scopes of the other writers of its wave
}

// BrigadeResult is what came of a brigade.
type BrigadeResult struct {
	// Gate is PASS if every item clears, or advisory if all of them only advise.
	// Otherwise it is the gravest gate among the items that did not wait for another.
	Gate resolve.Verdict `json:"gate"`
	// Outage says that nothing but outages kept the brigade from passing.
	Outage bool `json:"outage"`
	// OutageAllowed says that [Options.AllowOutage] applies to each of them.
	OutageAllowed bool       `json:"outageAllowed,omitzero"`
	Waves         [][]string `json:"waves"`
	// Items is in the order given.
	Items []ItemResult `json:"items"`
}

// ItemResult is what came of one item.
type ItemResult struct {
	ID string `json:"id"`
	Result
	// Detail says why the item was not run, for [ReasonDependency] and [ReasonNotStarted].
	Detail string `json:"detail,omitzero"`
}

// Brigade runs the items in the waves of [PlanBrigade]. An item whose dependency did not
// pass is not run. Errors are as for [Run]; an item whose diff turns out to be
// empty or too large adds one, and the others still run. Unless [Options.Launch]
// is set, an item is decided again if a cooldown has begun by its turn.
func Brigade(ctx context.Context, cfg *agentsmode.Config, items []Item, facts resolve.Facts, opts Options) (BrigadeResult, error) {
	r, err := newRunner(ctx, cfg, opts)
	if err != nil {
		return BrigadeResult{}, err
	}
	facts = withFuncs(facts, opts.Provider.Funcs)
	s, err := PlanBrigade(ctx, cfg, items, facts, opts)
	if err != nil {
		return BrigadeResult{}, err
	}
	index := make(map[string]int, len(items))
	logs := make([]*journal, len(items))
	for i, item := range items {
		index[item.ID] = i
		logs[i] = newJournal(opts, s.Decisions[item.ID], item)
		if !hasGate(s.Decisions[item.ID]) {
			continue
		}
		// Or a kill between two items would leave a ledger that may close.
		if err := logs[i].plan(ctx); err != nil {
			return BrigadeResult{}, err
		}
	}
	limits := watchCooldowns(cfg, facts, opts)
	results, errs := make([]ItemResult, len(items)), make([]error, len(items))
	slots := make(chan struct{}, cmp.Or(opts.Concurrency, DefaultConcurrency))
	for _, wave := range s.Waves {
		var wg sync.WaitGroup
		for _, id := range wave {
			i := index[id]
			item := items[i]
			for _, other := range wave {
				if other != id && writes(s.Decisions[id]) && writes(s.Decisions[other]) {
					item.beside = append(item.beside, items[index[other]].Scope...)
				}
			}
			unmet := slices.DeleteFunc(slices.Clone(item.DependsOn), func(id string) bool { return results[index[id]].Gate.Clears() })
			slots <- struct{}{}
			wg.Go(func() {
				defer func() { <-slots }()
				results[i], errs[i] = r.runItem(ctx, limits.redecide(item, s.Decisions[id]), item, unmet, logs[i])
			})
		}
		wg.Wait()
	}
	r.markOvertaken(ctx, items, results)
	var problems diag.List
	for i, err := range errs {
		if err != nil && !errors.Is(err, ctx.Err()) {
			for _, problem := range diag.From(err) {
				problem.Message = fmt.Sprintf("item %q: %s", items[i].ID, problem.Message)
				problems = append(problems, problem)
			}
		}
	}
	result := judgeItems(results)
	result.Waves = s.Waves
	return result, errors.Join(problems.Err(), r.panicked, ctx.Err())
}

func (r *runner) runItem(ctx context.Context, d resolve.Decision, item Item, unmet []string, log *journal) (ItemResult, error) {
	unrun := ItemResult{ID: item.ID, Result: Result{
		Gate: resolve.VerdictBlocked, Reason: ReasonNotStarted, Decision: d, Runs: []Attempt{}, Unseen: []Unseen{}, Warnings: diag.List{},
	}}
	var err error
	switch {
	case ctx.Err() != nil:
		unrun.Detail = "the brigade was cancelled"
	case len(unmet) > 0:
		unrun.Reason, unrun.Detail = ReasonDependency, "it depends on "+strings.Join(unmet, ", ")+", which did not pass"
	default:
		var result Result
		result, err = r.run(ctx, d, item, log)
		if result.Gate != "" {
			return ItemResult{ID: item.ID, Result: result}, err
		}
		unrun.Detail = diag.From(err)[0].Message
	}
	log.base.Notes = "not run: " + unrun.Detail
	notRecorded := r.emit(ctx, log, Event{Type: EventGate, Result: &unrun.Result})
	if err == nil {
		err = notRecorded
	}
	return unrun, err
}

// markOvertaken marks each review that passed a working tree which a writer has changed since.
func (r *runner) markOvertaken(ctx context.Context, items []Item, results []ItemResult) {
	if !slices.ContainsFunc(results, func(item ItemResult) bool { return len(item.Changed) > 0 }) {
		return
	}
	for i := range results {
		result := &results[i].Result
		if c := result.Change; c != nil && !c.Moved && result.Gate.Clears() {
			repo := git.Repo{Dir: items[i].project(r.cfg), Env: r.opts.Provider.Env}
			reviewed := diff{spec: change.Spec{Repo: repo, Base: c.Base, Commit: c.Commit}}
			reviewed.Digest = c.Digest
			if reviewed.judgedBy(result.Decision).hasMoved(ctx) {
				result.markMoved("a later item changed what " + items[i].ID + " had reviewed")
			}
		}
	}
}

var byGravity = []resolve.Verdict{resolve.VerdictAdvisory, resolve.VerdictPass, resolve.VerdictRevise, resolve.VerdictBlocked}

func judgeItems(items []ItemResult) BrigadeResult {
	r := BrigadeResult{Gate: resolve.VerdictAdvisory, Outage: true, OutageAllowed: true, Items: items}
	for _, item := range items {
		if item.Reason == ReasonDependency { // the cause is the other item's, unless this one could not have run either
			d := item.Decision
			r.OutageAllowed = r.OutageAllowed && d.Requirement == nil && (d.Status == resolve.StatusExternal || waitsForLimits(d))
			continue
		}
		if slices.Index(byGravity, item.Gate) > slices.Index(byGravity, r.Gate) {
			r.Gate = item.Gate
		}
		r.Outage = r.Outage && (item.Gate.Clears() || item.Outage)
		r.OutageAllowed = r.OutageAllowed && (item.Gate.Clears() || item.OutageAllowed)
	}
	r.Outage = r.Outage && !r.Gate.Clears()
	r.OutageAllowed = r.OutageAllowed && r.Outage
	return r
}
