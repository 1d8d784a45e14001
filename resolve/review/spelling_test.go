package review_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/resolve/review"
)

// retype has the world name its project in capitals, below the temporary folder.
// It skips the test on a disk where that is another folder.
func (w *world) retype() {
	dir := must(filepath.EvalSymlinks(w.Dir))
	temp := must(filepath.EvalSymlinks(os.TempDir()))
	typed := temp + strings.ToUpper(strings.TrimPrefix(dir, temp))
	if _, err := os.Stat(typed); err != nil {
		w.t.Skip("letter case counts on this disk")
	}
	w.Options.Project = typed
}

func TestAReviewCountsHoweverThePathIsTyped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.passes(1)
	w.retype()
	w.check(review.Options{}, "PASS")
}

func TestAReceiptOpensUnderThePathAsItWasTyped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.retype()
	sample := must(os.ReadFile("testdata/receipts-1.json"))
	dir := filepath.Join(w.Options.State, "receipts")
	must(0, os.MkdirAll(dir, 0o700))
	name := frozenName(must(filepath.EvalSymlinks(w.Options.Project)), sample)
	must(0, os.WriteFile(filepath.Join(dir, name), sample, 0o600))
	w.check(review.Options{}, "REVISE")
}
