package doctor_test

import (
	"context"
	"fmt"
	"log"
	"path/filepath"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/doctor"
)

func ExampleCheck() {
	ctx := context.Background()
	opts := agentsmode.Options{
		Host:     agentsmode.HostClaude,
		Project:  filepath.Join("testdata", "project"),
		Env:      []string{}, // no home folder, and no PATH to find a provider on
		Override: agentsmode.Settings{DelegationMode: "manual"},
	}
	report, err := doctor.Check(ctx, doctor.Options{Options: opts})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("ok:", report.OK)
	for _, d := range report.Diagnostics {
		if d.Code == diag.CodeMasked {
			fmt.Println(d.Message)
		}
	}
	// Output:
	// ok: false
	// delegationMode: force is masked by manual from override
}
