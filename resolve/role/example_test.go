package role_test

import (
	"fmt"
	"log"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/role"
)

func ExampleFind() {
	r, err := role.Find("$Security-Reviewer")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Name, r.Family, r.Lane)
	fmt.Println(r.Takes(agentsmode.LanePrePRReview), r.Takes(agentsmode.LaneUIImplementation))
	// Output:
	// security-reviewer reviewer review.security
	// true false
}

func ExampleRole_Allows() {
	historian := role.Role{Name: "historian", Family: role.FamilyWorker, Tools: []role.Tool{"Read", "Bash(git log:*)"}}
	fmt.Println(historian.Allows("Bash(git log -3)"), historian.Allows("Bash(git push)"), historian.Writes())
	// Output: true false false
}
