package diag_test

import (
	"errors"
	"fmt"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

func Example() {
	_, err := agentsmode.New(agentsmode.HostClaude, agentsmode.Layer{Path: "team.yaml", Data: []byte("mcpMode: forse\n")})
	fmt.Println(errors.Is(err, diag.CodeInvalidValue))
	fmt.Print(diag.From(err).Text())
	// Output:
	// true
	// team.yaml:1:10: error: "forse" is not a valid mcpMode [invalid-value]
	//   mcpMode: forse
	//            ^
	//   remedy: did you mean "force"? Otherwise use one of: auto, force
}

func ExamplePrintable() {
	fmt.Println(diag.Printable("café\n\x1b[2J\u202e\xff"))
	// Output: café\n\x1b[2J\u202e\xff
}
