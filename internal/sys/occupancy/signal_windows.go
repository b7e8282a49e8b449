package occupancy

import "github.com/shirou/gopsutil/v4/process"

// hasEnded reports whether a process is known to have ended.
func hasEnded(pid int) bool {
	exists, err := process.PidExists(int32(pid))
	if err == nil && !exists {
		return true
	}
	return isZombie(pid)
}

// groupOf makes each process a group of its own, since Windows has no process groups.
func groupOf(pid int) int { return pid }

func terminate(pid int) { kill(pid) }

func kill(pid int) { _ = handle(pid).Kill() }
