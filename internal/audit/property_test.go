//go:build unix

package audit_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/internal/audit"
	"github.com/agentsmode/agents-mode/internal/proptest"
)

func TestExactlyTheChangesOutsideAreReported(t *testing.T) {
	dir := project(t)
	names := []string{".env", "a b", "docs/a.md", "docs/b.md", "docs/日本", "src/a", "src/[id].md"}
	covers := map[string][]string{
		"docs/":       {"docs/a.md", "docs/b.md", "docs/日本"},
		"**/*.md":     {"docs/a.md", "docs/b.md", "src/[id].md"},
		"*":           {".env", "a b"},
		"src/[id].md": {"src/[id].md"},
	}
	pattern := rapid.SampledFrom([]string{"docs/", "**/*.md", "*", "src/[id].md"})
	proptest.Check(t, func(t *rapid.T) {
		must := func(errs ...error) {
			if err := errors.Join(errs...); err != nil {
				t.Fatal(err)
			}
		}
		before, now, touched := map[string]bool{}, map[string]bool{}, map[string]bool{}
		for _, name := range names {
			must(os.RemoveAll(filepath.Join(dir, name)))
			if rapid.Bool().Draw(t, "exists") {
				before[name], now[name] = true, true
				must(os.WriteFile(filepath.Join(dir, name), []byte("0"), 0o600))
			}
		}
		snapshot, err := audit.Take(t.Context(), dir, env)
		must(err)
		for step := range rapid.IntRange(0, 8).Draw(t, "steps") {
			name := rapid.SampledFrom(names).Draw(t, "name")
			path := filepath.Join(dir, name)
			fresh := strconv.Itoa(step + 1) // of equal size, and undoing no earlier write
			switch op := rapid.SampledFrom([]string{"write", "chmod", "remove", "rename", "read"}).Draw(t, "op"); {
			case !now[name]:
				now[name] = true
				must(os.WriteFile(path, []byte(fresh), 0o600))
			case op == "write":
				info, err := os.Stat(path)
				must(err)
				must(os.WriteFile(path, []byte(fresh), 0), os.Chtimes(path, info.ModTime(), info.ModTime()))
			case op == "chmod":
				must(os.Chmod(path, 0o700))
			case op == "remove":
				must(os.Remove(path))
				delete(now, name)
			case op == "rename":
				to := rapid.SampledFrom(names).Filter(func(to string) bool { return to != name }).Draw(t, "to")
				must(os.Rename(path, filepath.Join(dir, to)), os.WriteFile(filepath.Join(dir, to), []byte(fresh), 0))
				delete(now, name)
				now[to], touched[to] = true, true
			default:
				_, err := os.ReadFile(path)
				must(err)
				continue
			}
			touched[name] = true
		}
		want := map[string]audit.Change{}
		for name := range touched {
			switch was, is := before[name], now[name]; {
			case was && is:
				want[name] = audit.ChangeModified
			case was:
				want[name] = audit.ChangeDeleted
			case is:
				want[name] = audit.ChangeCreated
			}
		}
		allowed := rapid.SliceOfN(pattern, 0, 2).Draw(t, "allowed")
		for _, pattern := range allowed {
			for _, name := range covers[pattern] {
				delete(want, name)
			}
		}
		found, err := snapshot.Violations(t.Context(), allowed)
		must(err)
		got := map[string]audit.Change{}
		for _, v := range found {
			got[v.Path] = v.Change
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("violations (-want +got):\n%s", diff)
		}
	})
}
