package normalize_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/normalize"
)

var updateGoldens = flag.Bool("update", false, "rewrite the golden files")

// TestGolden normalizes each .in file for the claude host, and expects the .golden file
// and, for a migration, the .changes file. Only the cases named fill-… are filled.
func TestGolden(t *testing.T) {
	paths, err := filepath.Glob("testdata/golden/*.in")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		stem := strings.TrimSuffix(path, ".in")
		name := filepath.Base(stem)
		t.Run(name, func(t *testing.T) {
			src, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			opts := normalize.Options{Host: agentsmode.HostClaude, Sparse: !strings.HasPrefix(name, "fill-")}
			out, changes, err := normalize.Source(src, opts)
			if err != nil {
				t.Fatal(err)
			}
			checkInvariants(t, src, opts)
			matchGoldenFile(t, stem+".golden", string(out))
			if strings.HasPrefix(name, "migrate-") {
				var report strings.Builder
				for _, change := range changes {
					fmt.Fprintf(&report, "%d: %s: %s\n", change.Line, change.Code, change.Message)
				}
				matchGoldenFile(t, stem+".changes", report.String())
			}
		})
	}
}

func matchGoldenFile(t *testing.T, path, got string) {
	t.Helper()
	if *updateGoldens {
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs; -update rewrites it (-want +got):\n%s", path, diff)
	}
}
