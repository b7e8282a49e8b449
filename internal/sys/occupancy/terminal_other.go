//go:build !linux && !darwin

package occupancy

// foregroundGroup is not known on these systems.
func foregroundGroup(int) int { return 0 }
