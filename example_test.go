package agentsmodedoc_test

import (
	"fmt"
	"log"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
)

// Load a policy, and ask who reviews for security. Without NoFiles, Load reads the project's and the user's files.
func Example() {
	policy := agentsmode.Layer{Data: []byte("externalRequirements: {review.security: {vendors: 2}}")}
	cfg, err := agentsmode.Load(agentsmode.Options{NoFiles: true, Env: []string{}, Layers: []agentsmode.Layer{policy}})
	if err != nil {
		log.Fatal(err)
	}
	d, err := resolve.Decide(cfg, resolve.Request{Lane: "review.security"}, resolve.Facts{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(d.Summary())
	// Output: review.security: external, served by claude and codex
}
