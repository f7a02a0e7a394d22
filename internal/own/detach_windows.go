package own

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached gives a process no console, so that it outlives a terminal and an agent's hook.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
