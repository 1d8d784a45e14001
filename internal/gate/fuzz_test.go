package gate_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/agentsmode/agents-mode/internal/gate"
)

// Whatever follows it, the script that a line starts with is watched.
func FuzzNewWatch(f *testing.F) {
	for _, rest := range []string{"", "&& cd a; nice $X/b", "'", "`sh -c \"$(", "[*", "%A%/b \x00", "<<END\nx\n"} {
		f.Add(rest)
	}
	top := f.TempDir()
	err := os.WriteFile(filepath.Join(top, "check"), []byte("true\n"), 0o600)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, rest string) {
		watch := gate.NewWatch([]string{"sh", "-c", "sh check\n" + rest}, top)
		if watch["check"].Kind != gate.Runs {
			t.Errorf("got %v", watch)
		}
	})
}
