package cli

import (
	"fmt"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/provider"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// lacksEveryCLI reports whether a review heard from nobody, on a machine with no provider at all.
func lacksEveryCLI(cfg *agentsmode.Config, result review.Result) bool {
	hasOpinions := func(l review.LaneResult) bool { return len(l.Opinions) > 0 }
	if !result.Outage || slices.ContainsFunc(result.Lanes, hasOpinions) {
		return false
	}
	isInstalled := func(s provider.Status) bool { return s.Executable != "" }
	return !slices.ContainsFunc(provider.Inspect(cfg, provider.Options{}), isInstalled)
}

func (a *app) printHowToInstall(cfg *agentsmode.Config) {
	a.stdout.line("Nothing was reviewed, since no agent CLI is installed. Get one, sign in, and try again.")
	for _, s := range provider.Inspect(cfg, provider.Options{}) {
		isUsual := s.Provider == agentsmode.ProviderCodex || s.Provider == agentsmode.ProviderClaude
		if isUsual && len(s.Diagnostics) > 0 {
			a.stdout.whole(fmt.Sprintf("  For %s, %s.", s.Provider, s.Diagnostics[0].Remedy))
		}
	}
}
