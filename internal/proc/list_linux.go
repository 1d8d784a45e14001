package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
)

func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

// processes lists the processes that are younger than this one: no other can be ours.
func (t tree) processes() []process {
	const state, parent, session, started = 0, 1, 3, 19 // fields of stat, after the name
	number := func(field string) int {
		n, _ := strconv.Atoi(field)
		return n
	}
	self := statFields("self")
	entries, _ := os.ReadDir("/proc") // without it, the process group must do
	var list []process
	for _, entry := range entries {
		pid := number(entry.Name())
		if pid == 0 {
			continue
		}
		stat := statFields(entry.Name())
		if len(stat) <= started || len(self) <= started || stat[state] == "Z" || number(stat[started]) < number(self[started]) {
			continue
		}
		p := process{pid: pid, parent: number(stat[parent]), ours: number(stat[session]) == t.pid}
		if !p.ours {
			env, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
			p.ours = bytes.Contains(env, []byte(t.mark))
		}
		list = append(list, p)
	}
	return list
}

func statFields(pid string) []string {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat") // it may have ended meanwhile
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
}
