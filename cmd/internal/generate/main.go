// Command generate writes the checked-in files that derive from the contract
// and the typed structs. Run it with "go generate ./...".
package main

//go:generate go run . -root ../../..

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/normalize"
)

// outputs lists the generated files, by their path from the module's root.
var outputs = []struct {
	path    string
	content func() ([]byte, error)
}{
	{"agentsmode/schema/agents-mode.schema.json", settingsSchema},
	{"agentsmode/schema/service-declaration.schema.json", declarationSchema},
	{"agentsmode/schema/service-packet.schema.json", packetSchema},
	{"agentsmode/schema/service-result.schema.json", resultSchema},
	{"docs/agents-mode.yaml", exemplar},
	{"docs/reference.md", reference},
}

func main() {
	root := flag.String("root", ".", "the module's root `dir`")
	flag.Parse()
	if err := generate(*root); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func generate(root string) error {
	for _, out := range outputs {
		content, err := out.content()
		if err != nil {
			return fmt.Errorf("%s: %w", out.path, err)
		}
		if err := os.WriteFile(filepath.Join(root, out.path), content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// exemplar fills an empty file for Codex, the one host that has every key.
func exemplar() ([]byte, error) {
	out, _, err := normalize.Source(nil, normalize.Options{Host: agentsmode.HostCodex})
	return out, err
}
