package preset_test

import (
	"fmt"
	"log"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/preset"
)

// A preset can serve as a program's own defaults, below the user's files.
func ExamplePreset_Settings() {
	cfg, err := agentsmode.New(agentsmode.HostClaude,
		agentsmode.Layer{Rank: agentsmode.RankProgram, Settings: preset.PowerMode.Settings(agentsmode.HostClaude)},
		agentsmode.Layer{Rank: agentsmode.RankLocal, Data: []byte("mcpMode: auto")})
	if err != nil {
		log.Fatal(err)
	}
	s := cfg.Settings()
	fmt.Println(s.ExternalPriorityProfile, s.ExternalOpinionCounts[agentsmode.LaneSecurityReview], s.MCPMode)
	// Output: quality-first 2 auto
}
