package ledger_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/agentsmode/agents-mode/resolve/ledger"
)

func Example() {
	dir, err := os.MkdirTemp("", "login")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	_, err = ledger.Append(context.Background(), dir, ledger.Event{
		Role: "qa", Scope: []string{"src/login"}, ExecutionRole: ledger.ExecutionInternal,
		Status: ledger.StateRevise, Gate: ledger.GateRevise,
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	report, err := ledger.Check(dir)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println("may close:", report.OK)
	for _, d := range report.Diagnostics {
		fmt.Printf("line %d: %s\n", d.Line, d.Message)
	}
	// Output:
	// may close: false
	// line 1: the REVISE of qa on src/login stands
}
