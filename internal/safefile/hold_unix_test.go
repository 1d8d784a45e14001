//go:build unix

package safefile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// TestHoldingProcess is the body of the processes that the tests below start. It says when it is ready.
func TestHoldingProcess(t *testing.T) {
	path, job := os.Getenv("HOLDING_PATH"), os.Getenv("HOLDING_JOB")
	var err error
	switch job {
	case "":
		t.Skip("runs only as a child of another test")
	case "hold":
		_, err = Hold(t.Context(), path)
	case "lock": // as the releases did
		_, err = MakeAndLock(t.Context(), filepath.Join(path, "lock"), "", time.Second)
	}
	must(t, err)
	fmt.Println("ready")
	_, _ = io.ReadAll(os.Stdin)
	for i := 0; job == "take turns" && i < 100; i++ {
		release, err := Hold(t.Context(), path)
		must(t, err)
		must(t, os.Mkdir(path+".inside", 0o700)) // it fails if another is here too
		must(t, os.Remove(path+".inside"))
		release()
	}
}

func startHolder(t *testing.T, path, job string) (*exec.Cmd, io.Closer) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestHoldingProcess$")
	cmd.Env = []string{"HOLDING_PATH=" + path, "HOLDING_JOB=" + job, "GOGC=off", "GORACE=atexit_sleep_ms=0"}
	input, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = output.Read(make([]byte, 16))
	must(t, err)
	return cmd, input
}

func TestAHoldLastsAsLongAsItsProcess(t *testing.T) {
	for _, job := range []string{"hold", "lock"} {
		path := filepath.Join(t.TempDir(), "kind", "work")
		holder, _ := startHolder(t, path, job)
		if _, err := TryHold(t.Context(), path, "", 20*time.Millisecond); !errors.Is(err, diag.CodeLocked) {
			t.Errorf("%s: a live process gave %v", job, err)
		}
		briefly, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if _, err := Hold(briefly, path); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: the end of the context gave %v", job, err)
		}
		cancel()

		time.AfterFunc(20*time.Millisecond, func() { _ = holder.Process.Kill() })
		release, err := TryHold(t.Context(), path, "", time.Minute)
		must(t, err)
		_ = holder.Wait()
		release()
		if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("%s: the folder is left: %v", job, err)
		}
	}
}

func TestProcessesHoldOneAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "work")
	starts := map[*exec.Cmd]io.Closer{}
	for range 6 {
		cmd, start := startHolder(t, path, "take turns")
		starts[cmd] = start
	}
	for _, start := range starts {
		must(t, start.Close())
	}
	for cmd := range starts {
		must(t, cmd.Wait())
	}
}

func TestReleaseKeepsWhatTheFolderHolds(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	must(t, os.Symlink("nowhere", link))
	release, err := Hold(t.Context(), dir)
	must(t, err)
	release()
	_, err = os.Lstat(link)
	must(t, err)
	if _, err := Hold(t.Context(), link); !errors.Is(err, diag.CodeUnwritable) {
		t.Errorf("a link that leads nowhere gave %v", err)
	}
}
