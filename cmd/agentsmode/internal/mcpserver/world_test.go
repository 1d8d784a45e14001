package mcpserver_test

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/cmd/agentsmode/internal/mcpserver"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
)

// world is a git project, scripted providers, and a client of a server in this process.
type world struct {
	*dispatchtest.Project
	*dispatchtest.Providers
	t       *testing.T
	session *mcp.ClientSession
}

func newWorld(t *testing.T, layers ...agentsmode.Layer) *world {
	project := dispatchtest.NewProject(t, agentsmode.HostClaude, layers...)
	w := &world{Project: project, Providers: dispatchtest.New(t, project.Config), t: t}
	w.connect(true)
	return w
}

// connect starts a new server.
func (w *world) connect(allowRun bool) {
	server := mcpserver.Server{Options: w.Project.Options, AllowRun: allowRun, Provider: w.Providers.Options().Provider}
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	served := make(chan error)
	go func() { served <- server.Serve(context.Background(), serverIn, serverOut) }()
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	session, err := client.Connect(w.t.Context(), &mcp.IOTransport{Reader: clientIn, Writer: clientOut}, nil)
	if err != nil {
		w.t.Fatal(err)
	}
	w.session = session
	w.t.Cleanup(func() {
		_ = session.Close()
		<-served
	})
}

// expect calls a tool, and looks for each wanted text in its structured content, which is all that some hosts show.
func (w *world) expect(tool, args string, isError bool, wanted ...string) *mcp.CallToolResult {
	w.t.Helper()
	result, err := w.session.CallTool(w.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	if err != nil {
		w.t.Fatalf("%s %s: %v", tool, args, err)
	}
	structured, _ := json.Marshal(result.StructuredContent)
	if result.IsError != isError {
		w.t.Errorf("%s %s: isError is %v:\n%s", tool, args, result.IsError, structured)
	}
	for _, want := range wanted {
		if !strings.Contains(string(structured), want) {
			w.t.Errorf("%s %s lacks %s:\n%s", tool, args, want, structured)
		}
	}
	return result
}

func (w *world) expectJobs(n int) {
	w.t.Helper()
	if got := len(w.Jobs()); got != n {
		w.t.Errorf("the providers have had %d jobs, want %d", got, n)
	}
}
