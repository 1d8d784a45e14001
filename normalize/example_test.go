package normalize_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/normalize"
)

func ExampleSource() {
	src := "ticket: OPS-7\nmcp_mode: Force # the audit needs it\n"
	out, _, err := normalize.Source([]byte(src), normalize.Options{Sparse: true})
	if err != nil {
		panic(err)
	}
	fmt.Print(string(out))
	// Output:
	// # the audit needs it
	// mcpMode: force  # allowed: auto | force; default: auto
	// ticket: OPS-7
}

func ExampleSetSource() {
	src := "myTool:\n  limits:\n    maxRounds: 3 # agreed with the tenant\n"
	out, _, err := normalize.SetSource([]byte(src), "myTool.limits.maxRounds", "5", normalize.Options{Sparse: true})
	if err != nil {
		panic(err)
	}
	fmt.Print(string(out))
	// Output:
	// myTool:
	//   limits:
	//     maxRounds: 5 # agreed with the tenant
}

func ExampleRender() {
	out, err := normalize.Render(agentsmode.Settings{MCPMode: agentsmode.ModeForce}, normalize.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Print(string(out))
	// Output:
	// # agents-mode: sparse
	// mcpMode: force  # allowed: auto | force; default: auto
}

func ExampleSet() {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(home) }()

	report, err := normalize.Set(context.Background(), "mcpMode", "force", normalize.EditOptions{
		Options: agentsmode.Options{Host: agentsmode.HostClaude, Home: home, Dir: home, Env: []string{}},
		Scope:   normalize.ScopeGlobal,
	})
	if err != nil {
		panic(err)
	}
	fmt.Print(string(report.After))
	// Output:
	// # agents-mode: sparse
	// mcpMode: force  # allowed: auto | force; default: auto
}

func ExampleLoad() {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	if err := os.WriteFile(filepath.Join(home, ".agents-mode.yaml"), []byte("mcp_mode: Force\n"), 0o600); err != nil {
		panic(err)
	}

	opts := agentsmode.Options{Host: agentsmode.HostClaude, Home: home, Dir: home, Env: []string{}}
	for range 2 {
		cfg, reports, err := normalize.Load(context.Background(), opts)
		if err != nil {
			panic(err)
		}
		fmt.Println(cfg.Settings().MCPMode, "- files tidied:", len(reports))
	}
	// Output:
	// force - files tidied: 1
	// force - files tidied: 0
}
