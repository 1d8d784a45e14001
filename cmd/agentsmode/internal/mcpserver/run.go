package mcpserver

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

type runInput struct {
	Task    string          `json:"task" jsonschema:"the whole task; the agent sees nothing else of this conversation"`
	Profile agentsmode.Tier `json:"profile,omitempty" jsonschema:"the task's tier, COMPLEX, MID or ROUTINE; classified from the task if absent"`
	Role    string          `json:"role,omitempty" jsonschema:"a role, such as security-reviewer"`
	Lane    agentsmode.Lane `json:"lane,omitempty" jsonschema:"a lane, such as review.pre-pr"`
}

func (s Server) run(ctx context.Context, c call, in runInput) (*mcp.CallToolResult, error) {
	req := resolve.Request{Task: in.Task, Tier: in.Profile, Role: in.Role, Lane: in.Lane}
	if in.Role == "" && in.Lane == "" {
		req.Lane, req.ByTier, req.Provider = agentsmode.LaneDefaultImplementation, true, s.Adapter
	}
	ran, err := dispatch.Do(ctx, c.cfg, req, dispatch.Task{}, dispatch.Options{Provider: s.Provider, Events: c.progress(ctx)})
	if err != nil {
		return nil, err
	}
	result, err := respond(ran, ran.Markdown(), ran.Decision.Warnings.Text())
	// An objection is an answer. Getting none is the tool's failure.
	result.IsError = !ran.Gate.Clears() && ran.Reason != resolve.ReasonObjection
	return result, err
}

// progress tells a client that asked for it when each run starts and ends.
func (c call) progress(ctx context.Context) func(dispatch.Event) {
	token, count := c.Params.GetProgressToken(), 0.0
	if token == nil {
		return nil
	}
	return func(e dispatch.Event) {
		var message string
		switch e.Type {
		case dispatch.EventStarted:
			message = fmt.Sprintf("%s started", e.Route)
		case dispatch.EventEnded:
			message = fmt.Sprintf("%s ended: %s", e.Route, e.Attempt.Outcome)
		default:
			return
		}
		count++
		// A client that has gone cancels the call.
		_ = c.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: message})
	}
}
