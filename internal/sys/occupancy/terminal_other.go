//go:build !linux && !darwin

package occupancy

// foregroundGroup is not known on these systems.
func foregroundGroup(int) int { return 0 }

// readsFrom cannot tell on these systems, so it assumes that the process reads from the terminal.
func readsFrom(int, string) bool { return true }
