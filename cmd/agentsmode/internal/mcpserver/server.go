// Package mcpserver offers the policy, and optionally dispatch, as MCP tools.
package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// Server is what the tools need.
type Server struct {
	Version string
	Options agentsmode.Options

	// AllowRun adds the tools that start providers. Adapter is that of the fixed router.
	AllowRun bool
	Adapter  agentsmode.Provider
	Provider provider.Options
}

// Serve answers one client until its input ends or ctx does.
func (s Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "agentsmode", Version: s.Version}, &mcp.ServerOptions{
		Instructions: "This project has a policy for delegating agent work. Call brief once to learn it, and resolve before you hand work to a specialist or a reviewer.",
	})
	readOnly := &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(bool)}
	addTool(server, s, s.show, &mcp.Tool{Name: "show", Annotations: readOnly,
		Description: "The effective agents-mode settings, with the file and line of each."})
	addTool(server, s, s.resolve, &mcp.Tool{Name: "resolve", Annotations: readOnly,
		Description: "Who serves a lane or a role, on which model, and why. With neither, every lane. Do not run the routes of a blocked decision."})
	addTool(server, s, s.brief, &mcp.Tool{Name: "brief", Annotations: readOnly,
		Description: "The whole policy as a page of instructions."})
	addTool(server, s, s.reviewCheck, &mcp.Tool{Name: "review_check", Annotations: readOnly,
		Description: "Whether this very change has passed the reviews that the policy asks for, and what is missing or open. It starts no agent."})
	if s.AllowRun {
		addTool(server, s, s.review, &mcp.Tool{Name: "review",
			Description: "Get the branch the reviews that the policy asks for, from external agents, and return the gate and the findings. " +
				"Before a push, commit and set committed. It changes no file of the project. After a time-out, repeat the call: what had finished is reused."})
		addTool(server, s, s.run, &mcp.Tool{Name: "coding_agent_run",
			Description: "Have an external coding agent do a task or a review, and return its answer and the gate. " +
				"With no role or lane, the task's tier picks the agent, which may change files."})
	}
	err := server.Run(ctx, lineTransport(ctx, in, out))
	if errors.Is(err, io.EOF) || ctx.Err() != nil {
		return nil
	}
	return err
}

// call is one use of a tool, with the config as it is now.
type call struct {
	*mcp.CallToolRequest
	cfg *agentsmode.Config
}

// addTool adds a tool that loads the files afresh, and turns each error into a tool error.
func addTool[In any](server *mcp.Server, s Server, handle func(context.Context, call, In) (*mcp.CallToolResult, error), tool *mcp.Tool) {
	// The SDK takes an output type of any to mean that there is no output schema.
	mcp.AddTool(server, tool, func(ctx context.Context, req *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		var result *mcp.CallToolResult
		cfg, err := s.load(req)
		if err == nil {
			result, err = handle(ctx, call{req, cfg}, in)
		}
		if err != nil {
			problems := diag.From(err)
			result, err = respond(struct {
				Diagnostics diag.List `json:"diagnostics"`
			}{problems}, problems.Text())
			result.IsError = true
		}
		return result, nil, err
	})
}

// load takes the client for the host, unless one is named: not every host marks its MCP servers' environment.
func (s Server) load(req *mcp.CallToolRequest) (*agentsmode.Config, error) {
	opts := s.Options
	at, _ := agentsmode.Locate(opts) // an error here is Load's too
	if hello := req.Session.InitializeParams(); at.HostChoice.Standalone() && hello != nil && hello.ClientInfo != nil {
		for _, host := range agentsmode.Hosts() {
			if strings.HasPrefix(hello.ClientInfo.Name, string(host)+"-") {
				opts.Host = host
			}
		}
	}
	return agentsmode.Load(opts)
}

// respond returns value as structured content. The first text is its JSON, for clients that read only text.
func respond[T any](value T, prose ...string) (*mcp.CallToolResult, error) {
	data, err := json.Marshal(value)
	result := &mcp.CallToolResult{StructuredContent: json.RawMessage(data)}
	for _, text := range append([]string{string(data)}, prose...) {
		if text != "" {
			result.Content = append(result.Content, &mcp.TextContent{Text: text})
		}
	}
	return result, err
}
