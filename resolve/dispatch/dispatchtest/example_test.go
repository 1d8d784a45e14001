package dispatchtest_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// Codex is down, so the standby steps in, and objects.
func Example() {
	t := exampleT{} // in a test, this is your *testing.T
	cfg := agentsmodetest.Config(t, agentsmode.HostClaude)
	agents := dispatchtest.New(t, cfg)
	agents.Script(dispatchtest.Match{Candidate: "codex"}, dispatchtest.Reply{Outcome: provider.OutcomeFailed})
	agents.Script(dispatchtest.Match{Candidate: "reserve"}, dispatchtest.Revise("The token is logged."))

	request := resolve.Request{Role: "security-reviewer", Task: "Review login.go."}
	result, err := dispatch.Do(context.Background(), cfg, request, dispatch.Task{}, agents.Options())
	if err != nil {
		log.Fatal(err)
	}
	for _, job := range agents.Jobs() {
		fmt.Println(job.Route.Candidate, job.Lane)
	}
	fmt.Println(result.Gate)
	// Output:
	// codex review.security
	// reserve review.security
	// REVISE
}

// exampleT stands for the test that an example does not have.
type exampleT struct{ testing.TB }

func (exampleT) Helper()                           {}
func (exampleT) Cleanup(func())                    {}
func (exampleT) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }
