package shell

import (
	"os"
	"os/exec"
	"syscall"
)

const shellProgram, shellFlag = "cmd", "/C"

func ownSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func lowerPriority(int) {}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }

func replace(program string, args, env []string) error {
	cmd := exec.Command(program, args[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, os.Stdin, os.Stdout, os.Stderr
	return exitOf(cmd.Run())
}
