package normalize_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/normalize"
)

// v1.yaml is a file with every key, as the first release writes it. Never change it, or v1.json.
func TestAFileOfTheFirstReleaseOpensWhole(t *testing.T) {
	src, _ := os.ReadFile("testdata/frozen/v1.yaml")
	values, _ := os.ReadFile("testdata/frozen/v1.json")
	var want agentsmode.Settings
	if err := json.Unmarshal(values, &want); err != nil {
		t.Fatal(err)
	}
	out, _, err := normalize.Source(src, normalize.Options{Host: agentsmode.HostCodex})
	if err != nil {
		t.Fatal(err)
	}
	for _, data := range [][]byte{src, out} {
		cfg, err := agentsmode.New(agentsmode.HostCodex, agentsmode.Layer{Data: data})
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, cfg.Settings()); diff != "" || string(cfg.Unknown()["team"]) != `"payments"` {
			t.Errorf("%s\nunknown: %s", diff, cfg.Unknown())
		}
	}
	// A stock comment that was taken for the user's would move to a line of its own.
	for line := range strings.Lines(string(out)) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			t.Errorf("no longer known as stock: %s", line)
		}
	}
}
