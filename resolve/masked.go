package resolve

import (
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/policy"
)

// warnOfLoweredCount warns if a personal file asks for fewer opinions than the project's shared file.
func (q *question) warnOfLoweredCount(count *policy.Entry, t *trail) {
	shared := count.Shared()
	if shared == nil || shared.Count() <= max(count.Count(), q.required.Least().Count()) {
		return
	}
	t.warn(originOf(count), diag.Warningf(diag.CodeMasked,
		"this personal file lowers %s to %s, where the project asks for %d (%s)",
		q.lane, opinions(count.Value()), shared.Count(), originOf(shared).Place()).
		WithRemedy("run `agentsmode unset "+count.Leaf.Key+"`; to make the count a rule, put it in "+contract.KeyRequirements))
}

// warnOfRestoredOrder warns if a shipped order, which may well have been filled in, hides one that a lower layer narrowed.
func (q *question) warnOfRestoredOrder(order *policy.Entry, t *trail) {
	if order == nil || order.Shadows == nil || order.Shadows.Rank == contract.RankDefaults || !order.Leaf.IsShipped() {
		return
	}
	for low := order.Shadows; low != nil; low = low.Shadows {
		if !slices.Equal(low.List(), order.List()) {
			t.warn(originOf(order), diag.Warningf(diag.CodeMasked,
				"the shipped order for %s here hides the narrower %s (%s)", q.lane, low.Leaf.YAML(), originOf(low).Place()).
				WithRemedy("unset "+order.Leaf.Key+" here; to keep a provider out for good, put it in "+contract.KeyDenied))
			return
		}
	}
}
