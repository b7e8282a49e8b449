package occupancy

import "github.com/shirou/gopsutil/v4/process"

func gone(pid int) bool {
	exists, err := process.PidExists(int32(pid))
	return err == nil && !exists || zombie(pid)
}

// Windows has no process groups, so each process is a group of its own.
func groupOf(pid int) int { return pid }

func terminate(pid int) { kill(pid) }

func kill(pid int) { _ = handle(pid).Kill() }
