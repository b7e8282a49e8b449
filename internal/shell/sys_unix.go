//go:build unix

package shell

import (
	"os"
	"syscall"
)

const (
	shellProgram = "/bin/sh"
	shellFlag    = "-c"
)

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func lowerPriority(group int) { _ = syscall.Setpriority(syscall.PRIO_PGRP, group, 10) }

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalBase + int(status.Signal())
	}
	return state.ExitCode()
}

func replaceProcess(program string, args, env []string) error {
	return syscall.Exec(program, args, env)
}
