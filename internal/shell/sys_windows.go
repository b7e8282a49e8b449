package shell

import (
	"os"
	"os/exec"
	"syscall"
)

const (
	shellProgram = "cmd"
	shellFlag    = "/C"
)

func ownSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func lowerPriority(int) {}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }

// replaceProcess runs the program and waits, since Windows cannot replace a process.
func replaceProcess(program string, args, env []string) error {
	cmd := exec.Command(program, args[1:]...)
	cmd.Env = env
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	return exitOf(cmd.Run())
}
