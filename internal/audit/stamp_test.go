package audit

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// No test can stop the file clock, so this one gives both looks the same stamps.
func TestAWriteThatLeavesTheStampAlone(t *testing.T) {
	start := time.Unix(1_700_000_000, 123_456_789)
	for name, test := range map[string]struct {
		ctime  int64
		hashed bool
	}{
		"no ctime":      {0, true},
		"whole seconds": {start.Truncate(time.Second).Add(-time.Second).UnixNano(), true},
		"same tick":     {start.Add(-4 * time.Millisecond).UnixNano(), true},
		"in the future": {start.Add(time.Hour).UnixNano(), true},
		"dependable":    {start.Add(-time.Second).UnixNano(), false},
	} {
		file := filepath.Join(t.TempDir(), "f")
		look := &tree{started: start, stamps: map[string]stamp{file: {ctime: test.ctime}}, digests: map[string]digest{}}
		for i, text := range []string{"one", "two"} {
			err := os.WriteFile(file, []byte(text), 0o600)
			if i == 0 && err == nil {
				err = look.hashDoubtful(t.Context())
			}
			if err != nil {
				t.Fatal(err)
			}
			changes, err := look.changesTo(t.Context(), look, nil)
			if want := test.hashed && i == 1; err != nil || (changes[file] == ChangeModified) != want {
				t.Errorf("%s, holding %q: got %v, %v; want modified = %v", name, text, changes, err, want)
			}
		}
	}
}
