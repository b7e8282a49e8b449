//go:build unix

package occupancy

import (
	"errors"
	"syscall"
)

func gone(pid int) bool { return errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) || zombie(pid) }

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
