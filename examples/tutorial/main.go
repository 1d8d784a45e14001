// Tutorial prints who does a security review, by the policy of the current project.
package main

import (
	"fmt"
	"log"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
)

func main() {
	cfg, err := agentsmode.Load(agentsmode.Options{})
	if err != nil {
		log.Fatal(err)
	}
	d, err := resolve.Decide(cfg, resolve.Request{Lane: "review.security"}, resolve.Facts{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(d.Summary()) // review.security: external, served by claude
}
