//go:build !darwin

package disk

// clone has nothing to add here: on Linux, io.Copy calls copy_file_range, which makes a reflink where the disk can.
func clone(_, _ string) bool { return false }
