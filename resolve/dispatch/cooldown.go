package dispatch

import (
	"maps"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// cooldowns notices those that begin while a brigade runs. Earlier ones are the business of the caller's facts.
type cooldowns struct {
	cfg    *agentsmode.Config
	facts  resolve.Facts
	opts   provider.Options
	before []resolve.Cooldown
}

// watchCooldowns returns nil for a launch function, which the CLIs' limits do not bind.
func watchCooldowns(cfg *agentsmode.Config, facts resolve.Facts, opts Options) *cooldowns {
	if opts.Launch != nil {
		return nil
	}
	return &cooldowns{cfg, facts, opts.Provider, provider.Probe(cfg, opts.Provider).Cooldowns}
}

// redecide returns an item's decision without the providers that have begun to cool down.
// Its routes come from the planned routes and standby, so the waves still hold.
func (c *cooldowns) redecide(item Item, planned resolve.Decision) resolve.Decision {
	if c == nil {
		return planned
	}
	now := provider.Probe(c.cfg, c.opts)
	if !slices.ContainsFunc(now.Cooldowns, c.isNew) {
		return planned
	}
	facts := c.facts
	facts.Unavailable = now.Unavailable
	facts.Cooldowns = slices.Concat(c.facts.Cooldowns, now.Cooldowns)
	maps.Copy(facts.Unavailable, c.facts.Unavailable)
	d, err := item.decide(c.cfg, facts)
	if err != nil {
		return planned
	}
	return d
}

func (c *cooldowns) isNew(cooldown resolve.Cooldown) bool {
	return !slices.Contains(c.before, cooldown)
}
