package layout

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzReadIndex(f *testing.F) {
	fixed := strings.Repeat("\x00", 61)
	f.Add([]byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + fixed + "\x01a\x00"))
	f.Add([]byte("DIRC\x00\x00\x00\x04\x00\x00\x00\x02" + fixed + "\x02\x00Ab\x00" + fixed + "\x01\x02a\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(t.TempDir(), "index")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		listed, _ := readIndex(path, 20, []string{"a"})
		if len(listed) > 0 && !strings.Contains(string(data), "a") {
			t.Errorf("it lists %q", listed)
		}
	})
}
