package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/glob"
	"github.com/agentsmode/agents-mode/internal/policy"
)

// setting is one key on both sides. Either entry may be nil.
type setting struct {
	was, now    *policy.Entry
	key, top    string
	name, field string // of the entries below the top, as far as there are any
}

// compareSettings returns the changes of rules and commands, and of whatever no decision has shown.
func (c *comparer) compareSettings() []Change {
	before, after := policy.Of(c.before.cfg), policy.Of(c.after.cfg)
	var changes []Change
	for top := range contract.Keys {
		for _, e := range slices.Concat(after.Sections[top], before.Sections[top]) {
			s := setting{
				was: before.Index[e.Leaf.Key], now: after.Index[e.Leaf.Key],
				key: e.Leaf.Key, top: e.Leaf.TopName(), name: e.Leaf.Names[0], field: e.Leaf.Names[1],
			}
			if e == cmp.Or(s.now, s.was) && s.differs() {
				changes = append(changes, c.compareSetting(s)...)
			}
		}
	}
	return changes
}

func (s setting) differs() bool {
	if s.was == nil || s.now == nil {
		return cmp.Or(s.was, s.now).Rank != contract.RankDefaults // a lane's default count comes and goes with it
	}
	return s.was.Value() != s.now.Value()
}

func (c *comparer) compareSetting(s setting) []Change {
	change := Change{What: s.key + " " + s.movement(), Origin: s.origin()}
	provider := agentsmode.Provider(s.name)
	switch top, field := s.top, s.field; {
	case top == contract.KeyDenied:
		return c.compareDenials(s)
	case top == contract.KeyRequirements:
		return c.compareRequirement(s)
	case top == contract.KeyReview:
		change.Weaker = s.loosensReview()
	case top == contract.KeyAdapters && slices.Contains(contract.CommandFields, field):
		isNew := s.now != nil && s.now.IsUntrusted()
		mayWrite := field == contract.FieldReadOnlyArgs && slices.Contains(c.before.cfg.Providers(), provider)
		change.Weaker = isNew || mayWrite
		if isNew {
			change.What = "a new command from the project: " + change.What
		}
		change.Request = c.naming(provider)
	case top == contract.KeyAdapters && field == contract.FieldVendor:
		existed := s.was != nil || slices.Contains(c.before.cfg.Providers(), provider)
		change.Weaker = existed && adapter.Find(string(provider)).Vendor == ""
		change.Request = c.naming(provider)
	case c.shown[s.key]:
		return nil
	case top == contract.KeyReserve:
		change.Weaker = s.now.IsUntrusted() && strings.Contains(s.now.Value(), contract.Wrapper)
	}
	return []Change{change}
}

// loosensReview reports whether a change to the terms of review shows less to reviewers, or trusts other people.
func (s setting) loosensReview() bool {
	switch s.name {
	case contract.FieldExclude:
		return len(uncovered(s.was.Lacks(s.now), s.was.List())) > 0
	case contract.FieldIncremental:
		return agentsmode.Toggle(s.was.Value()) == agentsmode.ToggleOff
	case contract.FieldSigners:
		return s.now != nil
	default:
		return false
	}
}

// movement says how the value changes.
func (s setting) movement() string {
	switch {
	case s.was == nil:
		return "is now " + s.now.Value()
	case s.now == nil:
		return "is taken out, and was " + s.was.Value()
	default:
		return "goes from " + s.was.Value() + " to " + s.now.Value()
	}
}

func (s setting) origin() agentsmode.Source {
	if s.now == nil || s.now.Rank == contract.RankDefaults {
		return originOf(s.was)
	}
	return originOf(s.now)
}

// naming returns a request that names a provider, or nil if neither side has it.
func (c *comparer) naming(provider agentsmode.Provider) *Case {
	known := slices.Concat(c.before.cfg.Providers(), c.after.cfg.Providers(), c.after.facts.Supplied)
	if !slices.Contains(known, provider) {
		return nil
	}
	return &Case{Host: c.after.cfg.Host(), Request: Request{Lane: agentsmode.LaneRepoUnderstanding, Provider: provider, Opinions: 1}}
}

func (c *comparer) compareDenials(s setting) []Change {
	var changes []Change
	for _, name := range s.now.Lacks(s.was) {
		changes = append(changes, Change{
			What: name + " is no longer denied", Weaker: true,
			Origin: originOf(s.was.Listing(name)), Request: c.naming(agentsmode.Provider(name)),
		})
	}
	for _, name := range s.was.Lacks(s.now) {
		changes = append(changes, Change{
			What: name + " is now denied", Origin: originOf(s.now.Listing(name)), Request: c.naming(agentsmode.Provider(name)),
		})
	}
	return changes
}

func (c *comparer) compareRequirement(s setting) []Change {
	lane, field := agentsmode.Lane(s.name), s.field
	change := Change{
		Lane: lane, Origin: s.origin(), Request: &Case{Host: c.after.cfg.Host(), Request: Request{Lane: lane}},
		What:   fmt.Sprintf("its requirement for %s %s", field, s.movement()),
		Weaker: !s.now.IsAsStrictAs(s.was),
	}
	lifted, added := s.now.Lacks(s.was), s.was.Lacks(s.now)
	if s.was != nil && s.now != nil && field == contract.FieldPaths {
		lifted, added = uncovered(lifted, s.now.Leaf.List), uncovered(added, s.was.Leaf.List)
		change.Weaker = len(lifted) > 0
	}
	switch {
	case len(lifted) > 0:
		change.What = "it is no longer required for " + strings.Join(lifted, ", ")
	case len(added) > 0:
		change.What = "it is now required for " + strings.Join(added, ", ")
	case s.was != nil && s.now != nil && field == contract.FieldPaths:
		return nil // only their order or their spelling has changed
	}
	return []Change{change}
}

// uncovered returns the patterns that none of the others covers.
func uncovered(patterns, others []string) []string {
	return slices.DeleteFunc(patterns, func(text string) bool {
		narrow, _ := glob.Parse(text) // loading has checked them
		return slices.ContainsFunc(others, func(other string) bool {
			wide, _ := glob.Parse(other)
			return wide.Covers(narrow)
		})
	})
}
