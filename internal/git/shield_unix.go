//go:build unix

package git

import "syscall"

func shielded() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
