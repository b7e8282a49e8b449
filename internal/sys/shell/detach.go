package shell

import (
	"fmt"
	"os"
	"os/exec"

	"github.com/activework/activework/internal/sys/git"
)

// Detach starts this program again with args, and does not wait for it. The
// new process outlives our terminal, and runs at a low priority.
func Detach(args ...string) error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find this program: %w", err)
	}
	cmd := exec.Command(self, args...)
	cmd.Dir = string(os.PathSeparator) // It must not keep a worktree in use.
	cmd.Env = git.Environ()
	cmd.SysProcAttr = ownSession()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start a background process: %w", err)
	}
	lowerPriority(cmd.Process.Pid)
	go func() { _ = cmd.Wait() }() // This leaves no zombie if it ends before we do.
	return nil
}
