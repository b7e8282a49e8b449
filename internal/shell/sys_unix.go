//go:build unix

package shell

import (
	"os"
	"syscall"
)

const shellProgram, shellFlag = "/bin/sh", "-c"

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func lowerPriority(group int) { _ = syscall.Setpriority(syscall.PRIO_PGRP, group, 10) }

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

func replace(program string, args, env []string) error { return syscall.Exec(program, args, env) }
