//go:build unix

package audit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/agentsmode/agents-mode/internal/audit"
)

// BenchmarkAudit sets a whole audit of unchanged, tracked files against two runs of git status.
func BenchmarkAudit(b *testing.B) {
	const files = 100_000
	dir := b.TempDir()
	for i := range files {
		path := filepath.Join(dir, fmt.Sprintf("pkg%d/sub%d/file%d.go", i/1000, i/50, i))
		if i%50 == 0 {
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				b.Fatal(err)
			}
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			b.Fatal(err)
		}
	}
	// The pause and the refresh spare git a second look at files as new as its index.
	sh(b, dir, "git init -q; git add .; git -c gc.auto=0 commit -qm one; sleep 1; git status")
	var ours, gits time.Duration
	for b.Loop() {
		start := time.Now()
		found, err := take(b, dir).Violations(b.Context(), []string{"docs/**"})
		if err != nil || len(found) > 0 {
			b.Fatal(found, err)
		}
		ours += time.Since(start)
		start = time.Now()
		sh(b, dir, "for i in 1 2; do git status --ignored --untracked-files=all; done")
		gits += time.Since(start)
	}
	b.ReportMetric(float64(ours)/float64(gits), "audit/git")
	b.ReportMetric(heldBy(b, dir)/files, "held-B/file")
}

// BenchmarkLargeFile shows what it takes in memory to hash 64 MiB twice.
func BenchmarkLargeFile(b *testing.B) {
	dir := b.TempDir()
	sh(b, dir, "dd if=/dev/zero of=large bs=1048576 seek=64 count=0")
	b.ReportAllocs()
	for b.Loop() {
		// So recent a change makes the stamp doubtful.
		if err := os.Chmod(filepath.Join(dir, "large"), 0o600); err != nil {
			b.Fatal(err)
		}
		if found, err := take(b, dir).Violations(b.Context(), nil); err != nil || len(found) > 0 {
			b.Fatal(found, err)
		}
	}
}

func take(b *testing.B, dir string) *audit.Snapshot {
	snapshot, err := audit.Take(b.Context(), dir, env)
	if err != nil {
		b.Fatal(err)
	}
	return snapshot
}

func heldBy(b *testing.B, dir string) float64 {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	snapshot := take(b, dir)
	runtime.GC()
	runtime.ReadMemStats(&after)
	runtime.KeepAlive(snapshot)
	return float64(after.HeapAlloc) - float64(before.HeapAlloc)
}
