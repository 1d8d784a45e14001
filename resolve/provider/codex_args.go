package provider

import "github.com/agentsmode/agents-mode/resolve"

// codexReviewRule asks for a verdict line in the one field that Codex prints of a
// report with no findings. Without it, such a report reads like any prose, even an apology.
const codexReviewRule = `developer_instructions="End overall_explanation with a line of its own. ` +
	`That line is GATE: PASS if you read the change and have no findings, GATE: REVISE if you have findings, or GATE: BLOCKED if you could not read it."`

// codexReviewArgs returns what follows the executable to have Codex review a commit by its own method.
func codexReviewArgs(route resolve.Route) []string {
	args := []string{
		"exec", "-C", "{project}", "--sandbox", "read-only", "-c", `approval_policy="never"`,
		"review", "--commit", "{commit}", "--skip-git-repo-check", "--ephemeral", "--json", "-c", codexReviewRule,
	}
	if route.Model != "" {
		args = append(args, "-m", "{model}", "-c", `review_model="{model}"`)
	}
	return args
}
