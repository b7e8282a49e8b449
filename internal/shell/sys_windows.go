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
func replaceProcess(cmd *exec.Cmd) error { return exitOf(cmd.Run()) }
