//go:build !linux

package disk

// mountPoints returns no paths: the table is needed only for Linux's bind mounts.
func mountPoints() (map[string]bool, error) { return nil, nil }
