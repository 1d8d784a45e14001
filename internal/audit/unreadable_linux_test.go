package audit_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/audit"
)

func TestAnUnreadableFolderBlocks(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, "mkdir shut; chmod 755 . ..")
	snapshot, err := audit.Take(t.Context(), dir, env)
	if err != nil {
		t.Fatal(err)
	}
	sh(t, dir, "chmod 0 shut")
	if os.Geteuid() == 0 {
		// Root reads everything, so this thread gives that up. It ends with the test.
		runtime.LockOSThread()
		if err := unix.Setfsuid(65534); err != nil {
			t.Fatal(err)
		}
		defer unix.Setfsuid(0) //nolint:errcheck // the cleanup of the folder fails if this does
	}
	_, before := audit.Take(t.Context(), dir, env)
	_, after := snapshot.Violations(t.Context(), []string{"**"})
	for _, err := range []error{before, after} {
		if !errors.Is(err, diag.CodeUnreadable) || !strings.Contains(err.Error(), filepath.Join(dir, "shut")) {
			t.Errorf("got %v, want an error that names the folder", err)
		}
	}
}
