package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/review"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// subagent holds the fields that may name a role: Claude Code's first, then Codex's.
type subagent struct {
	SubagentType string `json:"subagent_type"`
	AgentType    string `json:"agent_type"`
	TaskName     string `json:"task_name"`
}

func beforeSubagent(ctx context.Context, opts agentsmode.Options, data json.RawMessage) (output, error) {
	input, err := decode[subagent](data)
	if err != nil {
		return output{}, err
	}
	cfg, err := agentsmode.Load(opts)
	if err != nil {
		return output{}, err
	}
	for _, name := range []string{input.SubagentType, input.AgentType, input.TaskName} {
		name = name[strings.LastIndexByte(name, ':')+1:] // without a plugin's name
		facts, _ := dispatch.Gather(cfg, dispatch.GatherOptions{AssumeAvailable: true}, resolve.Request{Role: name})
		r, err := role.Find(name, facts.Roles...)
		if err == nil {
			return judgeRole(ctx, cfg, r, facts)
		}
	}
	return output{}, nil
}

func judgeRole(ctx context.Context, cfg *agentsmode.Config, r role.Role, facts resolve.Facts) (output, error) {
	how := "`agentsmode run --role " + r.Name + " --prompt-file FILE`, or the `coding_agent_run` tool"
	if r.Family == role.FamilyReviewer {
		cfg = withBase(ctx, cfg)
	}
	d, err := resolve.Decide(cfg, resolve.Request{Role: r.Name}, facts)
	if err != nil {
		return output{}, err
	}
	if strings.HasPrefix(string(d.Lane), "review.") {
		how = "`agentsmode review --lane " + string(d.Lane) + "`, or the `review` tool. " +
			"For a question that is no change, use " + how
	}
	rules := cfg.Leaves(requirementsKey + "." + string(d.Lane))
	switch {
	case d.Requirement != nil && len(rules) > 0:
		return denial(fmt.Sprintf("%s reviews on %s, which requires an external review (%s). "+
			"A subagent does not count as one. Send it out with %s.", r.Name, d.Lane, rules[0].Place(), how)), nil
	case d.Status == resolve.StatusExternal:
		return output{Context: fmt.Sprintf("The policy prefers an external provider for %s, and a subagent is none. "+
			"Unless the user asked for a subagent, send such work out with %s.", r.Name, how)}, nil
	default:
		return output{}, nil
	}
}

// withBase adds the base's requirements if they can be read. Only a push is held up where they cannot.
func withBase(ctx context.Context, cfg *agentsmode.Config) *agentsmode.Config {
	rules, err := review.Policy(ctx, cfg, "")
	if err != nil {
		return cfg
	}
	return rules
}
