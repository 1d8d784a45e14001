//go:build unix

package proc

import (
	"os/exec"
	"syscall"
	"time"
)

// tree is a child, which leads a session of its own, and all that it starts.
type tree struct {
	pid  int
	mark string
}

func start(cmd *exec.Cmd, mark string) (tree, error) {
	// With no terminal, a child that asks a question fails at once and does not hang.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return tree{}, err
	}
	return tree{cmd.Process.Pid, mark}, nil
}

// end asks a child that still runs to stop, and then kills whatever is left.
func (t tree) end(exited <-chan struct{}) {
	var strays []int
	select {
	case <-exited:
	default:
		strays = t.members() // while they can still be traced through their parents
		_ = syscall.Kill(-t.pid, syscall.SIGTERM)
		closes(exited)
	}
	_ = syscall.Kill(-t.pid, syscall.SIGKILL)
	// A process may fork between being listed and being killed.
	for range 100 {
		if strays = append(strays, t.members()...); len(strays) == 0 {
			return
		}
		for _, pid := range strays {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		strays = nil
		time.Sleep(2 * time.Millisecond)
	}
}

// process is a living process.
type process struct {
	pid, parent int
	ours        bool // by its session or its mark
}

// members returns the living processes that are ours, or descend from one that is.
func (t tree) members() []int {
	var members []int
	children := map[int][]int{}
	for _, p := range t.processes() {
		if p.ours {
			members = append(members, p.pid)
		} else {
			children[p.parent] = append(children[p.parent], p.pid)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i]]...)
	}
	return members
}
