package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/resolve/complexity"
)

// Lint warns of what a valid config can never route when its host is the one
// asking, even with every provider available and trusted: an undefined active
// profile, lanes that it lacks, a count or a requirement that is out of reach, settings for
// lanes that cannot use them, and adapters that no layer gives a command. It also warns
// where a personal file lowers the project's count, or a shipped order hides a narrower one.
func Lint(cfg *agentsmode.Config) diag.List {
	l := linter{cfg: cfg, policy: policy.Of(cfg), warnings: diag.List{}, lanes: cfg.Lanes()}
	l.checkAdapterNames()
	l.checkProfile()
	l.checkRequirements()
	l.checkLaneNames()
	l.checkTiers()
	return l.warnings
}

type linter struct {
	cfg      *agentsmode.Config
	policy   *policy.Table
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
	var lacking []agentsmode.Lane
	for _, lane := range l.lanes {
		q := l.question(lane)
		var t trail
		p := q.profilePool(&t)
		l.warnings = append(l.warnings, t.warnings...)
		if p.source == nil {
			lacking = append(lacking, lane)
			continue
		}
		if o := q.serve(&p, new(trail)); o.reason == ReasonOpinionShortfall {
			l.warn(q.blame(&p), diag.Warningf(diag.CodeUnroutable, "%s wants %s, but host %s can get only %d",
				lane, opinions(fmt.Sprint(p.opinions)), l.cfg.Host(), len(o.routes)).WithRemedy(o.remedy))
		}
	}
	if len(lacking) > 0 {
		l.warn(selector.Source, diag.Warningf(diag.CodeUnroutable, "the active profile %s has no order for %s", selector.Value, phrase.List(lacking)).
			WithRemedy("add those lanes to it; `agentsmode profile fork` starts a profile with all the shipped ones"))
	}
}

// question asks for a lane from inside the host.
func (l *linter) question(lane agentsmode.Lane) question {
	return question{
		cfg: l.cfg, policy: l.policy, facts: trustingAll(Facts{}, l.cfg), self: agentsmode.Provider(l.cfg.Host()),
		lane: lane, family: lane.Family(), required: l.policy.Requirement(string(lane)),
	}
}

// trustingAll returns facts in which each provider of a config is trusted.
func trustingAll(facts Facts, cfg *agentsmode.Config) Facts {
	facts.Trusted = map[agentsmode.Provider]bool{agentsmode.ProviderWrapper: true}
	for _, provider := range cfg.Providers() {
		facts.Trusted[provider] = true
	}
	return facts
}

func (l *linter) checkRequirements() {
	for _, lane := range l.lanes {
		q := l.question(lane)
		if q.required == nil {
			continue
		}
		p, _ := q.configuredPool(new(trail)) // only a request can be at fault
		o := q.serve(&p, new(trail))
		if o.reason == ReasonRequirementUnmet || o.reason == ReasonDenied {
			at := cmp.Or(q.unmetBy(o.eligible), q.required.Entries()[0])
			l.warn(originOf(at), diag.Warningf(diag.CodeUnroutable, "host %s can never meet the requirement on %s", l.cfg.Host(), lane).
				WithRemedy(o.remedy))
		}
	}
}

// blame returns the place of the count that cannot be met or, if even one opinion cannot be had, of the order.
func (q *question) blame(p *pool) agentsmode.Source {
	if p.opinions > 1 {
		return originOf(q.laneCount())
	}
	return originOf(p.source)
}

func (l *linter) checkAdapterNames() {
	defined := l.cfg.Providers()
	for _, e := range slices.Concat(l.policy.Section(contract.KeyProvider), l.policy.Section(contract.KeyProfiles)) {
		for _, name := range e.Leaf.OwnAdapters() {
			if !slices.Contains(defined, agentsmode.Provider(name)) {
				l.warn(originOf(e), adapter.Undefined(e.Leaf.Key, name))
			}
		}
	}
}

func (l *linter) checkTiers() {
	_, err := complexity.NewRouter(l.cfg, complexity.Options{})
	l.warnings = append(l.warnings, fault.AsWarnings(err)...)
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
	var last string
	for _, e := range l.policy.Section(contract.KeyRequirements) {
		if lane := e.Leaf.Names[0]; lane != last {
			check(agentsmode.Leaf{Key: contract.KeyRequirements, Source: originOf(e)}, lane)
			last = lane
		}
	}
	overflow, _ := l.cfg.Lookup(contract.KeyOverflowLanes)
	for _, lane := range l.policy.Top(contract.KeyOverflowLanes).List() {
		if check(overflow, lane) && contract.Family(lane) != contract.Worker {
			l.warn(overflow.Source, diag.Warningf(diag.CodeRiskyValue, "%s is no worker lane, so it never overflows", lane).
				WithRemedy("remove it from "+contract.KeyOverflowLanes))
		}
	}
}
