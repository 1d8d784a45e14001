package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/invopop/jsonschema"

	"github.com/agentsmode/agents-mode/internal/contract"
)

func TestCheckedInFilesAreCurrent(t *testing.T) {
	for _, out := range outputs {
		want, err := out.content()
		if err != nil {
			t.Fatalf("%s: %v", out.path, err)
		}
		got, err := os.ReadFile(filepath.Join("../../..", out.path))
		if err != nil {
			t.Error(err)
		}
		if diff := cmp.Diff(string(got), string(want)); diff != "" {
			t.Errorf("%s is stale; run `go generate ./...` (-checked in +generated):\n%s", out.path, diff)
		}
	}
}

func TestAStructThatStraysFromTheContractIsRefused(t *testing.T) {
	type settings struct {
		Mode string `json:"mode"`
	}
	for want, keys := range map[string][]contract.Key{
		"the contract has": {{Name: "mode"}, {Name: "other"}},
		"does not fit":     {{Name: "mode", Shape: contract.Shape{Kind: contract.Args}}},
	} {
		reflected := (&jsonschema.Reflector{DoNotReference: true}).Reflect(settings{})
		if err := (enricher{}).fields(reflected, keys); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
