package history

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// By says what the attempts of one [Group] have in common.
type By string

// The ways to group.
const (
	ByProvider By = "provider"
	ByLane     By = "lane"
	ByModel    By = "model"   // the one that answered where the provider says, and else the one that was asked for
	ByProject  By = "project" // a linked worktree counts as its main checkout
	ByDay      By = "day"     // in the local time zone, as in 2026-12-31
)

var groupNames = map[By]func(line) string{
	ByProvider: func(l line) string { return string(l.Provider) },
	ByLane:     func(l line) string { return string(l.Lane) },
	ByModel:    func(l line) string { return l.Model },
	ByProject:  func(l line) string { return l.Project },
	ByDay:      func(l line) string { return l.Time.Local().Format(time.DateOnly) },
}

// Query says what is summed. The zero value sums all that is kept, by provider.
type Query struct {
	// Since leaves out the attempts that ended before it.
	Since time.Time `json:"since,omitzero"`
	By    By        `json:"by"`
}

// Summary is the sum of some attempts.
type Summary struct {
	Query
	// Groups has days in their order, and any others with the most runs first.
	Groups []Group `json:"groups"`
	// Total is all the groups as one, and has no name.
	Total Group `json:"total"`
	// Warnings names the lines that were skipped.
	Warnings diag.List `json:"warnings"`
}

// Group is the sum of the attempts that have one provider, lane, model, project or day.
type Group struct {
	// Name is empty for those that have none.
	Name string `json:"name"`
	Runs int    `json:"runs"`
	// Failures counts the runs of each outcome but ok. An objection is no failure.
	Failures map[provider.Outcome]int `json:"failures"`
	// Median and Slowest are of all the runs, the failed ones too.
	Median  time.Duration `json:"medianNs"`
	Slowest time.Duration `json:"slowestNs"`
	// InputTokens counts the cached ones too.
	InputTokens  int64 `json:"inputTokens"`
	OutputTokens int64 `json:"outputTokens"`
	// CostUSD is what the providers reported. CostIsLowerBound says that some run reported none.
	CostUSD          float64 `json:"costUsd"`
	CostIsLowerBound bool    `json:"costIsLowerBound"`
}

// Summarize sums the history in a state folder, which is the State of an agentsmode.Location.
// With no history there are no groups. A line that is torn, or of a later version, is skipped with a warning.
func Summarize(ctx context.Context, state string, q Query) (Summary, error) {
	q.By = cmp.Or(q.By, ByProvider)
	nameOf := groupNames[q.By]
	if nameOf == nil {
		return Summary{}, unknownGrouping(q.By)
	}
	files, err := readFiles(ctx, state)
	if err != nil {
		return Summary{}, err
	}
	s := Summary{Query: q, Groups: []Group{}, Warnings: diag.List{}}
	total := newTally("")
	tallies := map[string]*tally{}
	count := func(l line) {
		if l.Time.Before(q.Since) {
			return
		}
		name := nameOf(l)
		if tallies[name] == nil {
			tallies[name] = newTally(name)
		}
		tallies[name].add(l)
		total.add(l)
	}
	for _, f := range files {
		s.Warnings = append(s.Warnings, f.scan(count)...)
	}
	for _, name := range slices.Sorted(maps.Keys(tallies)) {
		s.Groups = append(s.Groups, tallies[name].sum())
	}
	if q.By != ByDay {
		slices.SortStableFunc(s.Groups, func(a, b Group) int { return b.Runs - a.Runs })
	}
	s.Total = total.sum()
	return s, nil
}

func unknownGrouping(by By) error {
	known := phrase.Strings(slices.Sorted(maps.Keys(groupNames)))
	return diag.Errorf(diag.CodeInvalidValue, "attempts cannot be grouped by %.40q", by).WithRemedy(suggest.Remedy(string(by), known))
}

// tally is a [Group] while it is summed.
type tally struct {
	Group
	durations []time.Duration
}

func newTally(name string) *tally {
	return &tally{Group: Group{Name: name, Failures: map[provider.Outcome]int{}}}
}

func (t *tally) add(l line) {
	t.Runs++
	if l.Outcome != provider.OutcomeOK {
		t.Failures[l.Outcome]++
	}
	t.durations = append(t.durations, l.Duration)
	t.InputTokens += int64(l.Tokens.Input)
	t.OutputTokens += int64(l.Tokens.Output)
	t.CostUSD += l.CostUSD
	t.CostIsLowerBound = t.CostIsLowerBound || l.CostUSD == 0
}

func (t *tally) sum() Group {
	g := t.Group
	g.CostUSD = math.Round(g.CostUSD*1e8) / 1e8 // so that 0.1 and 0.2 make 0.3
	if g.Runs > 0 {
		slices.Sort(t.durations)
		low, high := t.durations[(g.Runs-1)/2], t.durations[g.Runs/2]
		g.Median = low + (high-low)/2
		g.Slowest = t.durations[g.Runs-1]
	}
	return g
}
