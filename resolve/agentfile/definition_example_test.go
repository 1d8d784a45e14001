package agentfile_test

import (
	"fmt"
	"log"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
)

func ExampleReadDefinitions() {
	cfg, err := agentsmode.Load(agentsmode.Options{Host: agentsmode.HostClaude, Project: "testdata/roles", Env: []string{}})
	if err != nil {
		log.Fatal(err)
	}
	facts := resolve.Facts{Roles: agentfile.ReadDefinitions(cfg).Roles()}
	d, err := resolve.Decide(cfg, resolve.Request{Role: "historian", Provider: agentsmode.ProviderCodex}, facts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(d.Lane, d.Routes[0].ReadOnly, d.Effort.Requested)
	// Output: advisory.repo-understanding true low
}
