package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a job object, which holds a child and all that it starts.
type tree struct {
	job   windows.Handle
	child *os.Process
}

func start(cmd *exec.Cmd, _ string) (tree, error) {
	line, err := cmdLine(cmd.Args)
	if err != nil {
		return tree{}, err
	}
	if line != "" {
		system, err := windows.GetSystemDirectory()
		if err != nil {
			return tree{}, err
		}
		cmd.Path = filepath.Join(system, "cmd.exe")
		cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: line}
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return tree{}, err
	}
	// If this process is killed, the job's last handle closes.
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	var pin runtime.Pinner // the call takes a bare address
	pin.Pin(&limits)
	defer pin.Unpin()
	_, _ = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err := cmd.Start(); err != nil {
		_ = windows.CloseHandle(job)
		return tree{}, err
	}
	// This fails only for a child that has ended already.
	if child, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(cmd.Process.Pid)); err == nil {
		_ = windows.AssignProcessToJobObject(job, child)
		_ = windows.CloseHandle(child)
	}
	return tree{job, cmd.Process}, nil
}

func (t tree) end(<-chan struct{}) {
	_ = windows.TerminateJobObject(t.job, 1)
	_ = t.child.Kill()
	_ = windows.CloseHandle(t.job)
}

// watchdog has nothing to do, since the job ends with this process.
type watchdog struct{}

func newWatchdog(string) watchdog { return watchdog{} }
func (watchdog) watch(int)        {}
func (watchdog) dismiss()         {}
