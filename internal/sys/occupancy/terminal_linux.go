package occupancy

import (
	"slices"
	"strconv"
)

const statForegroundGroup = 8

// foregroundGroup returns the process group in the foreground of a process's terminal. It is not above 0 if there is none.
func foregroundGroup(pid int) int {
	group, _ := strconv.Atoi(statField(pid, statForegroundGroup))
	return group
}

// readsFrom reports whether a process has a terminal as its input. A pager reads
// a pipe instead, and opens /dev/tty for the keyboard.
func readsFrom(pid int, terminal string) bool {
	if openPath(procPath(pid, "fd/0")) == terminal {
		return true
	}
	descriptors, _ := dirNames(procPath(pid, "fd"))
	return slices.ContainsFunc(descriptors, func(fd string) bool { return openPath(procPath(pid, "fd/"+fd)) == "/dev/tty" })
}
