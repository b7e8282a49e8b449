//go:build !darwin

package disk

// clone does nothing on these systems. On Linux, io.Copy calls copy_file_range, which makes a reflink where the disk can.
func clone(_, _ string) bool { return false }
