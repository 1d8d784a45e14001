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
