package review

import (
	"context"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

// Brief is [resolve.Brief] for the [Policy] that a review would judge by, with every provider taken to be available.
// It says so if the project has required paths and no [Guard]. If the base cannot be read, it briefs on cfg alone, and warns of that.
func Brief(ctx context.Context, cfg *agentsmode.Config, req resolve.Request) (string, diag.List, error) {
	facts, warnings := dispatch.Gather(cfg, dispatch.GatherOptions{AssumeAvailable: true})
	inForce, err := Policy(ctx, cfg, "")
	if err != nil {
		inForce = cfg
		warnings = append(warnings, fault.AsWarning(err))
	}
	brief, err := resolve.Brief(inForce, req, facts)
	if err == nil && requiresPaths(inForce) {
		brief = withGuard(ctx, inForce, brief)
	}
	return brief, warnings, err
}

// withGuard says near the top of a brief if git does not guard a push. A host may cut the end.
func withGuard(ctx context.Context, cfg *agentsmode.Config, brief string) string {
	const heading = "\n## Modes"
	guard, err := FindGuard(ctx, cfg, nil)
	if err != nil || guard.Installed {
		return brief
	}
	return strings.Replace(brief, heading,
		"\nThis project has required paths, and git has no hook that guards a push. Suggest `agentsmode hook install` to the user.\n"+heading, 1)
}
