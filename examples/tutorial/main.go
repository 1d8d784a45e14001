// Tutorial prints who reviews a change to auth/login.go, by the policy of the current project.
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
	for _, required := range resolve.RequiredLanes(cfg, []string{"auth/login.go"}) {
		d, err := resolve.Decide(cfg, resolve.Request{Lane: required.Lane}, resolve.Facts{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(d.Summary())
	}
}
