package agentsmode_test

import (
	"fmt"
	"log"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

func Example() {
	cfg, err := agentsmode.New(agentsmode.HostClaude,
		agentsmode.Layer{Rank: agentsmode.RankGlobal, Path: "home.yaml", Data: []byte("delegationMode: auto\nmcpMode: force\n")},
		agentsmode.Layer{Rank: agentsmode.RankLocal, Path: "project.yaml", Data: []byte("delegationMode: force\n")},
	)
	if err != nil {
		log.Fatal(err)
	}
	origin := cfg.Origin("delegationMode")
	fmt.Println(cfg.Settings().DelegationMode, "from", origin.Place())
	for _, lower := range origin.Shadows {
		fmt.Println("over", lower.Value, "from", lower.Place())
	}
	// Output:
	// force from project.yaml:1
	// over auto from home.yaml:1
	// over manual from defaults
}

func ExampleLoad() {
	cfg, err := agentsmode.Load(agentsmode.Options{Host: agentsmode.HostCodex})
	if err != nil {
		log.Fatal(diag.From(err).Text())
	}
	fmt.Print(cfg.Warnings().Text())
	fmt.Println(cfg.Settings().ExternalPriorityProfile)
}

func ExampleSettings_Set() {
	var s agentsmode.Settings
	fmt.Println(s.Set("externalOpinionCounts.review.security", "2"), s.ExternalOpinionCounts)
	fmt.Println(s.Set("mcpMode", "forse"))
	// Output:
	// <nil> map[review.security:2]
	// "forse" is not a valid mcpMode; did you mean "force"? Otherwise use one of: auto, force
}

func ExampleConfig_Unknown() {
	cfg, err := agentsmode.New(agentsmode.HostClaude, agentsmode.Layer{Data: []byte("myTool:\n  retries: 3\n")})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", cfg.Unknown()["myTool"])
	// Output: {"retries":3}
}
