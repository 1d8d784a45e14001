package textfile_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReadTakesAFileUpToItsLimit(t *testing.T) {
	for _, content := range []string{"", "abc", "abcd"} {
		data, _, err := textfile.Read(write(t, content), 4)
		if err != nil || string(data) != content {
			t.Errorf("%q: got %q, %v", content, data, err)
		}
	}
}

func TestReadSaysWhyItCannot(t *testing.T) {
	large := write(t, "abcde")
	for path, want := range map[string]diag.Code{
		large:                     diag.CodeLimit,
		filepath.Dir(large):       diag.CodeUnreadable,
		large + ".absent":         diag.CodeNotFound,
		filepath.Join(large, "f"): diag.CodeNotFound,
	} {
		_, _, err := textfile.Read(path, 4)
		if textfile.Missing(err) != (want == diag.CodeNotFound) || !errors.Is(textfile.NotFound(path, err), want) {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
}
