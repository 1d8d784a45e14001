// Package complexity says how hard a task is, and which adapter should serve it.
//
// [Classify] reads a task's text, and answers COMPLEX, MID or ROUTINE with the
// words that decided it. A [Router] turns the tier into an adapter, a model and
// an effort, by a config's routing key.
package complexity

import (
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// Result is a task's tier, and why.
type Result struct {
	Tier agentsmode.Tier `json:"tier"`
	// Reasons are for people, the weightiest first. Their wording may change.
	Reasons []string `json:"reasons"`
}

// Classifier gives a task's tier. [Classify] is the built-in one.
type Classifier func(task string) Result

// ParseTier reads a tier's name in any letter case, ignoring spaces around it.
func ParseTier(name string) (agentsmode.Tier, error) {
	for _, tier := range contract.Tiers {
		if strings.EqualFold(strings.TrimSpace(name), tier) {
			return agentsmode.Tier(tier), nil
		}
	}
	return "", diag.Errorf(diag.CodeInvalidValue, "unknown tier %q", name).WithRemedy(suggest.Remedy(name, contract.Tiers))
}
