package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/fold"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/glob"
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
	Scope []string `json:"scope,omitzero"`
	// DependsOn names the items that must pass first. Their answers are added to the prompt, up to 64 KiB in all.
	DependsOn []string `json:"dependsOn,omitzero"`
	// Artifact tells the agent what to deliver.
	Artifact string `json:"artifact,omitzero"`
	// Gate tells it the condition for passing. A worker must then give a verdict, as a reviewer does.
	Gate string `json:"gate,omitzero"`

	dir      string              // as in [Task]
	failOn   agentsmode.Severity // as in [Task]
	path     string              // of the file that it was read from
	lines    map[string]int      // of each field there, and of the item under ""
	warnings diag.List           // of how it was written there

	// These are set at its turn.
	background []string        // paragraphs for its prompt, about earlier work
	beside     func() []string // the scopes of the writers that have run beside it so far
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
	// OutOfScope lists the files that changed while a writer with a scope ran, and lie in
	// no writer's scope. They do not hold the gate.
	OutOfScope []string `json:"outOfScope,omitzero"`
}

// ItemResult is what came of one item.
type ItemResult struct {
	ID string `json:"id"`
	Result
	// Detail says why the item was not run, for [ReasonDependency] and [ReasonNotStarted].
	Detail string `json:"detail,omitzero"`
	// Reused says that [Options.Resume] kept an earlier pass. Runs then holds its answers, with no usage.
	Reused bool `json:"reused,omitzero"`
}

// origin returns a sentence and an end to it, for a result that is an earlier run's.
func (r ItemResult) origin(end string) string {
	if !r.Reused {
		return ""
	}
	return "Not run again, since it passed before." + end
}

// Brigade runs the items. Each starts once its dependencies have ended, and so has every item of
// an earlier wave of [PlanBrigade] that it could disturb. It gets its dependencies' answers, and
// is not run if one of them did not pass.
//
// Errors are as for [Run]; an item whose diff turns out to be empty or too large adds one, and the others
// still run. Unless [Options.Launch] is set, an item is decided again if a cooldown has begun by its turn.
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
	b := newBrigade(r, items, s, facts)
	queue, err := b.lineUp(ctx, s)
	if err != nil {
		return BrigadeResult{}, err
	}
	leave, err := r.enter(ctx)
	if err != nil {
		return BrigadeResult{}, err
	}
	defer leave()
	if err := b.recordPlan(ctx); err != nil {
		return BrigadeResult{}, err
	}
	b.flow(ctx, queue)
	result, problems := b.conclude(ctx)
	result.Waves = s.Waves
	return result, errors.Join(problems.Err(), r.panicked, ctx.Err())
}

// brigade is one call of [Brigade].
type brigade struct {
	*runner
	facts   resolve.Facts
	limits  *cooldowns
	members []*member // in the order given
	byID    map[string]*member
	writers writers
}

// member is an item, and what has come of it. Others read it only after its turn.
type member struct {
	item    Item
	planned resolve.Decision
	log     *journal

	result     ItemResult
	outOfScope []string
	err        error
}

func newBrigade(r *runner, items []Item, s Schedule, facts resolve.Facts) *brigade {
	b := &brigade{runner: r, facts: facts, limits: watchCooldowns(r.cfg, facts, r.opts), byID: map[string]*member{}}
	for _, item := range items {
		d := s.Decisions[item.ID]
		m := &member{item: item, planned: d, log: r.newJournal(d, item)}
		b.members = append(b.members, m)
		b.byID[item.ID] = m
		if writes(d) {
			allowed := allowedPaths(item.Scope, item.project(r.cfg))
			b.writers.scopes = append(b.writers.scopes, glob.ExactAll(allowed...)...)
		}
	}
	return b
}

// recordPlan records every item before any starts, or a kill between two would leave a ledger that may close.
// For the same reason, a dead run's events are settled only after that.
func (b *brigade) recordPlan(ctx context.Context) error {
	dead, err := b.deadRuns()
	if err != nil {
		return err
	}
	for _, m := range b.members {
		if !hasGate(m.planned) {
			continue
		}
		if err := m.log.plan(ctx); err != nil {
			return err
		}
	}
	return b.settle(ctx, dead)
}

// take gives an item its turn.
func (b *brigade) take(ctx context.Context, m *member) {
	d := b.limits.redecide(m.item, m.planned)
	var dependencies []*member
	var unmet []string
	for _, id := range m.item.DependsOn {
		dependency := b.byID[id]
		if slices.Contains(dependencies, dependency) {
			continue
		}
		dependencies = append(dependencies, dependency)
		if !dependency.result.Gate.Clears() {
			unmet = append(unmet, id)
		}
	}
	switch {
	case ctx.Err() != nil:
		b.leaveOut(ctx, m, d, ReasonNotStarted, "the brigade was cancelled")
	case len(unmet) > 0:
		b.leaveOut(ctx, m, d, ReasonDependency, "it depends on "+strings.Join(unmet, ", ")+", which did not pass")
	default:
		b.work(ctx, m, d, dependencies)
	}
}

