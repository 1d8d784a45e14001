package mcpserver

import (
	"context"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/review"
)

type showInput struct {
	inFolder
	Key string `json:"key,omitempty" jsonschema:"one dotted key, such as externalOpinionCounts.review.security; all if absent"`
}

func (s Server) show(_ context.Context, c call, in showInput) (reply, error) {
	d, err := c.cfg.Describe(in.Key)
	d.Leaves = nil // the JSON has them as values and sources
	return reply{json: d}, err
}

type resolveInput struct {
	inFolder
	request
}

// request has the fields of [resolve.Request], with words for a model to read.
type request struct {
	Lane       agentsmode.Lane     `json:"lane,omitempty" jsonschema:"a lane, such as review.security"`
	Role       string              `json:"role,omitempty" jsonschema:"a role, such as qa-engineer"`
	Provider   agentsmode.Provider `json:"provider,omitempty" jsonschema:"one provider to use instead of the profile's order"`
	Placement  resolve.Placement   `json:"placement,omitempty" jsonschema:"external or internal, if the user asked for one"`
	Opinions   int                 `json:"opinions,omitempty" jsonschema:"how many opinions are wanted, instead of the lane's count"`
	Author     agentsmode.Vendor   `json:"author,omitempty" jsonschema:"the vendor that wrote the work; its providers go to the back of the order"`
	SlotsFull  bool                `json:"slotsFull,omitempty" jsonschema:"you can start no more helpers of your own"`
	Standalone bool                `json:"standalone,omitempty" jsonschema:"the caller is no agent, so the host's own provider may serve"`
	Task       string              `json:"task,omitempty" jsonschema:"the task in words, for routing by its tier"`
	Tier       agentsmode.Tier     `json:"tier,omitempty" jsonschema:"COMPLEX, MID or ROUTINE, instead of classifying the task"`
	ByTier     bool                `json:"byTier,omitempty" jsonschema:"let the tier router alone pick the provider of a worker lane"`
	Agent      string              `json:"agent,omitempty" jsonschema:"the agent whose reasoning effort applies"`
	Effort     agentsmode.Effort   `json:"effort,omitempty" jsonschema:"low, medium, high, xhigh or max"`
	Model      string              `json:"model,omitempty" jsonschema:"the model for the named provider or the first route, if one opinion is wanted"`
}

type laneTable struct {
	Lanes []resolve.Decision `json:"lanes"`
}

func (s Server) resolve(_ context.Context, c call, in resolveInput) (reply, error) {
	req := resolve.Request(in.request)
	facts, warnings := dispatch.Gather(c.cfg, dispatch.GatherOptions{AssumeAvailable: true}, req)
	notes := append(c.cfg.Warnings(), warnings...).Text()
	if req.Lane == "" && req.Role == "" {
		lanes, err := resolve.Table(c.cfg, req, facts)
		return reply{json: laneTable{lanes}, prose: []string{notes}}, err
	}
	d, err := resolve.Decide(c.cfg, req, facts)
	return reply{json: d, prose: []string{d.Explain(), notes}}, err
}

func (s Server) brief(ctx context.Context, c call, _ inFolder) (reply, error) {
	brief, warnings, err := review.Brief(ctx, c.cfg, resolve.Request{})
	return reply{prose: []string{brief, warnings.Text()}}, err
}
