package dispatch

import (
	"maps"
	"slices"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// cooldowns notices those that begin while a brigade runs. Earlier ones are the business of the caller's facts.
type cooldowns struct {
	cfg    *agentsmode.Config
	facts  resolve.Facts
	opts   provider.Options
	before map[agentsmode.Provider]time.Time
}

// watchCooldowns returns nil for a launch function, which the CLIs' limits do not bind.
func watchCooldowns(cfg *agentsmode.Config, facts resolve.Facts, opts Options) *cooldowns {
	if opts.Launch != nil {
		return nil
	}
	c := &cooldowns{cfg, facts, opts.Provider, map[agentsmode.Provider]time.Time{}}
	for _, status := range provider.Inspect(cfg, c.opts) {
		c.before[status.Provider] = status.CooldownUntil
	}
	return c
}

// redecide returns an item's decision without the providers that have begun to cool down.
// Its routes come from the planned routes and standby, so the waves still hold.
func (c *cooldowns) redecide(item Item, planned resolve.Decision) resolve.Decision {
	if c == nil || !slices.ContainsFunc(provider.Inspect(c.cfg, c.opts), c.begun) {
		return planned
	}
	facts := c.facts
	facts.Unavailable = provider.Probe(c.cfg, c.opts).Unavailable
	maps.Copy(facts.Unavailable, c.facts.Unavailable)
	d, err := item.decide(c.cfg, facts)
	if err != nil {
		return planned
	}
	return d
}

func (c *cooldowns) begun(status provider.Status) bool {
	return status.CooldownUntil.After(c.before[status.Provider])
}
