//go:build !linux && !darwin

package occupancy

// foregroundGroup is not known on these systems.
func foregroundGroup(int) int { return 0 }

// readsFrom is not known on these systems, so any process may.
func readsFrom(int, string) bool { return true }
