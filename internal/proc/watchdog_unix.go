//go:build unix

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// watchScript reads a process group's id, and then waits for the end of its input.
const watchScript = `read -r group && { read -r _; kill -s KILL -- "-$group"; }
[ -z "$1" ] || command -p rm -rf -- "$1"`

// watchdog is a shell that ends a child's process group if this process is
// killed, which closes the pipe between them. A parent-death signal is not
// enough: it reaches only the child, and most agent CLIs are launchers.
type watchdog struct {
	shell *exec.Cmd
	pipe  io.Writer
}

// newWatchdog returns one that does nothing where there is no shell.
func newWatchdog(scratch string) watchdog {
	shell := &exec.Cmd{
		Path: "/bin/sh", Args: []string{"sh", "-c", watchScript, "agentsmode-watchdog", scratch}, Env: []string{},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true}, // a signal to our own group must not reach it
	}
	pipe, err := shell.StdinPipe()
	if err != nil || shell.Start() != nil {
		return watchdog{pipe: io.Discard}
	}
	return watchdog{shell, pipe}
}

func (w watchdog) watch(group int) { _, _ = fmt.Fprintln(w.pipe, group) }

func (w watchdog) dismiss() {
	if w.shell != nil {
		_ = w.shell.Process.Kill()
		_ = w.shell.Wait()
	}
}
