//go:build unix

package own

import "syscall"

// detached gives a process a session of its own, so that it outlives a terminal and an agent's hook.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
