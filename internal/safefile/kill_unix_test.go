//go:build unix

package safefile

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestDyingProcess is the body of the processes that the test below starts.
func TestDyingProcess(t *testing.T) {
	path := os.Getenv("DYING_PATH")
	if path == "" {
		t.Skip("runs only as a child of another test")
	}
	_, err := Lock(t.Context(), path, filepath.Dir(path), time.Second)
	must(t, err)
	must(t, replace(path, []byte("new"), 0o644, func(step string) {
		if step == os.Getenv("DYING_STEP") {
			must(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
			time.Sleep(time.Minute)
		}
	}))
}

func TestAKilledWriterLeavesAWholeFile(t *testing.T) {
	for step, want := range map[string]string{"create": "old", "write": "old", "sync": "old", "rename": "new"} {
		t.Run(step, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "file")
			must(t, os.WriteFile(path, []byte("old"), 0o644))
			cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestDyingProcess$")
			cmd.Env = []string{"DYING_PATH=" + path, "DYING_STEP=" + step}
			if out, err := cmd.CombinedOutput(); err == nil || err.Error() != "signal: killed" {
				t.Fatalf("the writer ended with %v:\n%s", err, out)
			}
			if got, err := os.ReadFile(path); string(got) != want {
				t.Errorf("the file holds %q, want %q; error %v", got, want, err)
			}

			// The lock died with the writer, and the next one clears what it left.
			unlock, err := Lock(t.Context(), path, dir, time.Second)
			must(t, err)
			defer unlock()
			must(t, Replace(path, []byte("next"), 0o644))
			if entries, err := os.ReadDir(dir); len(entries) != 1 {
				t.Errorf("the folder holds %v; error %v", entries, err)
			}
		})
	}
}
