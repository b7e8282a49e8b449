//go:build unix

package occupancy

import (
	"errors"
	"syscall"
)

// hasEnded reports whether a process is known to have ended.
func hasEnded(pid int) bool {
	err := syscall.Kill(pid, 0) // Signal 0 only checks that the process exists.
	return errors.Is(err, syscall.ESRCH) || isZombie(pid)
}

// groupOf returns the id of a process's group, or -1 if that is unknown.
func groupOf(pid int) int {
	group, err := syscall.Getpgid(pid)
	if err != nil {
		return -1
	}
	return group
}

func terminate(pid int) {
	_ = syscall.Kill(pid, syscall.SIGTERM)
	_ = syscall.Kill(pid, syscall.SIGCONT) // A stopped process cannot act on the request.
}

func kill(pid int) { _ = syscall.Kill(pid, syscall.SIGKILL) }
