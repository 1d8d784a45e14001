package agentsmodetest_test

import (
	"fmt"
	"log"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/resolve"
)

// Two configs that say the same thing in different files give equal decisions.
// In a test, [agentsmodetest.Config] takes the place of New and its error.
func Example() {
	decide := func(layer agentsmode.Layer) resolve.Decision {
		cfg, err := agentsmode.New(agentsmode.HostClaude, layer)
		if err != nil {
			log.Fatal(err)
		}
		d, err := resolve.Decide(cfg, resolve.Request{Role: "qa-engineer"}, resolve.Facts{})
		if err != nil {
			log.Fatal(err)
		}
		return d
	}
	local := decide(agentsmodetest.Local("preferExternalReviewer: true"))
	global := decide(agentsmodetest.Global("preferExternalReviewer: true"))
	off := decide(agentsmodetest.Local("preferExternalReviewer: false"))
	fmt.Println(global.Status, agentsmodetest.Diff(local, global) == "")
	fmt.Println(off.Status, agentsmodetest.Diff(local, off) == "")
	// Output:
	// external true
	// internal false
}
