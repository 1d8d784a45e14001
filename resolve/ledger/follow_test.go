package ledger_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/resolve/ledger"
)

// Whoever appends, tears or deletes lines between its calls, a follower says what a fresh reading does.
func TestAFollowerAgreesWithReadingAnew(t *testing.T) {
	dir := item(t, "")
	path := filepath.Join(dir, ledger.FileName)
	endings := [][2]string{{"running", "none"}, {"planned", "none"}, {"revise", "REVISE"}, {"completed", "PASS"}, {"cancelled", "none"}}
	proptest.Check(t, func(rt *rapid.T) {
		must(t, os.WriteFile(path, nil, 0o666))
		f := ledger.Follow(dir)
		for range 12 {
			id := fmt.Sprint(rapid.IntRange(0, 5).Draw(rt, "id"))
			ending := rapid.SampledFrom(endings).Draw(rt, "ending")
			text := line(id, ending[0], ending[1], proof, rapid.SampledFrom([]string{codex, `"scope":["b"]`, `"role":"dev"`}).Draw(rt, "more"))
			before := content(t, dir)
			switch rapid.SampledFrom([]string{"other", "other", "own", "own", "torn", "rewrite"}).Draw(rt, "writer") {
			case "other":
				must(t, os.WriteFile(path, []byte(before+text), 0o666))
			case "torn":
				must(t, os.WriteFile(path, []byte(before+text[:40]), 0o666))
			case "rewrite":
				must(t, os.WriteFile(path, []byte(text), 0o666))
			case "own":
				var e ledger.Event
				must(t, e.UnmarshalJSON([]byte(text)))
				want, errWant := ledger.Append(t.Context(), item(t, before), e)
				got, errGot := f.Append(t.Context(), e)
				if got.RunID != want.RunID || errors.Is(errGot, diag.CodeDuplicateKey) != (errWant != nil) {
					rt.Fatalf("appended %q, %v; want %q, %v", got.RunID, errGot, want.RunID, errWant)
				}
			}
			all, faults := read(dir)
			status, _ := ledger.Status(dir)
			wantEvents := slices.DeleteFunc(all, func(e ledger.Event) bool { return !slices.Contains(e.Scope, "a") })
			wantOpen := slices.DeleteFunc(status.Open, func(o ledger.Obligation) bool { return !slices.Contains(o.Scope, "a") })
			events, open, err := f.Events(t.Context(), "a")
			diff := cmp.Diff([]any{wantEvents, wantOpen, len(faults) > 0}, []any{events, open, err != nil},
				cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(ledger.Obligation{}))
			if diff != "" {
				rt.Fatal(diff)
			}
		}
	})
}

func TestAFollowerSeesALaterVersionArrive(t *testing.T) {
	dir := t.TempDir()
	f := ledger.Follow(dir)
	_, _, err := f.Events(t.Context(), "a")
	equal(t, true, errors.Is(err, diag.CodeNotFound))
	_, err = f.Append(t.Context(), done())
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, ledger.FileName), []byte(content(t, dir)+`{"schemaVersion":3}`), 0o666))
	_, err = f.Append(t.Context(), done())
	equal(t, true, errors.Is(err, diag.CodeInvalidValue))
}

func TestALineThatIsBeingWrittenIsNotTorn(t *testing.T) {
	text := line("1", "revise", "REVISE")
	dir := item(t, text[:40])
	path := filepath.Join(dir, ledger.FileName)
	unlock, err := safefile.Lock(t.Context(), path, "", time.Second)
	must(t, err)
	time.AfterFunc(20*time.Millisecond, func() {
		_ = os.WriteFile(path, []byte(text), 0o666)
		unlock()
	})
	_, open, err := ledger.Follow(dir).Events(t.Context(), "a")
	must(t, err)
	equal(t, 1, len(open))
}
