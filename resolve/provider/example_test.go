package provider_test

import (
	"fmt"
	"log"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func ExamplePrepare() {
	cfg, err := agentsmode.New(agentsmode.HostClaude, agentsmode.Layer{Data: []byte("externalModelMode: pinned-top-pro")})
	if err != nil {
		log.Fatal(err)
	}
	d, err := resolve.Decide(cfg, resolve.Request{Lane: agentsmode.LaneSecurityReview}, resolve.Facts{})
	if err != nil {
		log.Fatal(err)
	}
	command, err := provider.Prepare(cfg, provider.Job{Route: d.Routes[0], Prompt: "Review this."}, provider.Options{Env: []string{}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(command.Argv[:2], command.Argv[len(command.Argv)-5:])
	// Output: [codex exec] [--model gpt-5.5 -c model_reasoning_effort="xhigh" -]
}

func ExampleParseVerdict() {
	fmt.Println(provider.ParseVerdict("The token is logged.\n\n**Gate:** revise"))
	// Output: REVISE
}
