package mcpserver_test

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/santhosh-tekuri/jsonschema/v6"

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
	// client is its name, and revision that of its protocol, or empty for the latest.
	client, revision string
	// onProgress is called on the client's goroutine.
	onProgress func(*mcp.ProgressNotificationParams)
}

func newWorld(t *testing.T, layers ...agentsmode.Layer) *world {
	project := dispatchtest.NewProject(t, agentsmode.HostClaude, layers...)
	w := &world{Project: project, Providers: dispatchtest.New(t, project.Config), t: t, client: "codex-mcp-client"}
	w.connect(true)
	return w
}

// serve starts a new server, and returns the client's ends of its streams.
func (w *world) serve(allowRun bool) (io.ReadCloser, io.WriteCloser) {
	server := mcpserver.Server{Options: w.Project.Options, AllowRun: allowRun, Provider: w.Providers.Options().Provider}
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	served := make(chan struct{})
	go func() {
		defer close(served)
		_ = server.Serve(context.Background(), serverIn, serverOut) // it ends on a closed pipe
	}()
	w.t.Cleanup(func() {
		_ = clientOut.Close()
		_ = clientIn.Close()
		<-served
		_ = serverOut.Close()
	})
	return clientIn, clientOut
}

func (w *world) connect(allowRun bool) {
	clientIn, clientOut := w.serve(allowRun)
	client := mcp.NewClient(&mcp.Implementation{Name: w.client, Version: "1"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) { w.onProgress(req.Params) },
	})
	session, err := client.Connect(w.t.Context(), &mcp.IOTransport{Reader: clientIn, Writer: clientOut},
		&mcp.ClientSessionOptions{ProtocolVersion: w.revision})
	if err != nil {
		w.t.Fatal(err)
	}
	w.session = session
	w.t.Cleanup(func() { _ = session.Close() })
}

// checkSchema holds a result to the output schema of its tool, as a strict client does, even if it is an error.
func (w *world) checkSchema(name string, result *mcp.CallToolResult) {
	w.t.Helper()
	for tool, err := range w.session.Tools(w.t.Context(), nil) {
		if err != nil {
			w.t.Fatal(err)
		}
		if tool.Name != name || tool.OutputSchema == nil {
			continue
		}
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource("urn:output", tool.OutputSchema); err != nil {
			w.t.Fatal(err)
		}
		schema := compiler.MustCompile("urn:output")
		if err := schema.Validate(result.StructuredContent); err != nil {
			w.t.Errorf("%s: %v", name, err)
		}
		if schema.Validate(map[string]any{"gate": 7}) == nil {
			w.t.Errorf("the schema of %s allows anything", name)
		}
	}
}

// giveUp makes a call, and cancels it after a while.
func (w *world) giveUp(tool, args string, after time.Duration) {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), after)
	defer cancel()
	if _, err := w.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)}); err == nil {
		w.t.Fatalf("%s %s ended in time", tool, args)
	}
	synctest.Wait()
}

// expect calls a tool, and looks for each wanted text in its structured content, which is all that some hosts show.
func (w *world) expect(tool, args string, isError bool, wanted ...string) *mcp.CallToolResult {
	w.t.Helper()
	result, err := w.session.CallTool(w.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	if err != nil {
		w.t.Fatalf("%s %s: %v", tool, args, err)
	}
	w.checkSchema(tool, result)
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

func policy(text string) agentsmode.Layer {
	return agentsmode.Layer{Rank: agentsmode.RankSharedProject, Data: []byte(text)}
}
