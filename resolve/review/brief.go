package review

import (
	"context"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

// Brief is [resolve.Brief] for the [Policy] that a review would judge by, with every provider taken to be available.
// If the base cannot be read, it briefs on cfg alone, and warns of that.
func Brief(ctx context.Context, cfg *agentsmode.Config, req resolve.Request) (string, diag.List, error) {
	facts, warnings := dispatch.Gather(cfg, dispatch.GatherOptions{AssumeAvailable: true})
	inForce, err := Policy(ctx, cfg, "")
	if err != nil {
		inForce = cfg
		warnings = append(warnings, fault.AsWarning(err))
	}
	brief, err := resolve.Brief(inForce, req, facts)
	return brief, warnings, err
}
