//go:build !linux && !darwin

package occupancy

// On these systems a machine is known only by its host name.

func bootID() string { return "" }

func machineID(string) string { return "" }
