// Package mcpserver offers the policy, and optionally dispatch, as MCP tools.
package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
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
	s.addTools(server)
	err := server.Run(ctx, lineTransport(ctx, in, out))
	if errors.Is(err, io.EOF) || ctx.Err() != nil {
		return nil
	}
	return err
}

func (s Server) addTools(server *mcp.Server) {
	yes, no := true, false
	readOnly := &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: &no}
	box := toolbox{s, server, newCalls()}
	addTool(box, s.show, &mcp.Tool{
		Name: "show", Title: "Show the settings", Annotations: readOnly,
		Description:  "The effective agents-mode settings, with the file and line of each.",
		OutputSchema: outputSchema(shapeOf[agentsmode.Description]()),
	})
	addTool(box, s.resolve, &mcp.Tool{
		Name: "resolve", Title: "Say who does the work", Annotations: readOnly,
		Description: "Who serves a lane or a role, on which model, and why. With neither, every lane. " +
			"Do not run the routes of a blocked decision.",
		OutputSchema: outputSchema(shapeOf[resolve.Decision](), shapeOf[laneTable]()),
	})
	addTool(box, s.brief, &mcp.Tool{
		Name: "brief", Title: "Read the policy", Annotations: readOnly,
		Description: "The whole policy as a page of instructions.",
	})
	reviewed := outputSchema(shapeOf[reviewOutput]())
	addTool(box, s.reviewCheck, &mcp.Tool{
		Name: "review_check", Title: "Check that the change has passed", Annotations: readOnly,
		Description: "Whether this very change has passed the reviews that the policy asks for, and what is missing or open. " +
			"It starts no agent.",
		OutputSchema: reviewed,
	})
	if !s.AllowRun {
		return
	}
	addTool(box, s.review, &mcp.Tool{
		Name: "review", Title: "Have the change reviewed",
		Annotations: &mcp.ToolAnnotations{DestructiveHint: &no, IdempotentHint: true, OpenWorldHint: &yes},
		Description: "Get the branch the reviews that the policy asks for, from external agents, and return the gate and the findings. " +
			"Before a push, commit and set committed. It changes no file of the project. " + afterTimeOut,
		OutputSchema: reviewed,
	})
	addTool(box, s.reviewDispute, &mcp.Tool{
		Name: "review_dispute", Title: "Dispute a finding",
		Annotations: &mcp.ToolAnnotations{DestructiveHint: &no, IdempotentHint: true, OpenWorldHint: &yes},
		Description: "Argue against a finding of the last review, with the same arguments as that had. " +
			"Each reviewer who raised it withdraws it or reports it again. Returns the gate that follows.",
		OutputSchema: reviewed,
	})
	addTool(box, s.run, &mcp.Tool{
		Name: "coding_agent_run", Title: "Run an external agent",
		Annotations: &mcp.ToolAnnotations{DestructiveHint: &yes, OpenWorldHint: &yes},
		Description: "Have an external coding agent do a task or a review, and return its answer and the gate. " +
			"With no role or lane, the task's tier picks the agent, which may change files. " + afterTimeOut,
		OutputSchema: outputSchema(shapeOf[dispatch.Result]()),
	})
}

const afterTimeOut = "After a time-out, repeat the call with the same arguments: what had finished is reused."

// toolbox is what the tools of one session share.
type toolbox struct {
	Server
	sdk   *mcp.Server
	calls *calls
}

// call is one use of a tool, with the config as it is now.
type call struct {
	*mcp.CallToolRequest
	cfg      *agentsmode.Config
	progress *progress
	calls    *calls
}

// failure is the structured content of a call that could not be answered.
type failure struct {
	Diagnostics diag.List `json:"diagnostics"`
}

// reply is what a tool has to say.
type reply struct {
	json   any // the structured content, if it has any
	prose  []string
	failed bool
}

// addTool adds a tool that loads the files afresh, reports its progress, and turns each error into a tool error.
func addTool[In input](box toolbox, handle func(context.Context, call, In) (reply, error), tool *mcp.Tool) {
	// With an output type of any, the SDK leaves the result as it is.
	mcp.AddTool(box.sdk, tool, func(ctx context.Context, req *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		meter := startProgress(ctx, req)
		defer meter.stop()
		var r reply
		cfg, err := box.load(req, in.folder())
		if err == nil {
			r, err = handle(ctx, call{req, cfg, meter, box.calls}, in)
		}
		if err != nil {
			problems := diag.From(err)
			r = reply{json: failure{problems}, prose: []string{problems.Text()}, failed: true}
		}
		result, err := r.result()
		return result, nil, err
	})
}

// load takes the client for the host, unless one is named: not every host marks its MCP servers' environment.
func (s Server) load(req *mcp.CallToolRequest, folder string) (*agentsmode.Config, error) {
	opts := s.Options
	at, _ := agentsmode.Locate(opts) // an error here is Load's too
	if host := clientHost(req); host != "" && at.HostChoice.Standalone() {
		opts.Host = host
	}
	if folder == "" {
		return agentsmode.Load(opts)
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(at.Project, folder)
	}
	info, err := os.Stat(folder)
	if err != nil || !info.IsDir() {
		return nil, fault.BadRequest("there is no such folder", "give a whole path, or one from the project's root").At(folder, 0)
	}
	opts.Dir, opts.Project = folder, ""
	return agentsmode.Load(opts)
}

// clientHost returns the host that the client says it is, or "".
func clientHost(req *mcp.CallToolRequest) agentsmode.Host {
	client := req.ClientInfo()
	for _, host := range agentsmode.Hosts() {
		if client != nil && strings.HasPrefix(client.Name, string(host)+"-") {
			return host
		}
	}
	return ""
}

// result gives the structured content as the first text too, for clients that read only text.
func (r reply) result() (*mcp.CallToolResult, error) {
	result := &mcp.CallToolResult{IsError: r.failed}
	if r.json != nil {
		data, err := json.Marshal(r.json)
		if err != nil {
			return nil, err
		}
		result.StructuredContent = json.RawMessage(data)
		r.prose = slices.Insert(r.prose, 0, string(data))
	}
	for _, text := range r.prose {
		if text != "" {
			result.Content = append(result.Content, &mcp.TextContent{Text: text})
		}
	}
	return result, nil
}
