//go:build unix

package cli

import (
	"os/exec"
	"syscall"
)

// startDetached starts a command at a low priority, in a process group that the agent does not end with the hook's.
func startDetached(command *exec.Cmd) error {
	const niceness = 19
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		return err
	}
	_ = syscall.Setpriority(syscall.PRIO_PGRP, command.Process.Pid, niceness) // it works at any priority
	return command.Process.Release()
}