// work runs an item whose dependencies have passed, unless an earlier pass still holds.
func (b *brigade) work(ctx context.Context, m *member, d resolve.Decision, dependencies []*member) {
	item := m.item
	outOfScope := func(changed []string) []string { return b.writers.outside(item, changed) }
	m.log.stamp = &stamp{item: b.fingerprint(m, d, dependencies), outOfScope: outOfScope}
	if b.opts.Resume {
		past := readPast(ctx, m.log)
		if b.reuse(ctx, m, d, past) {
			return
		}
		if past.unfinished && writes(d) {
			item.background = append(item.background, halfDoneNotice)
		}
	}
	answers, warnings := passOn(item.ID, dependencies)
	item.background = append(item.background, answers...)
	if writes(d) {
		shift := b.writers.begin(allowedPaths(item.Scope, item.project(b.cfg)))
		defer shift.end()
		item.beside = shift.beside
	}
	var result Result
	result, m.err = b.run(ctx, d, item, m.log)
	if result.Gate == "" {
		b.leaveOut(ctx, m, d, ReasonNotStarted, diag.From(m.err)[0].Message)
		return
	}
	result.Warnings = append(slices.Clip(result.Warnings), warnings...)
	m.result = ItemResult{ID: item.ID, Result: result}
	m.outOfScope = outOfScope(result.Changed)
}

// leaveOut records that an item was not run.
func (b *brigade) leaveOut(ctx context.Context, m *member, d resolve.Decision, reason resolve.Reason, detail string) {
	m.result = ItemResult{ID: m.item.ID, Detail: detail, Result: Result{
		Gate: resolve.VerdictBlocked, Reason: reason, Decision: d,
		Runs: []Attempt{}, Unseen: []Unseen{}, Warnings: diag.List{},
	}}
	m.log.base.Notes = notRunNote + detail
	notRecorded := b.emit(ctx, m.log, Event{Type: EventGate, Result: &m.result.Result})
	if m.err == nil {
		m.err = notRecorded
	}
}

// conclude gathers the items' results and errors.
func (b *brigade) conclude(ctx context.Context) (BrigadeResult, diag.List) {
	b.markOvertaken(ctx)
	var results []ItemResult
	var outOfScope []string
	var problems diag.List
	for _, m := range b.members {
		if len(m.outOfScope) > 0 {
			m.result.Warnings = append(m.result.Warnings, strayWarning(m.item.ID, m.outOfScope))
		}
		results = append(results, m.result)
		outOfScope = append(outOfScope, m.outOfScope...)
		if m.err == nil || errors.Is(m.err, ctx.Err()) {
			continue
		}
		for _, problem := range diag.From(m.err) {
			problem.Message = fmt.Sprintf("item %q: %s", m.item.ID, problem.Message)
			problems = append(problems, problem)
		}
	}
	result := judgeItems(results)
	slices.Sort(outOfScope)
	result.OutOfScope = slices.Compact(outOfScope)
	return result, problems
}

// markOvertaken marks each review that passed a working tree which a writer has changed since.
func (b *brigade) markOvertaken(ctx context.Context) {
	if !slices.ContainsFunc(b.members, func(m *member) bool { return len(m.result.Changed) > 0 }) {
		return
	}
	for _, m := range b.members {
		result := &m.result.Result
		if c := result.Change; c != nil && !c.Moved && result.Gate.Clears() {
			repo := git.Repo{Dir: m.item.project(b.cfg), Env: b.opts.Provider.Env}
			reviewed := change.Subject{Spec: change.Spec{Repo: repo, Base: c.Base, Commit: c.Commit}}
			reviewed.Digest = c.Digest
			if judges(result.Decision) && reviewed.HasMoved(ctx) {
				result.markMoved("a later item changed what " + m.item.ID + " had reviewed")
			}
		}
	}
}

var worstFirst = []resolve.Verdict{resolve.VerdictBlocked, resolve.VerdictRevise, resolve.VerdictPass, resolve.VerdictAdvisory}

func judgeItems(items []ItemResult) BrigadeResult {
	r := BrigadeResult{Gate: resolve.VerdictAdvisory, Outage: true, OutageAllowed: true, Items: items}
	for _, item := range items {
		if item.Reason == ReasonDependency { // the cause is the other item's, unless this one could not have run either
			d := item.Decision
			r.OutageAllowed = r.OutageAllowed && d.Requirement == nil && (d.Status == resolve.StatusExternal || waitsForLimits(d))
			continue
		}
		r.Gate = fold.Worst(worstFirst, []resolve.Verdict{r.Gate, item.Gate})
		r.Outage = r.Outage && (item.Gate.Clears() || item.Outage)
		r.OutageAllowed = r.OutageAllowed && (item.Gate.Clears() || item.OutageAllowed)
	}
	r.Outage = r.Outage && !r.Gate.Clears()
	r.OutageAllowed = r.OutageAllowed && r.Outage
	return r
}
