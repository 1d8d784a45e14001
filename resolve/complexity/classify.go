package complexity

import (
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
)

// Classify gives the tier of a task from its text.
func Classify(task string) Result {
	task = strings.ToLower(task)
	for _, word := range []string{"refactor", "architect", "migrat", "debug", "security", "design", "rewrite"} {
		if strings.Contains(task, word) {
			return Result{agentsmode.TierComplex, []string{word}}
		}
	}
	for _, word := range []string{"rename", "format", "typo", "docstring", "lint"} {
		if strings.Contains(task, word) {
			return Result{agentsmode.TierRoutine, []string{word}}
		}
	}
	return Result{agentsmode.TierMid, []string{"no sign of hard work or of a chore"}}
}
