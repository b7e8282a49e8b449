package occupancy

import "strconv"

const statForegroundGroup = 8

// foregroundGroup returns the process group in the foreground of a process's terminal. It is not above 0 if there is none.
func foregroundGroup(pid int) int {
	group, _ := strconv.Atoi(statField(pid, statForegroundGroup))
	return group
}
