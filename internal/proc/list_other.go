//go:build unix && !linux

package proc

import (
	"fmt"
	"os/exec"
	"strings"
	"syscall"
)

func dieWithParent(*syscall.SysProcAttr) {}

// processes asks ps, which cannot show the mark.
func (t tree) processes() []process {
	out, _ := exec.Command("/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "state=").Output() // without it, the process group must do
	var list []process
	for line := range strings.Lines(string(out)) {
		var (
			p     process
			group int
			state string
		)
		if _, err := fmt.Sscan(line, &p.pid, &p.parent, &group, &state); err == nil && state[0] != 'Z' {
			p.ours = group == t.pid
			list = append(list, p)
		}
	}
	return list
}
