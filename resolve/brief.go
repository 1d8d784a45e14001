package resolve

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/markdown"
	"github.com/agentsmode/agents-mode/internal/policy"
)

// Brief returns the effective policy as a page of Markdown instructions, for
// the host's context. req is as for [Table]. Its wording may change.
func Brief(cfg *agentsmode.Config, req Request, facts Facts) (string, error) {
	decisions, err := Table(cfg, req, facts)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	fmt.Fprintf(&b, "# Agent policy\n\nThis policy is for the host %s (%s).\n\n## Modes\n\n", cfg.Host(), cfg.Location().HostChoice.Describe())
	for _, mode := range modeInstructions {
		setting := policy.Of(cfg).Top(mode.key).Value()
		fmt.Fprintf(&b, "- `%s: %s`. %s\n", mode.key, setting, mode.instructions[setting])
	}
	b.WriteString("\nWhat the user explicitly asks for, or declines, overrides the first three.\n")
	writeRequirements(&b, cfg, decisions)
	b.WriteString(commands + workingRules)
	// The table comes last, since it can be long and a host may cut the page.
	b.WriteString("\n## Lanes\n\nA blocked lane has no stand-in. Tell the user, and reroute only in the open.\n" +
		"When work goes out, these serve it.\n\n" +
		markdown.Header("Lane", "Opinions", "Served by", "Standby"))
	for _, d := range decisions {
		served := joinRoutes(d.Routes, ", ")
		if d.Status != StatusExternal {
			served = fmt.Sprintf("%s (%s)", d.Status, d.Reason)
		}
		b.WriteString(markdown.Row(markdown.Text(string(d.Lane)), strconv.Itoa(d.Opinions), markdown.Text(served), markdown.Text(joinRoutes(d.Standby, ", "))))
	}
	return b.String(), nil
}

func writeRequirements(b *strings.Builder, cfg *agentsmode.Config, decisions []Decision) {
	var rules []string
	for _, d := range decisions {
		if r := d.Requirement; r != nil {
			rules = append(rules, requirementRule(d.Lane, *r))
		}
	}
	if denied := policy.Of(cfg).Top(contract.KeyDenied).List(); len(denied) > 0 {
		rules = append(rules, "Never send work to "+strings.Join(denied, " or ")+", by any route.")
	}
	if len(rules) > 0 {
		b.WriteString("\n## Requirements\n\nThese are rules. No preference or request lifts them.\n\n")
	}
	for _, rule := range rules {
		b.WriteString("- " + markdown.Text(rule) + "\n")
	}
}

func requirementRule(lane agentsmode.Lane, r agentsmode.Requirement) string {
	rule := fmt.Sprintf("%s always goes out, and needs at least %s", lane, opinions(strconv.Itoa(max(r.Opinions, r.Vendors, 1))))
	if r.Vendors > 0 {
		rule += " from " + vendors(strconv.Itoa(r.Vendors))
	}
	if len(r.Paths) > 0 {
		rule += ". Every change to " + strings.Join(r.Paths, " or ") + " needs it"
	}
	if r.FailOn != "" {
		rule += ". A finding that is " + string(r.FailOn) + " or graver holds its gate"
	}
	return rule + "."
}

var modeInstructions = []struct {
	key          string
	instructions map[string]string
}{
	{contract.KeyDelegation, map[string]string{
		"manual": "Hand work to a specialist only if the user asks you to.",
		"auto":   "Hand work to a specialist whenever you judge that it helps.",
		"force":  "Hand work to a specialist whenever a fitting one can be reached. If none can, tell the user.",
	}},
	{contract.KeyParallel, map[string]string{
		"manual": "Run one thing at a time, unless the user asks for more.",
		"auto":   "You may run independent work at once, if no two pieces write the same files.",
		"force":  "Always run independent work at once, if no two pieces write the same files.",
	}},
	{contract.KeyMCP, map[string]string{
		"auto":  "Use MCP servers where they help.",
		"force": "Use every MCP server that bears on the task. If one is broken, tell the user.",
	}},
	{contract.KeyConsultant, map[string]string{
		"disabled": "There is no consultant. Do not wait for one.",
		"internal": "The consultant is one of your own helpers. Its advice approves nothing.",
		"external": "The consultant is an external provider; if that fails, say so and do not stand in for it. Its advice approves nothing.",
	}},
	{contract.KeyPreferWorker, map[string]string{
		"false": "Worker roles stay with you, unless external work is asked for.",
		"true":  "Worker roles go to an external provider.",
	}},
	{contract.KeyPreferReviewer, map[string]string{
		"false": "Reviewer roles stay with you, unless external work is asked for.",
		"true":  "Reviewer roles go to an external provider.",
	}},
}

const commands = "\n## Commands and tools\n\n" +
	"Prefer the tool, where the agentsmode server offers it: a sandbox may keep a command from reaching a provider.\n\n" +
	"- Who does a piece of work: `agentsmode resolve --role ROLE --explain`, or the tool `resolve`.\n" +
	"- Send work out: `agentsmode run --role ROLE --prompt-file FILE`, or the tool `coding_agent_run`.\n" +
	"- Review your commits before a push or a pull request: `agentsmode review --committed`, or the tool `review`.\n" +
	"- Argue that a finding is wrong: `agentsmode review dispute ID --reason TEXT`, or the tool `review_dispute`.\n" +
	"- Ask whether your commits have passed: `agentsmode review --check --committed`, or the tool `review_check`.\n"

const workingRules = `
## Working rules

- Only an external provider gives an external opinion. An internal helper never counts as one.
- A side request neither replaces your task nor interrupts a review. Deal with it, return, and name your next step.
- After a summary or a restart, first recover the task, its next step and its open gates.
- Continue after a PASS, and immediately when told to keep working. Pause only for REVISE, BLOCKED, a human approval or a change of priority.
- Before closing, check what you made against what was asked.
- If you are interrupted, leave a resume point.
- At closeout, ask the consultant only if policy calls for it.
`
