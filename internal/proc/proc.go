// Package proc runs a child process under limits, and leaves none of its descendants behind.
package proc

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"
)

// Limits on the output of one stream.
const (
	MaxKept    = 8 << 20  // only the end of more is kept
	MaxPrinted = 64 << 20 // more is taken for endless, and ends the run
)

// grace is how long a tree gets to end by itself, and a pipe to close.
const grace = time.Second

// Spec says what to run.
type Spec struct {
	Argv    []string // the first is the executable's path
	Dir     string
	Env     []string
	Stdin   string // reaches the child through a private temporary file
	Timeout time.Duration
	// Scratch says that Dir is temporary. The caller removes it, unless this process is killed first.
	Scratch bool
}

// End says how a run ended.
type End uint8

// The ends.
const (
	Exited End = iota
	TimedOut
	Cancelled
	Flooded  // it printed more than MaxPrinted
	PipeHeld // it exited, but a descendant kept its standard output open
)

// Result is what came of a run that did start.
type Result struct {
	End            End
	Status         string // such as "exit status 1"
	Code           int    // -1 if a signal ended it
	Success        bool   // it exited by itself, with 0
	Stdout, Stderr string
	Truncated      bool // the start of Stdout is missing
}

// Failure says in a few words what went wrong, or "" on success.
func (r Result) Failure(timeout time.Duration) string {
	switch {
	case r.End == TimedOut:
		return fmt.Sprintf("it did not finish within %v", timeout)
	case r.End == Cancelled:
		return "it was cancelled"
	case r.End == Flooded:
		return fmt.Sprintf("it printed more than %d MiB, and was stopped", MaxPrinted>>20)
	case r.End == PipeHeld:
		return "it left a process behind that held its output open"
	case !r.Success:
		return "it ended with " + r.Status
	default:
		return ""
	}
}

// Run starts a process and waits until it and all its descendants are gone.
// The error is for a process that could not be started.
func Run(ctx context.Context, spec Spec) (Result, error) {
	if ctx.Err() != nil {
		return Result{End: Cancelled}, nil
	}
	stdin, cleanUp, err := inputFile(spec.Stdin)
	if err != nil {
		return Result{}, err
	}
	defer cleanUp()
	flood := make(chan struct{})
	onFlood := sync.OnceFunc(func() { close(flood) })
	stdout, errOut := newCapture(onFlood)
	stderr, errErr := newCapture(onFlood)
	defer stdout.stop()
	defer stderr.stop()
	if err := errors.Join(errOut, errErr); err != nil {
		return Result{}, err
	}

	// Descendants inherit the mark, by which they are found after they have left the group.
	mark := "AGENTSMODE_RUN_" + rand.Text() + "=1"
	cmd := &exec.Cmd{
		Path: spec.Argv[0], Args: spec.Argv, Dir: spec.Dir, Env: append(slices.Clip(spec.Env), mark),
		Stdin: stdin, Stdout: stdout.writer, Stderr: stderr.writer,
	}
	guard := newWatchdog(spec)
	defer guard.dismiss()
	runtime.LockOSThread() // on Linux the child dies with the thread that started it
	defer runtime.UnlockOSThread()
	tree, err := start(cmd, mark)
	if err != nil {
		return Result{}, err
	}
	guard.watch(cmd.Process.Pid)
	_, _ = stdout.writer.Close(), stderr.writer.Close()
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // its state is read below
		close(exited)
	}()

	var result Result
	select {
	case <-exited:
		if !closes(stdout.done) {
			result.End = PipeHeld
		}
	case <-ctx.Done():
		result.End = Cancelled
	case <-time.After(spec.Timeout):
		result.End = TimedOut
	case <-flood:
		result.End = Flooded
	}
	tree.end(exited)
	<-exited
	result.Stdout, result.Truncated = stdout.text()
	result.Stderr, _ = stderr.text()
	result.Status, result.Success = cmd.ProcessState.String(), result.End == Exited && cmd.ProcessState.Success()
	result.Code = cmd.ProcessState.ExitCode()
	return result, nil
}

// closes reports whether done is closed within the grace.
func closes(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(grace):
		return false
	}
}

func inputFile(text string) (f *os.File, cleanUp func(), err error) {
	if f, err = os.CreateTemp("", "agentsmode-prompt-"); err != nil {
		return nil, nil, err
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	removed := os.Remove(f.Name()) == nil
	cleanUp = func() {
		if _ = f.Close(); !removed {
			_ = os.Remove(f.Name())
		}
	}
	if _, err = f.WriteString(text); err == nil {
		_, err = f.Seek(0, io.SeekStart)
	}
	if err != nil {
		cleanUp()
		return nil, nil, err
	}
	return f, cleanUp, nil
}
