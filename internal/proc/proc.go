// Package proc finds a command, runs it under limits, redacts what it printed, and leaves none of its descendants behind.
package proc

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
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
	Argv  []string // the first is found as by [LookPath], from Dir and on Env's PATH
	Dir   string
	Env   []string
	Stdin string // reaches the child through a private temporary file

	Timeout time.Duration
	// IdleTimeout, if it is set, ends a run that has printed nothing for so long.
	IdleTimeout time.Duration
	// Scratch is a temporary folder. The caller removes it, unless this process is killed first.
	Scratch string
	// OnLine, if it is set, gets each line of standard output as it comes, with its
	// line end and its secrets. Calls do not overlap, and the last is over when Run returns.
	OnLine func(line string)
	// HasFinished, if it is set, is asked after each line. A run that has, and then does not exit, is ended after a short grace.
	HasFinished func() bool
}

// End says how a run ended.
type End uint8

// The ends.
const (
	Exited   End = iota
	TimedOut     // also by going silent
	Cancelled
	Flooded  // it printed more than MaxPrinted
	PipeHeld // it exited, but a descendant kept its standard output open
)

// Result is what came of a run that did start.
type Result struct {
	End  End
	Code int // -1 if a signal ended it
	// Failure says in a few words what went wrong. It is empty if the process exited by itself, with 0.
	Failure string
	// Stdout and Stderr hold no secret of the environment.
	Stdout, Stderr string
	Truncated      bool // the start of Stdout is missing
}

// Run starts a process and waits until it and all its descendants are gone. The error is for a
// process that could not be started, and is [diag.CodeNotFound] if it or its interpreter is missing.
func Run(ctx context.Context, spec Spec) (Result, error) {
	if ctx.Err() != nil {
		return Result{End: Cancelled, Failure: cancelled}, nil
	}
	executable, found := LookPath(spec.Argv[0], spec.Dir, spec.Env)
	if !found {
		return Result{}, diag.Errorf(diag.CodeNotFound, "%s", NotFound(spec.Argv[0])).
			WithRemedy("check the command's name, and that it is installed and executable")
	}
	spec.Argv = append(Launcher(executable, spec.Env), spec.Argv[1:]...)
	result, err := run(ctx, spec)
	if failed := new(fs.PathError); errors.As(err, &failed) && failed.Path == spec.Argv[0] && errors.Is(err, fs.ErrNotExist) {
		return Result{}, diag.Errorf(diag.CodeNotFound, "%s cannot be started, perhaps for want of its interpreter: %v", executable, err).
			WithRemedy("check that it runs by hand")
	}
	if err != nil {
		return Result{}, diag.Errorf(diag.CodeFailed, "cannot start %s: %v", executable, err).WithRemedy("check that it runs by hand")
	}
	secrets := Redactor(spec.Env)
	result.Stdout = secrets.Replace(result.Stdout)
	result.Stderr = secrets.Replace(result.Stderr)
	return result, nil
}

const cancelled = "it was cancelled"

func (s Spec) onLine(limits *Limits) func(string) {
	if s.HasFinished == nil {
		return s.OnLine
	}
	return func(line string) {
		s.OnLine(line)
		limits.setFinished(s.HasFinished())
	}
}

func run(ctx context.Context, spec Spec) (Result, error) {
	stdin, cleanUp, err := inputFile(spec.Stdin)
	if err != nil {
		return Result{}, err
	}
	defer cleanUp()
	limits := NewLimits(spec.Timeout, spec.IdleTimeout)
	defer limits.Stop()
	flood := make(chan struct{})
	onFlood := sync.OnceFunc(func() { close(flood) })
	lines := newLineFeed(spec.onLine(limits))
	defer lines.close()
	stdout, errOut := newCapture(io.MultiWriter(limits, lines), onFlood)
	stderr, errErr := newCapture(limits, onFlood)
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
	guard := newWatchdog(spec.Scratch)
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
			result = Result{End: PipeHeld, Failure: "it left a process behind that held its output open"}
		}
	case <-ctx.Done():
		result = Result{End: Cancelled, Failure: cancelled}
	case why := <-limits.Reached:
		result = Result{End: TimedOut, Failure: why}
	case <-flood:
		result = Result{End: Flooded, Failure: fmt.Sprintf("it printed more than %d MiB, and was stopped", MaxPrinted>>20)}
	}
	tree.end(exited)
	<-exited
	result.Stdout, result.Truncated = stdout.text()
	result.Stderr, _ = stderr.text()
	result.Code = cmd.ProcessState.ExitCode()
	if result.End == Exited && !cmd.ProcessState.Success() {
		result.Failure = "it ended with " + cmd.ProcessState.String()
	}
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
