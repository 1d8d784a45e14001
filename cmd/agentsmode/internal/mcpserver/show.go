package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type showInput struct {
	Key string `json:"key,omitempty" jsonschema:"one dotted key, such as externalOpinionCounts.review.security; all if absent"`
}

func (s Server) show(_ context.Context, c call, in showInput) (*mcp.CallToolResult, error) {
	d, err := c.cfg.Describe(in.Key)
	if err != nil {
		return nil, err
	}
	d.Leaves = nil // the JSON has them as values and sources
	return respond(d)
}
