package shell

import (
	"os"
	"syscall"
)

const shellProgram, shellFlag = "cmd", "/C"

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func ownSession() *syscall.SysProcAttr { return ownGroup() }

func lowerPriority(int) {}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
