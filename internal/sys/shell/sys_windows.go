package shell

import (
	"os"
	"os/exec"
	"syscall"
)

// shellCommand runs a line in a process group of its own.
func shellCommand(line string) *exec.Cmd {
	cmd := exec.Command("cmd")
	cmd.SysProcAttr = ownSession()
	// Go would put backslashes before the line's quotes, which cmd does not understand.
	cmd.SysProcAttr.CmdLine = `cmd /S /C "` + line + `"`
	return cmd
}

func ownSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func lowerPriority(int) {}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }

// replaceProcess runs the program and waits, since Windows cannot replace a process.
func replaceProcess(cmd *exec.Cmd) error { return exitOf(cmd.Run()) }
