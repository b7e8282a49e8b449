package occupancy

import "github.com/shirou/gopsutil/v4/process"

// gone reports whether a process is known to have ended.
func gone(pid int) bool {
	exists, err := process.PidExists(int32(pid))
	if err == nil && !exists {
		return true
	}
	return zombie(pid)
}

// groupOf makes each process a group of its own, since Windows has no process groups.
func groupOf(pid int) int { return pid }

func terminate(pid int) { kill(pid) }

func kill(pid int) { _ = handle(pid).Kill() }
