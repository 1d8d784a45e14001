package effort_test

import (
	"fmt"
	"log"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/effort"
)

func ExampleResolve() {
	cfg, err := agentsmode.New(agentsmode.HostClaude, agentsmode.Layer{Settings: agentsmode.Settings{
		AgentReasoningEffortOverrides: map[string]agentsmode.Effort{"scribe": agentsmode.EffortLow},
	}})
	if err != nil {
		log.Fatal(err)
	}
	team := effort.Team{Agents: []effort.Agent{{Name: "tester", Effort: agentsmode.EffortMax, Model: "gpt-5.2"}}}
	for _, agent := range []string{"scribe", "tester"} {
		r := effort.Resolve(cfg, effort.Query{Agent: agent, Team: team})
		fmt.Printf("%s gets %s; its %s asks for %s\n", agent, r.Effort, r.Source, r.Requested)
	}
	// Output:
	// scribe gets low; its override asks for low
	// tester gets high; its charter asks for max
}

func ExampleTable_Clamp() {
	models := effort.BuiltinTable()
	models["in-house"] = []agentsmode.Effort{agentsmode.EffortLow, agentsmode.EffortHigh}
	fmt.Println(models.Clamp("in-house", agentsmode.EffortMedium), models.Clamp("gpt-5.5", agentsmode.EffortMax))
	// Output: low xhigh
}
