package resolve_test

import (
	"fmt"
	"log"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
)

// The project's file pins Codex to its top model.
func Example_load() {
	dir, home := "testdata/project", "testdata/home"
	cfg, err := agentsmode.Load(agentsmode.Options{Host: agentsmode.HostClaude, Project: dir, Home: home})
	if err != nil {
		log.Fatal(err) // every error of every file, each with its line and a remedy
	}
	d, err := resolve.Decide(cfg, resolve.Request{Lane: "review.security"}, resolve.Facts{})
	if err != nil {
		log.Fatal(err) // a blocked decision is an answer, and no error
	}
	fmt.Println(d.Status, d.Routes)
	fmt.Println(d.Gate([]resolve.Opinion{{Candidate: "codex", Verdict: resolve.VerdictPass}}).Verdict)
	// Output:
	// external [codex (gpt-5.5, xhigh)]
	// PASS
}
