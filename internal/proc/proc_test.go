package proc

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/standin"
)

func shell(t *testing.T, script string) Spec {
	return Spec{Argv: []string{"sh", "-c", script}, Dir: t.TempDir(), Env: standin.New(t).Env("MY_TOKEN=hunter22"), Timeout: time.Minute}
}

func TestLinesComeWholeAndTheResultIsRedacted(t *testing.T) {
	t.Parallel()
	spec := shell(t, `printf 'one\ntw'; sleep 0.1; printf 'o\n%s' "$MY_TOKEN"; exit 3`)
	var lines []string
	spec.OnLine = func(line string) {
		if len(lines) == 0 {
			time.Sleep(grace + 200*time.Millisecond) // a slow reader must not look like a held pipe
		}
		lines = append(lines, line)
	}
	got, err := Run(t.Context(), spec)
	want := Result{Code: 3, Failure: "it ended with exit status 3", Stdout: "one\ntwo\n[redacted MY_TOKEN]"}
	if diff := cmp.Diff(want, got) + cmp.Diff([]string{"one\n", "two\n", "hunter22"}, lines); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestSilenceEndsARun(t *testing.T) {
	t.Parallel()
	spec := shell(t, `for i in 1 2 3 4 5 6 7 8; do echo $i >&2; sleep 0.2; done; sleep 60`)
	spec.IdleTimeout = 1200 * time.Millisecond
	got, err := Run(t.Context(), spec)
	if err != nil || got.End != TimedOut || !strings.Contains(got.Failure, "silent") || !strings.Contains(got.Stderr, "8") {
		t.Errorf("%v: %+v", err, got)
	}
}

func TestAMissingCommandIsNotFound(t *testing.T) {
	spec := shell(t, "")
	spec.Argv = []string{"no-such-command"}
	if _, err := Run(t.Context(), spec); !errors.Is(err, diag.CodeNotFound) {
		t.Error(err)
	}
}

func TestTextStaysTextInABatchFile(t *testing.T) {
	got, err := batchLine([]string{`C:\a b\codex.cmd`, `k="x & y"`, `C:\R&D\`, `%PATH%`, `a\"b"`, ""})
	want := `cmd.exe /e:ON /v:OFF /d /c ""C:\a b\codex.cmd" "k=\"x "&" y\"" "C:\R&D\\" "%%cd:~,%PATH%%cd:~,%" "a\\\"b\"" """`
	if err != nil || got != want || !isBatch(`C:\codex.CMD`) || isBatch("codex.exe") {
		t.Errorf("%v: %s", err, got)
	}
	for _, arg := range []string{"a\ncalc", `5" disk`} {
		if _, err := batchLine([]string{"codex.cmd", arg}); err == nil {
			t.Errorf("%q was let through", arg)
		}
	}
}

func TestCmdGetsItsLineAsItWasTyped(t *testing.T) {
	got, _ := cmdLine([]string{`C:\Windows\System32\CMD.EXE`, "/C", `x.exe -test.run "Failing"`})
	other, _ := cmdLine([]string{`C:\bin\sh.exe`, "-c", "true"})
	if got != `cmd.exe /d /s /c "x.exe -test.run "Failing""` || other != "" {
		t.Errorf("got %s and %s", got, other)
	}
}

func TestARunThatHasFinishedIsEnded(t *testing.T) {
	t.Parallel()
	spec := shell(t, "echo result; sleep 60")
	spec.OnLine, spec.HasFinished = func(string) {}, func() bool { return true }
	got, err := Run(t.Context(), spec)
	if err != nil || got.End != TimedOut || !strings.Contains(got.Failure, "after its final result") {
		t.Errorf("got %+v, %v", got, err)
	}
}
