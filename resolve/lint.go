package resolve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/resolve/complexity"
)

// Lint warns of what a valid config can never route when its host is the one
// asking, even with every provider available and trusted: an undefined active
// profile, lanes that it lacks, a count that is out of reach, settings for
// lanes that cannot use them, and a tier whose adapter does not exist.
func Lint(cfg *agentsmode.Config) diag.List {
	l := linter{cfg: cfg, warnings: diag.List{}, lanes: cfg.Lanes()}
	l.checkProfile()
	l.checkLaneNames()
	l.checkTiers()
	return l.warnings
}

type linter struct {
	cfg      *agentsmode.Config
	lanes    []agentsmode.Lane
	warnings diag.List
}

func (l *linter) warn(at agentsmode.Source, warning diag.Diagnostic) {
	l.warnings = append(l.warnings, warning.At(at.Path, at.Line))
}

func (l *linter) checkProfile() {
	selector, _ := l.cfg.Lookup(contract.KeyProfile)
	if profiles := l.cfg.Profiles(); !slices.Contains(profiles, agentsmode.Profile(selector.Value)) {
		l.warn(selector.Source, diag.Warningf(diag.CodeUnknownProfile, "no layer defines the active profile %q", selector.Value).
			WithRemedy(profileRemedy(agentsmode.Profile(selector.Value), profiles)))
		return
	}
	trusting := Facts{Trusted: map[agentsmode.Provider]bool{agentsmode.ProviderCodex: true, agentsmode.ProviderClaude: true, agentsmode.ProviderWrapper: true}}
	var lacking []agentsmode.Lane
	for _, lane := range l.lanes {
		d := decider{cfg: l.cfg, facts: trusting, Decision: Decision{Host: l.cfg.Host(), Lane: lane}}
		if _, ok := l.cfg.Lookup(contract.OrderKey(selector.Value, string(lane))); !ok {
			lacking = append(lacking, lane)
		} else if d.selectByProfile() == nil && d.Status == StatusBlocked {
			l.warn(blame(d.Decision), diag.Warningf(diag.CodeUnroutable, "%s wants %s, but host %s can get only %d",
				lane, opinions(fmt.Sprint(d.Opinions)), d.Host, len(d.Routes)).WithRemedy(d.Remedy))
		}
	}
	if len(lacking) > 0 {
		l.warn(selector.Source, diag.Warningf(diag.CodeUnroutable, "the active profile %s has no order for %s", selector.Value, strings.Join(asStrings(lacking), ", ")).
			WithRemedy("add those lanes to it; `agentsmode profile fork` starts a profile with all the shipped ones"))
	}
}

// blame returns the place of the count that cannot be met or, if even one opinion cannot be had, of the order.
func blame(d Decision) agentsmode.Source {
	code := StepOpinions
	if d.Opinions == 1 {
		code = StepOrder
	}
	return d.Steps[slices.IndexFunc(d.Steps, func(s Step) bool { return s.Code == code })].Origin
}

func (l *linter) checkTiers() {
	_, err := complexity.NewRouter(l.cfg, complexity.Options{})
	for _, problem := range diag.From(err) {
		problem.Severity = diag.SeverityWarning
		l.warnings = append(l.warnings, problem)
	}
}

func (l *linter) checkLaneNames() {
	known := make(map[string]bool, len(l.lanes))
	for _, lane := range l.lanes {
		known[string(lane)] = true
	}
	check := func(leaf agentsmode.Leaf, lane string) bool {
		if !known[lane] {
			l.warn(leaf.Source, diag.Warningf(diag.CodeUnknownLane, "%s names the lane %q, which no profile has", strings.TrimSuffix(leaf.Key, "."+lane), lane).
				WithRemedy(suggest.DidYouMean(lane, contract.LaneNames())+"add the lane to a profile, or remove it here"))
		}
		return known[lane]
	}
	for _, count := range l.cfg.Leaves(contract.KeyCounts) {
		check(count, strings.TrimPrefix(count.Key, contract.KeyCounts+"."))
	}
	overflow, _ := l.cfg.Lookup(contract.KeyOverflowLanes)
	for _, lane := range l.cfg.Settings().ExternalOverflowLanes {
		if check(overflow, string(lane)) && lane.Family() != contract.Worker {
			l.warn(overflow.Source, diag.Warningf(diag.CodeRiskyValue, "%s is no worker lane, so it never overflows", lane).
				WithRemedy("remove it from "+contract.KeyOverflowLanes))
		}
	}
}
