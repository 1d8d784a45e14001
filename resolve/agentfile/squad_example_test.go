package agentfile_test

import (
	"context"
	"fmt"
	"os"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
	"github.com/agentsmode/agents-mode/resolve/effort"
)

func ExampleReadTeam() {
	team, warnings := agentfile.ReadTeam("testdata/squad", "Tester")
	r := effort.Resolve(nil, effort.Query{Agent: "Tester", Team: team})
	fmt.Println(r.Requested, "becomes", r.Effort, "on", r.Model, "with", len(warnings), "warnings")
	// Output: xhigh becomes high on gpt-5.2 with 0 warnings
}

func ExampleSetEffort() {
	project, err := os.MkdirTemp("", "project")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(project) }()

	edit, err := agentfile.SetEffort(context.Background(), agentsmode.Location{Project: project}, "tester", agentsmode.EffortMax)
	if err != nil {
		panic(err)
	}
	data, _ := os.ReadFile(edit.Path)
	fmt.Print(string(data))
	// Output:
	// {
	//   "version": 1,
	//   "agentReasoningEffortOverrides": {
	//     "tester": "xhigh"
	//   }
	// }
}
