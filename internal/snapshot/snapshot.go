// Package snapshot holds a list of promises to what is checked in: it may grow, and never shrink.
package snapshot

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// Check fails if a line of the file at path is not among lines, which breaks a
// promise, or if lines has new ones. With UPDATE_SNAPSHOTS=1 it adds those instead.
func Check(t *testing.T, path string, lines []string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	for _, line := range promised {
		if !slices.Contains(lines, line) {
			t.Errorf("this is promised by %s, and is gone: %s", path, line)
		}
	}
	added := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(promised, line) })
	switch {
	case len(added) == 0:
	case os.Getenv("UPDATE_SNAPSHOTS") == "":
		t.Errorf("these are new; run `.ci/api --update` to promise them:\n%s", strings.Join(added, "\n"))
	default:
		all := slices.Compact(slices.Sorted(slices.Values(append(promised, added...))))
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o666); err != nil {
			t.Error(err)
		}
	}
}

// Golden fails unless the file at path holds exactly text. With UPDATE_SNAPSHOTS=1 it writes one that is missing.
func Golden(t *testing.T, path, text string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if os.IsNotExist(err) && os.Getenv("UPDATE_SNAPSHOTS") != "" {
		data = []byte(text)
		err = os.WriteFile(path, data, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	if string(data) != text {
		t.Errorf("this differs from %s:\n%s", path, text)
	}
}
